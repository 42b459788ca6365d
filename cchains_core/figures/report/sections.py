"""The report's results, each as a section of words, pictures and a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.analysis.chains.finding import Chains
from cchains_core.analysis.panels.validation import Panels
from cchains_core.analysis.rankings.genes import gene_names, gene_table
from cchains_core.figures.chains import draw_chains
from cchains_core.figures.charts.annotation import usual_strips
from cchains_core.figures.charts.panels import validation_chart
from cchains_core.figures.charts.patients import association_chart
from cchains_core.figures.charts.stability import support_chart
from cchains_core.figures.charts.strips import MOST_ROWS, draw_oncoprint
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.overview.heat_map import module_heat_map
from cchains_core.figures.overview.module_map import draw_module_map, leading_modules
from cchains_core.figures.overview.summary import GENES_MEANING, has_map, map_words
from cchains_core.interpretation.clinical import associations
from cchains_core.interpretation.pathways import module_table
from cchains_core.method.network import Network
from cchains_core.sensitivity.replication.halves import MEASURES, Replication
from cchains_core.sensitivity.resampling.stability import Bootstrap
from cchains_core.wording import counted

_ROWS = 15
_SHARE, _COUNT, _P = "{:.0%}", "{:,.0f}", "{:.1e}"


@dataclass(frozen=True)
class Section:
    """A part of the report. `pictures` are by file name, and `method` goes into the methods paragraph."""

    title: str
    words: str
    pictures: Mapping[str, Drawing | go.Figure] = field(default_factory=dict)
    table: pd.DataFrame | None = None
    method: str = ""


def module_sections(modules: Network, replication: Replication | None) -> Iterator[Section]:
    """Yield the map, the heat map and the table of a network's modules."""
    mapped = has_map(modules)
    words = f"{map_words(modules)} {replication.sentence}" if replication and mapped else map_words(modules)
    yield Section("The map", words, {"map": draw_module_map(modules)} if mapped else {})
    table = module_table(modules)
    shown, own = leading_modules(table, _ROWS), modules.alterations.cohort.pathways
    shown = shown.assign(leading_genes=[", ".join(genes.split(", ")[:3]) for genes in shown.leading_genes])
    sets = f"the gene sets of {own.sources[0]}" if own else "Hallmark and Reactome sets (MSigDB 7.5.1)"
    columns = {
        "module": ("Module", "{}"),
        "name": ("Name", "{}"),
        "direction": ("Direction", "{}"),
        "leading_genes": ("Leading genes", "{}"),
        "size": ("Genes", _COUNT),
        "tumour_share": ("Tumours", _SHARE),
        "normal_share": ("Normals", _SHARE),
        "pathway": ("Best pathway", "{}"),
        "q": ("q", _P),
    }
    yield Section(
        "Modules",
        "The heat map shows the share of each module's genes that is altered in each sample. The table has "
        f"{len(shown):,} of the {counted(len(table), 'module')}: the largest and commonest. A module is "
        "named after its best pathway or one that fits nearly as well, or else after its leading genes.",
        {"heat-map": module_heat_map(modules, usual_strips(modules.alterations.cohort))},
        _formatted(shown, columns),
        f"Modules were named by the over-representation of {sets} among the genes measured (one-sided "
        "Fisher test, Benjamini-Hochberg correction).",
    )


def gene_section(network: Network) -> Section:
    """Return the top of the gene list."""
    genes = gene_table(network)
    shown = genes.head(_ROWS).assign(name=gene_names)
    columns = {
        "rank": ("Rank", _COUNT),
        "name": ("Gene", "{}"),
        "direction": ("Direction", "{}"),
        "tumour_share": ("Tumours", _SHARE),
        "normal_share": ("Normals", _SHARE),
        "log2_fold_change": ("log2 fold change", "{:+.1f}"),
        "fdr": ("False-discovery rate", _P),
        "cancer_gene": ("Known cancer gene", "{}"),
    }
    words = f"{GENES_MEANING[network.alterations.has_cancer]} {len(shown):,} of {len(genes):,} shown."
    return Section("Top genes", words, table=_formatted(shown, columns))


def patient_sections(network: Network, modules: Network, drawn: Sequence[int] = ()) -> Iterator[Section]:
    """Yield the oncoprint if there are mutations, and the clinical associations of `modules`, if any.

    The oncoprint has the vertices that the user asked to have `drawn`, or else the usual ones.
    """
    cohort = network.alterations.cohort
    if cohort.mutations:
        picture = draw_oncoprint(network, drawn[:MOST_ROWS] if len(drawn) else None)
        yield Section("Oncoprint", "Each column is a tumour.", {"oncoprint": picture})
    if cohort.clinical is None or (found := associations(modules)).empty:
        return
    clear = found[found.q < 0.05]
    # The best of each variable come first, so that one variable does not fill the table.
    shown = (
        clear.iloc[np.argsort(clear.groupby("variable").cumcount(), kind="stable")].head(_ROWS).sort_index()
    )
    drawn_rows = {"association": shown[shown.test != "log-rank"], "survival": found[found.test == "log-rank"]}
    columns = {
        "label": ("Alteration", "{}"),
        "variable": ("Variable", "{}"),
        "level": ("Category or event", "{}"),
        "in_altered": ("If altered", "{:.2f}"),
        "in_others": ("If not", "{:.2f}"),
        "patients": ("Patients", _COUNT),
        "q": ("q", _P),
    }
    tested = "module" if modules.settings.modules else "alteration"
    if modules.settings.modules and modules.vertex_set.is_mutation.any():
        tested += " and each mutation"
    words = (
        f"Each {tested} was tested against each clinical variable. Of {counted(len(found), 'test')}, "
        f"{len(clear):,} {'has' if len(clear) == 1 else 'have'} q below 0.05."
    )
    if len(clear):
        words += (
            " The table has the best for each variable, with the mean of a number, the share in a category, "
            "or the events seen for each one expected."
        )
    if len(outcomes := drawn_rows["survival"]):
        words += f" The curves are those of the best log-rank test, whose q is {outcomes.q.iloc[0]:.2g}."
    yield Section(
        "Clinical variables",
        words,
        {name: association_chart(modules, rows.iloc[0]) for name, rows in drawn_rows.items() if len(rows)},
        _formatted(shown, columns) if len(clear) else None,
        "With one tumour for each patient, alterations were tested against clinical variables by the "
        "Mann-Whitney, Fisher and log-rank tests, with the Benjamini-Hochberg correction over all tests.",
    )


