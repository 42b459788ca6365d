"""Spreadsheet workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from functools import partial

from cchains_core.errors import InputError
from cchains_core.formats.grids.grid import Grid, cell_blocks, take_head
from cchains_core.formats.grids.limits import check_memory
from cchains_core.formats.grids.sources import InputFile

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook_grids(source: InputFile) -> dict[str, Grid]:
    """Open each worksheet that is not empty, by its name."""
    from python_calamine import CalamineError, CalamineWorkbook

    grids, content = {}, source.bytes()
    try:
        if content.startswith(MAGIC[0]):
            check_memory(source.name, 2 * _largest_sheet(content))
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            for name in workbook.sheet_names:
                rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                blocks = partial(cell_blocks, rows, len(rows))
                if head := take_head(row for split, _ in blocks() for row in split().rows()):
                    grids[name] = Grid(source.name, head, blocks)
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{source.name} is damaged, locked or not a workbook; save it again as xlsx, or unpack it."
        ) from error
    return grids


def _largest_sheet(content: bytes) -> int:
    """Return the most cells that a worksheet says it spans. All are held in memory, even the empty ones."""
    cells = [0]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in filter(re.compile(r"xl/worksheets/[^/]+").fullmatch, archive.namelist()):
            with archive.open(member) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**n for n, letter in enumerate(corner[1][::-1]))
                cells.append(columns * int(corner[2]))
    return max(cells)
