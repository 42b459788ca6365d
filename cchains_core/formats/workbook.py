"""Spreadsheet workbooks: xlsx, xls and ods."""

import io
from functools import partial

from cchains_core.errors import InputError
from cchains_core.formats.grid import Grid, cell_blocks, take_head
from cchains_core.formats.sources import Source

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook_grids(source: Source) -> dict[str, Grid]:
    """Open each worksheet that is not empty, by its name."""
    from python_calamine import CalamineError, CalamineWorkbook

    grids = {}
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(source.bytes())) as workbook:
            for name in workbook.sheet_names:
                rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                blocks = partial(cell_blocks, rows, len(rows))
                if head := take_head(row for split, _ in blocks() for row in split().rows()):
                    grids[name] = Grid(source.name, head, blocks)
    except CalamineError as error:
        raise InputError(
            f"{source.name} is damaged, locked or not a workbook; save it again as xlsx."
        ) from error
    return grids