def replication_section(replication: Replication) -> Section:
    """Return what comes back in other patients, beside noise."""
    figures, rows = replication.table.set_index("measure"), []
    for measure, row in figures.iterrows():
        # A share of nothing gets a dash, where 0% would say that it failed.
        if f"{measure}_found" in figures.index:
            row = row.where(np.array(replication[f"{measure}_found"]) > 0)
        form = _COUNT if str(measure).endswith("_found") else _SHARE
        rows.append((MEASURES[str(measure)], *(_text(one, form) or "–" for one in row)))
    tops = f" A ranking's top is its first {replication.top}." if "genes" in figures.index else ""
    splits = counted(replication.splits, "random split")
    return Section(
        "Replication",
        f"{replication.sentence} The figures are from {splits} of the patients. Noise keeps each gene's "
        f"difference between the groups, so it can have arcs into cancer too.{tops}",
        table=pd.DataFrame(rows, columns=["Measure", "Data", "Noise"]),
        method=f"In {splits} of the patients into halves, each with its own reference, the network was "
        "found in one half. An arc was said to hold if, among the other half's tumours, it passed the "
        "threshold and its cause was not the commoner. The same was done after shuffling each gene's values "
        "within each group.",
    )


def chain_section(chains: Chains) -> Section:
    """Return the best chains."""
    if not chains.paths:
        return Section("Chains", chains.verdict)
    columns = {
        "rank": ("Rank", _COUNT),
        "labels": ("Chain", "{}"),
        "carriers": ("Carriers", _COUNT),
        "weakest_link": ("Weakest link", "{:.2f}"),
    }
    return Section(
        "Chains",
        f"{chains.verdict} A chain's carriers are the samples that have all of it.",
        {"chains": draw_chains(chains)},
        _formatted(chains.table.assign(labels=chains.labels).head(_ROWS), columns),
        "Chains of final arcs were ranked by the samples that carry all of one, then by its weakest link.",
    )


def panel_section(panels: Panels) -> Section:
    """Return the recommended panel, and how it did on held-out patients."""
    genes = panels.genes.query("panel == 'recommended'").assign(name=panels.labels("recommended"))
    columns = {
        "name": ("Gene", "{}"),
        "cutoff_below": ("Cut-off, below", "{:.4g}"),
        "cutoff_above": ("Cut-off, above", "{:.4g}"),
        "tumours": ("Tumours", _COUNT),
        "normals": ("Normals", _COUNT),
    }
    return Section(
        "Diagnostic panel, with shuffled labels as a control" if panels.shuffled else "Diagnostic panel",
        f"The recommended panel: {panels.summary('recommended')}. A gene votes for tumour where its "
        "expression is beyond its cut-off, and the table counts those votes.",
        {"panel": validation_chart(panels)},
        _formatted(genes, columns),
        f"A diagnostic panel was judged by {len(panels.fold_fits)}-fold cross-validation over patients, "
        "with its genes and cut-offs chosen anew inside each fold.",
    )


def bootstrap_section(bootstrap: Bootstrap) -> Section:
    """Return how stable the arcs are, beside shuffled data."""
    replicates = counted(bootstrap.data.replicates, "resample")
    rows = []
    for measure, *figures in bootstrap.summary.round(2).itertuples(index=False):
        form = _SHARE if "support" in measure or "share" in measure else "{:,.10g}"
        rows.append((measure.capitalize(), *(_text(figure, form) for figure in figures)))
    return Section(
        "Bootstrap",
        f"An arc's support is the share of {replicates} of the patients in which it comes back.",
        {"bootstrap": support_chart(bootstrap, "kept")},
        pd.DataFrame(rows, columns=["Measure", "Data", "Shuffled data"]),
        f"The whole analysis was repeated on {replicates} of the patients, drawn with replacement.",
    )


def _formatted(table: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """Return some columns as text, each by its heading and format. One with nothing in it is left out."""
    texts = {
        heading: [_text(value, form) for value in table[name]] for name, (heading, form) in columns.items()
    }
    return pd.DataFrame({heading: cells for heading, cells in texts.items() if any(cells)})


def _text(value: float | str, form: str) -> str:
    return "" if pd.isna(value) else form.format(value)
