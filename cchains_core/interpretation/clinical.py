"""Whether alterations go with clinical variables, and with the patients' outcome."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.cohort.outcome import follow_up, one_for_each_patient, require_clinical, variable
from cchains_core.errors import InputError
from cchains_core.interpretation import group_tests
from cchains_core.method.network import Network, require_network
from cchains_core.multiple_testing import false_discovery_rates

LEAST_PATIENTS = 5

_COLUMNS = ("vertex", "label", "variable", "level", "test", "patients", "altered", "in_altered", "in_others")


def associations(
    network: Network,
    genes: str | int | Iterable[str | int] | None = None,
    *,
    time: str | None = None,
    event: str | None = None,
) -> pd.DataFrame:
    """Test whether the patients with an alteration differ from the others in each clinical variable.

    Numbers get the Mann-Whitney test. Categories get Fisher's test of each against the rest, with the best
    p multiplied by their number. A time with its event gets the log-rank test. Each patient counts once, and
    a test needs five patients on either side. This is the file ``associations.tsv``.

    Parameters
    ----------
    genes
        Genes, modules or vertex numbers. By default every vertex.
    time, event
        The two variables of an outcome. By default those named when the cohort was read.

    Returns
    -------
    pandas.DataFrame
        A row for each ``vertex`` and ``variable``, best first, with the ``test``, the ``patients`` who have a
        value and how many are ``altered``. ``in_altered`` and ``in_others`` are the mean of a number, the
        share in the category ``level``, or the events seen for each one expected. ``q`` is ``p`` corrected
        for all the rows (Benjamini-Hochberg), and for the log-rank test also for having few events.

    Examples
    --------
    >>> from cchains_core import Cohort, discover, read_cohort
    >>> matrix = Cohort.from_array([[0] * 10 + [1] * 10], genes=["A"], binary=True)
    >>> cohort = read_cohort(matrix, clinical=pd.DataFrame({"sample": matrix.samples, "age": range(50, 70)}))
    >>> associations(discover(cohort))[["vertex", "variable", "in_altered", "in_others", "q"]]
      vertex variable  in_altered  in_others         q
    0      A      age        64.5       54.5  0.000183
    """
    vertices, cohort = require_network(network).vertex_set, network.alterations.cohort
    clinical = require_clinical(cohort)
    chosen = (
        vertices.without_cancer if genes is None else np.array(sorted(vertices.find_all(genes)), np.int64)
    )
    altered, columns = _patients(network, chosen)
    outcome = follow_up(cohort, time, event)
    tested = [clinical[[name]] for name in clinical if outcome is None or name not in outcome]
    parts = []
    for values in tested if outcome is None else [*tested, outcome]:
        known = values.iloc[columns].notna().all(axis=1).to_numpy()
        values, n = values.iloc[columns[known]], int(known.sum())
        rows = altered if known.all() else altered.compress(known, axis=1)
        counts = rows.view(np.uint8).sum(axis=1, dtype=np.uint16).astype(np.int64)
        enough = np.flatnonzero((counts >= LEAST_PATIENTS) & (n - counts >= LEAST_PATIENTS))
        if len(enough) and values.nunique().max() > 1:
            found = _test(rows[enough], values)
            about = {"vertex": chosen[enough], "variable": values.columns[0], "patients": n}
            parts.append(pd.DataFrame(about | {"altered": counts[enough]} | found).dropna(subset="p"))
    table = pd.concat(parts) if parts else pd.DataFrame({"vertex": chosen[:0], "p": np.zeros(0)})
    numbers = table.vertex.to_numpy()
    table = table.assign(
        vertex=pd.array(vertices.names, "str").take(numbers),
        label=pd.array(vertices.labels, "str").take(numbers),
        q=false_discovery_rates(table.get("cautious_p", table.p).fillna(table.p).to_numpy(), len(table)),
    )
    return table.reindex(columns=[*_COLUMNS, "p", "q"]).sort_values(
        ["q", "p"], kind="stable", ignore_index=True
    )


def _test(altered: NDArray[np.bool_], values: pd.DataFrame) -> dict[str, Any]:
    first = values.iloc[:, 0]
    if values.shape[1] == 2:
        return {"test": "log-rank", "level": values.columns[1]} | group_tests.log_rank(
            altered, *values.to_numpy().T
        )
    if first.dtype == float and first.nunique() > 2:
        return {"test": "Mann-Whitney", "level": ""} | group_tests.mann_whitney(altered, first.to_numpy())
    codes, levels = pd.factorize(first, sort=True)
    found = group_tests.each_level(altered, codes)
    names = pd.array([str(level).removesuffix(".0") for level in levels], "str")
    return found | {"test": "Fisher", "level": names.take(found["level"])}


def survival(
    network: Network, gene: str | int, *, time: str | None = None, event: str | None = None
) -> pd.DataFrame:
    """Follow the patients with an alteration, and the others, through time: two Kaplan-Meier curves.

    `associations` has their log-rank test, and `draw_survival` draws them. Each patient counts once.

    Returns
    -------
    pandas.DataFrame
        For the ``altered`` patients and the others, a row for each ``time`` at which one had the event or was
        lost from view: the patients ``at_risk``, the ``events``, those ``censored``, and the share still
        ``event_free``.

    Examples
    --------
    >>> from cchains_core import Cohort, discover, read_cohort
    >>> matrix = Cohort.from_array([[1, 1, 0, 0]], genes=["A"], samples=list("wxyz"), binary=True)
    >>> clinical = pd.DataFrame({"sample": list("wxyz"), "days": [10, 20, 30, 40], "dead": [1, 1, 1, 0]})
    >>> network = discover(read_cohort(matrix, clinical=clinical, time="days", event="dead"))
    >>> survival(network, "A").query("altered").event_free.tolist()
    [0.5, 0.0]
    """
    vertex = require_network(network).vertex_set.find(gene)
    if (outcome := follow_up(network.alterations.cohort, time, event)) is None:
        raise InputError("No outcome was named; say which clinical variables are the time and the event.")
    altered, columns = _patients(network, np.array([vertex]))
    patients = outcome.iloc[columns].set_axis(["time", "event"], axis=1).assign(altered=altered[0]).dropna()
    steps = patients.groupby(["altered", "time"]).event.agg(["size", "sum"]).astype(int)
    at_risk = steps["size"][::-1].groupby("altered").cumsum()[::-1]
    curves = {"at_risk": at_risk, "events": steps["sum"], "censored": steps["size"] - steps["sum"]}
    event_free = (1 - steps["sum"] / at_risk).groupby("altered").cumprod()
    return pd.DataFrame(curves | {"event_free": event_free}).reset_index()


def patient_values(network: Network, gene: str | int, name: str) -> pd.DataFrame:
    """Return whether each patient with a ``value`` of a variable is ``altered``."""
    altered, columns = _patients(network, np.array([network.vertex_set.find(gene)]))
    values = variable(network.alterations.cohort, name).iloc[columns]
    return pd.DataFrame({"value": values, "altered": altered[0]}).dropna()


def _patients(network: Network, vertices: NDArray[np.intp]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Return some vertices' rows in one tumour of each patient, and those tumours' columns in the cohort."""
    alterations = network.alterations
    places = one_for_each_patient(alterations.cohort, alterations.columns)
    return network.vertex_set.matrix(vertices).take(places, axis=1), alterations.columns[places]
