"""Testing a network in a second cohort, which may come from another platform."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cchains_core.analysis.panels.applying import apply_panel
from cchains_core.analysis.panels.validation import MIN_PATIENTS, find_panels
from cchains_core.analysis.rankings.genes import gene_table
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices, usable_samples
from cchains_core.cohort.gene_ids import search_key
from cchains_core.errors import InputError
from cchains_core.genes.catalogue import identify
from cchains_core.method.adjacency import Ends
from cchains_core.method.hypergeometric import Floats, fisher
from cchains_core.method.merging import compress
from cchains_core.method.metrics import metric_values
from cchains_core.method.network import Network, require_network
from cchains_core.parallel import Progress, silent
from cchains_core.seeds import generator
from cchains_core.sensitivity.null_models.permutation import with_labels_dealt
from cchains_core.sensitivity.replication.other_samples import Marks, OtherSamples, module_rows, with_rows
from cchains_core.settings import require_count
from cchains_core.wording import counted, quoted

SHUFFLES = 20
LEVEL = 0.05
_STATUSES = ["holds", "fails", "never altered", "too few genes", "not measured"]

MEASURES = {
    "genes_matched": "Genes that both cohorts have",
    "arcs": "Arcs between genes or modules that hold",
    "arcs_all_samples": "The same, judged on all samples",
    "arcs_tested": "Arcs between genes or modules that could be tested",
    "cancer_arcs": "Arcs at the cancer vertex that hold",
    "cancer_arcs_tested": "Arcs at the cancer vertex that could be tested",
    "modules": "Modules whose genes still go together",
    "modules_tested": "Modules that could be tested",
    "genes": "Top genes that are altered more often in tumours",
    "genes_tested": "Top genes that could be tested",
    "panel_sensitivity": "Tumours that the panel calls right",
    "panel_specificity": "Normal samples that the panel calls right",
}
"""The rows of `SecondCohort.table`, in words."""


@dataclass(frozen=True, eq=False, repr=False)
class SecondCohort:
    """What holds of a network in a second cohort.

    Attributes
    ----------
    table
        The ``value`` of each ``measure``, and its mean over shuffles of the second cohort as ``chance``.
    arcs, modules, genes
        Each final arc, module and top gene. ``status`` is ``holds``, ``fails``, or why there was no test.
        ``chance`` is the share of the shuffles in which it holds.
    panel, why_no_panel
        The recommended panel among the genes that both cohorts have, or an empty table and the reason.
    """

    network: Network
    table: pd.DataFrame
    arcs: pd.DataFrame
    modules: pd.DataFrame
    genes: pd.DataFrame
    panel: pd.DataFrame
    why_no_panel: str

    @property
    def sentence(self) -> str:
        """The answer in one sentence."""
        rows, cancer = self.table.set_index("measure"), self.network.vertex_set.cancer
        (held, chance), tested = rows.loc["arcs"], int(rows["value"]["arcs_tested"])
        cause, effect = self.network.links()
        between = "between modules" if self.network.settings.modules else "between genes"
        arcs = f"{counted(int(np.sum((cause != cancer) & (effect != cancer))), 'arc')} {between}"
        if not tested:
            return f"Of the network's {arcs}, none can be tested in the second cohort."
        return (
            f"Of the network's {arcs}, {tested:,} can be tested in the second cohort, and {held:.0%} of "
            f"those hold there, against {chance:.0%} in noise."
        )

    def __repr__(self) -> str:
        return f"<SecondCohort: {self.sentence}>"


class _Findings(NamedTuple):
    """A table whose ``status`` is empty for what can be tested, and what says which of those hold."""

    table: pd.DataFrame
    judge: Callable[[OtherSamples], Marks]


def replicate_in(
    network: Network, other: Cohort, *, top: int = 50, seed: int = 0, progress: Progress = silent
) -> SecondCohort:
    """Test a network's arcs, modules, top genes and panel in a second cohort.

    Genes are matched by id, or else by symbol. The second cohort keeps its own scale, and its own normal
    samples are its reference. An arc holds as in `replicate`. Chance is noise for what links genes, and
    shuffled labels for what tells tumours from normal samples.

    Returns
    -------
    SecondCohort
        With a ``sentence``, a ``table`` of measures, and the tables ``arcs``, ``modules``, ``genes`` and
        ``panel``. The genes are the first `top` of `gene_table`.

    Examples
    --------
    >>> from cchains_core import discover
    >>> ours = Cohort.from_array([[1, 0, 0, 0], [1, 1, 0, 0]], genes="AB", binary=True)
    >>> theirs = Cohort.from_array([[0, 1, 1, 1, 0], [0, 0, 1, 1, 0]], genes="ba", binary=True)
    >>> replicate_in(discover(ours), theirs).arcs[["cause", "effect", "status"]]
      cause effect status
    0     A      B  holds
    """
    require_count("number of top genes", top, 1)
    other = _with_ids_of(require_network(network).alterations.cohort, other)
    columns = usable_samples(other, network.settings.replace(excluded=()))
    columns = np.array(sorted(columns, key=other.samples.__getitem__))
    try:
        there = OtherSamples.of(network, other, columns)
    except InputError as error:
        raise InputError(f"In the second cohort: {error}") from error
    cause, effect = network.links()
    at_cancer = there.at_cancer(cause, effect)
    pairs = _arcs(there, cause[~at_cancer], effect[~at_cancer])
    related = {
        "arcs": pairs,
        "arcs_all_samples": pairs._replace(judge=lambda samples: pairs.judge(samples.on_all_samples())),
        "modules": _modules(there),
    }
    marking = {
        "cancer_arcs": _arcs(there.on_all_samples(), cause[at_cancer], effect[at_cancer]),
        "genes": _genes(there, top),
    }

    random = generator(seed, "second cohort")
    relabelled = [with_labels_dealt(other, columns, random) for _ in range(SHUFFLES)]
    tables = _settle(related, there, (there.as_noise(random) for _ in range(SHUFFLES)), progress)
    tables |= _settle(
        marking, there, (OtherSamples.of(network, each, columns) for each in relabelled), progress
    )
    figures: dict[str, Any] = {"genes_matched": (len(other.genes), np.nan)}
    for measure, table in tables.items():
        tested = table[table["chance"].notna()]
        if len(table) or measure == "arcs":
            figures[measure] = (tested["status"] == "holds").mean(), tested["chance"].mean()
            figures[f"{measure}_tested"] = len(tested), np.nan
    try:
        panel, why_no_panel = _panel(network, other, progress), ""
    except InputError as error:
        panel, why_no_panel = pd.DataFrame(), f"No panel was tested. {error}"
    else:
        scores = np.array([_panel_scores(panel, each, columns) for each in (other, *relabelled)])
        figures["panel_sensitivity"], figures["panel_specificity"] = zip(
            scores[0], scores[1:].mean(axis=0), strict=True
        )

    rows = [(measure, *figures[measure]) for measure in MEASURES if measure in figures]
    arcs = pd.concat([tables["cancer_arcs"], tables["arcs"]]).sort_values(
        "status", kind="stable", ignore_index=True
    )
    summary = pd.DataFrame(rows, columns=["measure", "value", "chance"])
    return SecondCohort(network, summary, arcs, tables["modules"], tables["genes"], panel, why_no_panel)


def _with_ids_of(cohort: Cohort, other: Cohort) -> Cohort:
    """Return the genes of `other` that `cohort` has too, under its ids. Of several rows, the brightest."""
    if not isinstance(other, Cohort):
        raise InputError(f"The second cohort must be a Cohort, not a {type(other).__name__}.")
    if (cohort.numbered or other.numbered) and cohort.genes != other.genes:
        raise InputError("A cohort's rows have no names, so its genes cannot be matched; name them.")
    # A row of the other cohort stands for one gene alone, or two probes of a gene would always be linked.
    ours: dict[int, int] = {}
    brightest, theirs = (
        np.argsort(-each.values.mean(axis=1), kind="stable").tolist() for each in (cohort, other)
    )
    for our_keys, their_keys in zip(_keys(cohort), _keys(other), strict=True):
        free = {their_keys[row]: row for row in reversed(theirs) if row not in ours and their_keys[row]}
        for gene in itertools.filterfalse(set(ours.values()).__contains__, brightest):
            if our_keys[gene] in free:
                ours[free.pop(our_keys[gene])] = gene
    if not ours:
        raise InputError(
            f"The cohorts share no gene: one has {quoted(cohort.genes, 2)}, and the second "
            f"{quoted(other.genes, 2)}. Give a table of ids and symbols for one of them."
        )
    if other.mutations and other.mutations.alone:  # its rows go by their symbols already
        return other
    rows = sorted(ours, key=lambda row: cohort.genes[ours[row]])
    genes, symbols = (tuple(names[ours[row]] for row in rows) for names in (cohort.genes, cohort.symbols))
    other = other.excluding()  # counts are normalised while all the genes are there
    return replace(with_rows(other, np.array(rows)), genes=genes, symbols=symbols)


def _keys(cohort: Cohort) -> list[Sequence[Any]]:
    """Return what genes are matched by, surest first: ids, ids of any version, known genes and symbols."""
    known = (identify(cohort.genes, cohort.symbols) + 1).tolist()
    return [cohort.genes, list(map(search_key, cohort.genes)), known, list(map(search_key, cohort.labels))]


def _arcs(there: OtherSamples, cause: Ends, effect: Ends) -> _Findings:
    """Return some arcs, with their metric among the tumours `there`."""
    network, unmeasured = there.network, ~there.measured_vertices
    n, a, b, both = there.tables(cause, effect)
    lacking = [unmeasured[cause] | unmeasured[effect], (a == 0) | (b == 0)]
    status, metric = np.select(lacking, ["not measured", "never altered"], ""), network.settings.metric
    value = np.where(status == "", metric_values(metric, n, a, b, both), np.nan)
    table = network.describe(cause, effect, full=True).assign(**{f"{metric}_there": value}, status=status)
    i, j = cause[status == ""], effect[status == ""]
    return _Findings(table, lambda samples: samples.holding(i, j))


def _modules(there: OtherSamples) -> _Findings:
    """Return the network's modules, or those that its genes would make. The thesis's method has none."""
    vertices, settings = there.network.vertex_set, there.network.settings
    if settings.preset != "thesis" and not settings.modules:
        with suppress(InputError):  # no genes change together
            vertices = compress(replace(vertices.alterations, settings=settings.replace(modules=True)))
    modules, members = vertices.modules, module_rows(vertices)
    agreement = np.array([there.agreement(rows) for rows in members])
    columns = {
        "module": [vertices.names[module] for module in modules],
        "label": [vertices.labels[module] for module in modules],
        "genes": vertices.sizes[modules],
        "genes_there": [int(there.measured[rows].sum()) for rows in members],
        "agreement_there": agreement,
        "status": np.where(np.isnan(agreement), "too few genes", ""),
    }
    tested = list(itertools.compress(members, ~np.isnan(agreement)))
    return _Findings(pd.DataFrame(columns), lambda samples: samples.modules_holding(tested))


def _genes(there: OtherSamples, top: int) -> _Findings:
    """Return the top of the gene list. One holds if it is altered more often in tumours, by Fisher's test."""
    network = there.network
    table = gene_table(network).head(0 if network.vertex_set.cancer is None or there.tumour.all() else top)
    measured = there.measured[table.index]

    def figures(samples: OtherSamples) -> dict[str, Floats]:
        rows, tumour = samples.rows[table.index], samples.tumour
        in_tumours = rows[:, tumour].sum(axis=1)
        return {
            "tumour_share_there": in_tumours / tumour.sum(),
            "normal_share_there": rows[:, ~tumour].sum(axis=1) / max(np.sum(~tumour), 1),
            "p_there": fisher(len(tumour), rows.sum(axis=1), tumour.sum(), in_tumours),
        }

    found = {name: np.where(measured, values, np.nan) for name, values in figures(there).items()}
    shown = table[["rank", "gene", "symbol", "direction", "tumour_share", "normal_share"]]
    shown = shown.assign(**found, status=np.where(measured, "", "not measured"))
    return _Findings(shown, lambda samples: figures(samples)["p_there"][measured] < LEVEL)


