"""The files of one sample each that the Genomic Data Commons serves."""

import re
from dataclasses import replace

from cchains_core.errors import InputError
from cchains_core.formats.expression import headings
from cchains_core.formats.expression.layout import TableLayout, find_column
from cchains_core.formats.grids.grid import heading

_STAR_MEASURE = "fpkm_unstranded"
_OLD_FPKM = re.compile(r"\.(FPKM(-UQ)?)\.txt")
_UNIT = re.compile(r"(raw|read)?counts?|[fr]pkm|tpm|value|expression|")


def one_sample_layout(name: str, layout: TableLayout) -> tuple[TableLayout, str] | None:
    """If a file is one nameless sample, name it after the file; also return its measure."""
    if not layout.values[1:] and None not in (
        find_column(layout.names, x) for x in (headings.GENE, headings.SAMPLE)
    ):
        raise InputError(f"{name} has a row for each gene in each sample; pivot it to one column per sample.")
    if _STAR_MEASURE in layout.names:
        column, measure = (
            layout.names.index(_STAR_MEASURE),
            "STAR counts, of which the unstranded FPKM is used",
        )
    elif (
        layout.ids is not None
        and _UNIT.fullmatch(heading(layout.names[layout.values[0]]))
        and not layout.values[1:]
    ):
        column, measure = layout.values[0], f"GDC {kind[1]}" if (kind := _OLD_FPKM.search(name)) else ""
    else:
        return None
    names = ["" if c in layout.values else text for c, text in enumerate(layout.names)]
    names[column] = name.removesuffix(".gz")
    return replace(layout, names=names, values=[column]), measure
