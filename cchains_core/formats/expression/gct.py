"""GCT 1.2 and 1.3 tables, and the CLS files that label their samples."""

import re

from cchains_core.errors import InputError
from cchains_core.formats.expression.layout import TableLayout
from cchains_core.formats.grids.grid import Grid
from cchains_core.formats.grids.sources import InputFile

_CLS_START = re.compile(rb"(\xef\xbb\xbf)?\s*\d+[ \t]+\d+[ \t]+1\s+#")


def is_gct(grid: Grid) -> bool:
    """Whether a table starts with a GCT version."""
    return grid.head[0].cells[0] in ("#1.2", "#1.3")


def gct_layout(grid: Grid) -> tuple[TableLayout, int]:
    """Return the layout that the size line states, and its number of genes."""
    sizes = " ".join(grid.head[1].cells).split() if len(grid.head) > 2 else []
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise InputError(f"{grid.name} lacks a GCT size line or header; it may be cut short.")
    n_genes, n_samples, about_genes, about_samples = map(int, [*sizes, "1", "0"][:4])
    header, *notes = grid.head[2 : 3 + about_samples]
    names = header.cells[: header.span]
    values = list(range(1 + about_genes, len(names)))
    if len(values) != n_samples or not values:
        raise InputError(
            f"{grid.name} states {n_samples:,} samples but its header has {len(values):,}; correct it."
        )
    return TableLayout(names, header.line + about_samples + 1, 0, values, notes), n_genes


def is_cls(source: InputFile) -> bool:
    """Whether a file starts as a categorical CLS file does."""
    return bool(_CLS_START.match(source.start()))


def read_cls(source: InputFile) -> list[str]:
    """Return the class of each sample, in the order of the table's columns."""
    lines = [line for _, text, _ in source.blocks() for line in text.splitlines() if line.strip()]
    classes, labels = lines[1].strip().lstrip("#").split(), " ".join(lines[2:]).split()
    if len(labels) != (stated := int(lines[0].split()[0])):
        raise InputError(f"{source.name} states {stated:,} samples but labels {len(labels):,}; correct it.")
    seen = list(dict.fromkeys(labels))
    by_name = {name.casefold(): name for name in classes}
    if all(label.casefold() in by_name for label in seen):
        return [by_name[label.casefold()] for label in labels]
    by_number = {str(number): name for number, name in enumerate(classes)}
    if len(seen) != len(classes) and not by_number.keys() >= set(seen):
        raise InputError(
            f"{source.name} names {len(classes)} classes but uses {len(seen)} labels; correct it."
        )
    # Labels count the classes from 0. Any others stand for them in order of first appearance.
    meaning = by_number if by_number.keys() >= set(seen) else dict(zip(seen, classes, strict=True))
    return [meaning[label] for label in labels]
