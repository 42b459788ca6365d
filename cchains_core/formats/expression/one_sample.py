"""Files of one sample each, as the GDC serves them and as salmon, kallisto, RSEM and STAR write them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from cchains_core.errors import InputError
from cchains_core.formats.expression import headings
from cchains_core.formats.expression.layout import TableLayout, find_column
from cchains_core.formats.grids.grid import Grid, heading

# The files that each quantifier leaves, the most useful first: a folder may hold several kinds.
RESULT_FILES = (
    r"quant\.genes\.sf",
    r"genes\.results",
    r"ReadsPerGene\.out\.tab",
    r"quant\.sf",
    r"abundance\.tsv",
    r"isoforms\.results",
)
# The column to use, the other headings that tell the format, and its name.
_FORMATS = (
    ("fpkmunstranded", (), "STAR counts, of which the unstranded FPKM is used"),
    ("tpm", ("numreads", "effectivelength"), "salmon, of which the TPM is used"),
    ("tpm", ("estcounts", "efflength"), "kallisto, of which the TPM is used"),
    ("tpm", ("expectedcount", "fpkm"), "RSEM, of which the TPM is used"),
    ("tpm", ("coverage", "fpkm"), "StringTie, of which the TPM is used"),
)
_OLD_FPKM = re.compile(r"\.(FPKM(-UQ)?)\.txt")
_UNIT = re.compile(r"(raw|read)?counts?|[fr]pkm|tpm|value|expression|")
_RESULT_ENDING = re.compile(rf"[-._]?({'|'.join(RESULT_FILES)})$")


def star_layout(grid: Grid) -> tuple[TableLayout, str] | None:
    """Return the layout and measure of STAR's gene counts, which have a column for each kind of library."""
    if grid.head[0].cells[0] != "N_unmapped" or grid.head[0].span != 4:
        return None
    layout = TableLayout(["", sample_name(grid.name), "", ""], grid.head[0].line, 0, [1])
    return layout, "STAR, of which the unstranded counts are used"


def one_sample_layout(grid: Grid, layout: TableLayout) -> tuple[TableLayout, str] | None:
    """If a file is one nameless sample, name it after the file; also return its measure."""
    if not layout.values[1:] and None not in (
        find_column(layout.names, x) for x in (headings.GENE, headings.SAMPLE)
    ):
        raise InputError(
            f"{grid.name} has a row for each gene in each sample; pivot it to one column per sample."
        )
    titles = [heading(name) for name in layout.names]
    formats = ((titles.index(use), name) for use, rest, name in _FORMATS if {use, *rest} <= set(titles))
    if known := next(formats, None):
        column, measure = known
    elif layout.ids is not None and not layout.values[1:] and _UNIT.fullmatch(titles[layout.values[0]]):
        column, measure = layout.values[0], f"GDC {kind[1]}" if (kind := _OLD_FPKM.search(grid.name)) else ""
    else:
        return None
    names = ["" if c in layout.values else text for c, text in enumerate(layout.names)]
    names[column] = sample_name(grid.name)
    return replace(layout, names=names, values=[column]), measure


def sample_name(file: str) -> str:
    """Return the name of a file's only sample.

    >>> sample_name("N1/quant.sf"), sample_name("N1.genes.results.gz"), sample_name("7f.FPKM.txt")
    ('N1', 'N1', '7f.FPKM.txt')
    """
    path = PurePosixPath(file.removesuffix(".gz"))
    return path.parent.name or _RESULT_ENDING.sub("", path.name) or path.name


def distinct_names(paths: Sequence[PurePosixPath]) -> list[str]:
    """Return the files' names, each after the folder that tells it apart if the names alone do not.

    >>> distinct_names([PurePosixPath("x/N1/salmon/quant.sf"), PurePosixPath("x/T1/salmon/quant.sf")])
    ['N1/quant.sf', 'T1/quant.sf']
    """
    names = [path.name for path in paths]
    if len(set(names)) == 1 and (names[1:] or _RESULT_ENDING.match(names[0])):
        for level in range(2, 1 + min(len(path.parts) for path in paths)):
            if len(set(folders := [path.parts[-level] for path in paths])) == len(paths):
                return [f"{folder}/{name}" for folder, name in zip(folders, names, strict=True)]
    return names