def _settle(
    findings: dict[str, _Findings], there: OtherSamples, shuffles: Iterable[OtherSamples], progress: Progress
) -> dict[str, pd.DataFrame]:
    """Return each table with the ``status`` and the ``chance`` of what can be tested filled in."""
    times: dict[str, Any] = dict.fromkeys(findings, 0)
    for number, shuffled in enumerate(shuffles):
        progress("shuffle the second cohort", number / SHUFFLES)
        times = {measure: times[measure] + each.judge(shuffled) for measure, each in findings.items()}
    tables = {}
    for measure, (table, judge) in findings.items():
        status, chance = table["status"].to_numpy(object), np.full(len(table), np.nan)
        tested = status == ""
        status[tested], chance[tested] = np.where(judge(there), "holds", "fails"), times[measure] / SHUFFLES
        tables[measure] = table.assign(status=pd.Categorical(status, _STATUSES), chance=chance).reset_index(
            drop=True
        )
    return tables


def _panel(network: Network, other: Cohort, progress: Progress) -> pd.DataFrame:
    cohort = network.alterations.cohort
    if cohort.binary != other.binary or not {"normal", "tumour"} <= set(other.groups):
        raise InputError("Both cohorts need the same kind of values, and normal and tumour samples.")
    shared = replace(cohort, mutations=None).select(genes=other.genes)
    panels = find_panels(shared, network.settings, folds=MIN_PATIENTS, progress=progress)
    if (panel := panels.genes.query("panel == 'recommended'")).empty:
        raise InputError("None of the genes that both cohorts have tells tumours from normal samples.")
    return panel.drop(columns="folds_chosen")


def _panel_scores(panel: pd.DataFrame, cohort: Cohort, columns: Indices) -> tuple[float, float]:
    calls = apply_panel(panel, cohort, rescale=True).iloc[columns]
    right = (calls["call"] == calls["group"]).groupby(calls["group"]).mean()
    return right["tumour"], right["normal"]
