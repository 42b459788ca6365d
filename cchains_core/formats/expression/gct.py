"""GCT 1.2 and 1.3 tables, and the CLS files that label their samples."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Literal, get_args

from cchains_core.cohort.questions import Question
from cchains_core.errors import InputError
from cchains_core.formats.expression.layout import TableLayout
from cchains_core.formats.grids.grid import Grid
from cchains_core.formats.grids.sources import InputFile

ClsReader = Literal["gsea", "genepattern"]
CLS_READERS: tuple[ClsReader, ...] = get_args(ClsReader)

_CLS_START = re.compile(r"\s*\d+[ \t]+\d+[ \t]+1\s+#")


@dataclass(frozen=True)
class Classes:
    """The class of each sample in a CLS file, as each of the format's two owners reads it.

    For GenePattern the labels number the classes from 0. For GSEA the first to appear is the first class.
    """

    name: str
    gsea: list[str]
    genepattern: list[str]

    def labels(self, n_samples: int, reader: ClsReader | None) -> list[str]:
        """Return the classes, and ask for the `reader` if that matters."""
        if len(self.gsea) != n_samples:
            raise InputError(
                f"{self.name} labels {len(self.gsea):,} samples but the data has {n_samples:,}; "
                "a CLS file needs one label for each column."
            )
        if not reader and self.gsea != self.genepattern:
            n = next(n for n in range(n_samples) if self.gsea[n] != self.genepattern[n])
            raise Question(
                f"In {self.name}, sample number {n + 1:,} is {self.gsea[n]!r} to GSEA, which takes the "
                f"classes in order of appearance, and {self.genepattern[n]!r} to GenePattern, which numbers "
                "them from 0",
                "give --cls gsea or --cls genepattern",
                "cls",
                CLS_READERS,
            )
        return self.gsea if reader == "gsea" else self.genepattern


def is_gct(grid: Grid) -> bool:
    """Whether a table starts with a GCT version."""
    return grid.head[0].cells[0] in ("#1.2", "#1.3")


def gct_layout(grid: Grid) -> tuple[TableLayout, int]:
    """Return the layout that the size line states, and its number of genes."""
    sizes = " ".join(grid.head[1].cells).split() if len(grid.head) > 2 else []
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise InputError(f"{grid.name} lacks a GCT size line or header; it may be cut short.")
    n_genes, n_samples, about_genes, about_samples = map(int, [*sizes, "1", "0"][:4])
    header, *notes = islice(grid.rows(), 2, 3 + about_samples)
    names = header.cells[: header.span]
    values = list(range(1 + about_genes, len(names)))
    if len(values) != n_samples or not values:
        raise InputError(
            f"{grid.name} states {n_samples:,} samples but its header has {len(values):,}; correct it."
        )
    return TableLayout(names, header.line + about_samples + 1, 0, values, notes), n_genes


def is_cls(source: InputFile) -> bool:
    """Whether a file starts as a categorical CLS file does."""
    return bool(_CLS_START.match(source.first_text()))


def read_cls(source: InputFile) -> Classes:
    """Return the class of each sample, in the order of the table's columns."""
    lines = [line for line in source.first_text(2**22).splitlines() if line.strip()]
    classes, labels = lines[1].strip().lstrip("#").split(), " ".join(lines[2:]).split()
    if len(labels) != (stated := int(lines[0].split()[0])):
        raise InputError(f"{source.name} states {stated:,} samples but labels {len(labels):,}; correct it.")
    seen = list(dict.fromkeys(labels))
    by_name = {name.casefold(): name for name in classes}
    if all(label.casefold() in by_name for label in seen):
        named = [by_name[label.casefold()] for label in labels]
        return Classes(source.name, named, named)
    by_number = {str(number): name for number, name in enumerate(classes)}
    if len(seen) != len(classes) and not by_number.keys() >= set(seen):
        raise InputError(
            f"{source.name} names {len(classes)} classes but uses {len(seen)} labels; correct it."
        )
    in_order = dict(zip(seen, classes, strict=False))
    numbered = by_number if by_number.keys() >= set(seen) else in_order
    return Classes(source.name, *([meaning[label] for label in labels] for meaning in (in_order, numbered)))
