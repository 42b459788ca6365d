"""The files of one sample each that the Genomic Data Commons serves."""

import re
from dataclasses import replace

from cchains_core.cohort.cohort import Scale
from cchains_core.formats.grid import heading
from cchains_core.formats.layout import Layout

_STAR_MEASURE = "fpkm_unstranded"
_KINDS = re.compile(r"FPKM-UQ|FPKM|htseq", re.IGNORECASE)
_UNITS = {
    "count",
    "counts",
    "rawcount",
    "rawcounts",
    "readcount",
    "fpkm",
    "rpkm",
    "tpm",
    "value",
    "expression",
}


def one_sample_layout(name: str, layout: Layout) -> tuple[Layout, str, Scale | None] | None:
    """For a file of one sample, return its layout with the sample named after the file, its measure and scale."""
    scale: Scale | None
    if _STAR_MEASURE in layout.names:
        column, measure, scale = layout.names.index(_STAR_MEASURE), f"STAR {_STAR_MEASURE}", "linear"
    elif len(layout.values) == 1 and layout.ids is not None:
        column, kind = layout.values[0], _KINDS.search(name)
        if layout.names[column] and heading(layout.names[column]) not in _UNITS:
            return None
        measure = kind[0].upper().replace("HTSEQ", "HTSeq counts") if kind else ""
        scale = "linear" if measure.startswith("FPKM") else None
    else:
        return None
    names = [
        name.removesuffix(".gz") if c == column else "" if c in layout.values else text
        for c, text in enumerate(layout.names)
    ]
    return replace(layout, names=names, values=[column]), measure, scale
