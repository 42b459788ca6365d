"""Spreadsheet workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from functools import partial

from cchains_core.errors import InputError
from cchains_core.formats.grids.grid import Grid, typed_grid
from cchains_core.formats.grids.limits import check_memory
from cchains_core.formats.grids.sources import InputFile

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</c>)')


def workbook_grids(source: InputFile) -> dict[str, Grid]:
    """Open each worksheet that is not empty, by its name."""
    from python_calamine import CalamineError, CalamineWorkbook

    grids, content = {}, source.bytes()
    try:
        if content.startswith(MAGIC[0]):
            check_memory(source.name, 2 * _largest_sheet(content))
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                rows = sheet.to_python(skip_empty_area=False)
                if (grid := typed_grid(source.name, partial(iter, rows), len(rows))).head:
                    grids[name] = grid
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{source.name} is damaged, locked or not a workbook; save it again as xlsx, or unpack it."
        ) from error
    return grids


def _largest_sheet(content: bytes) -> int:
    """Return the most cells that a worksheet spans. All are held in memory, even the empty ones."""
    spans = [0]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+", member.filename):
                with archive.open(member) as sheet:
                    start = sheet.read(4096)
                    span = _span(re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start))
                    # Formatting and deleted cells leave a stated size that the file is too small to fill.
                    if not 0 < span < member.file_size / 10:
                        check_memory(member.filename, member.file_size / 5)
                        span = _span(_FILLED_CELL.findall(start + sheet.read()))
                spans.append(span)
    return max(spans)


def _span(cells: list[tuple[bytes, bytes]]) -> int:
    """Return the size of the rectangle from A1 that holds these cells, given by their letters and digits."""
    letters = max((letters for letters, _ in cells), key=lambda x: (len(x), x), default=b"")
    columns = sum((letter - 64) * 26**n for n, letter in enumerate(letters[::-1]))
    return columns * max((int(digits) for _, digits in cells), default=0)
