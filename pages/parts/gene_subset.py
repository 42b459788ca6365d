"""Choosing which genes take part."""

import re

import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.gene_search import find_listed
from cchains_core.cohort.subsets import wanted_kinds
from cchains_core.settings import Settings, Subset
from cchains_core.wording import counted, quoted
from pages.parts import ask
from pages.parts.state import session
from pages.parts.widgets import plain

NAMES: dict[Subset, str] = {
    "all": "All genes",
    "variable": "Most variable",
    "specific": "Most tumour-specific",
    "list": "A pasted list",
}
_AWAITED = "subset.awaits_list"  # a list was chosen, and all genes stay in force until there is one


def describe_subset(cohort: Cohort, settings: Settings) -> str:
    """Return the genes in force, in a few words."""
    if settings.subset == "all" and (settings.protein_coding or not settings.sex_chromosomes):
        wanted = int(wanted_kinds(cohort.genes, cohort.symbols, settings).sum())
        return f"{wanted:,} of {counted(len(cohort.genes), 'gene')}"
    if settings.subset == "all":
        return f"All {counted(len(cohort.genes), 'gene')}"
    if settings.subset == "list":
        rows = set().union(*find_listed(cohort, settings.genes).values())
        return counted(len(rows), "listed gene")
    return f"{min(settings.subset_size, len(cohort.genes)):,} {NAMES[settings.subset].lower()}"


def subset_controls(place: str) -> None:
    """Draw the controls. `place` tells apart two sets of them on one screen."""
    cohort, settings = session().cohort, session().settings
    subset = "list" if ask.chosen(_AWAITED) and settings.subset == "all" else settings.subset
    ask.select(
        "Genes",
        NAMES,
        help="Fewer genes make tuning quick. "
        "Tumour-specific genes are often altered in tumours and seldom in normal samples.",
        key=f"{place}.subset",
        default=subset,
        store=_choose,
    )
    if subset in ("variable", "specific"):
        ask.number("How many", 1, None, 100, **ask.setting("subset_size", place))
    elif subset == "list":
        listed = "\n".join(settings.genes)
        ask.text(
            "Ids or symbols",
            key=f"{place}.genes",
            default=listed,
            store=_paste,
            lines=True,
            placeholder="TP53, PTEN, …",
        )
        if unknown := [gene for gene, rows in find_listed(cohort, settings.genes).items() if not rows]:
            st.caption(f":orange[Not in the data:] {plain(quoted(unknown, 10))}")


def _choose(subset: Subset) -> None:
    awaited = subset == "list" and not session().settings.genes
    ask.choose(_AWAITED, awaited)
    session().change(subset="all" if awaited else subset)


def _paste(text: str) -> None:
    """Take a line that names a gene as it is, and cut any other at blanks, commas and semicolons."""
    lines = find_listed(session().cohort, [line.strip() for line in text.splitlines()])
    names = [
        name
        for line, rows in lines.items()
        for name in ([line] if rows else re.split(r"""[\s,;"']+""", line))
    ]
    session().change(genes=list(filter(None, names)))
    _choose("list")
