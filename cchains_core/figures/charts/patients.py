"""How the patients with an alteration differ from the others: in outcome, or in one clinical variable."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.cohort.outcome import follow_up
from cchains_core.figures.theme import NEUTRAL, TUMOUR, escape, styled
from cchains_core.interpretation.clinical import associations, patient_values, survival
from cchains_core.method.network import Network
from cchains_core.wording import counted

_COLOURS = {True: TUMOUR, False: NEUTRAL}
_MOST_BARS = 12


def draw_survival(
    network: Network, gene: str | int, *, time: str | None = None, event: str | None = None
) -> go.Figure:
    """Draw the Kaplan-Meier curves of the patients with an alteration and without, with the log-rank test.

    The arguments are those of `survival`. A dot marks a patient who was lost from view.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> from cchains_core import Cohort, discover, read_cohort
    >>> matrix = Cohort.from_array([[1, 1, 0]], genes=["A"], binary=True)
    >>> clinical = pd.DataFrame({"sample": matrix.samples, "days": [10, 20, 30], "dead": [1, 1, 0]})
    >>> network = discover(read_cohort(matrix, clinical=clinical))
    >>> draw_survival(network, "A", time="days", event="dead").data[0].name
    'A: 2 patients, 2 events'
    """
    curves, figure = survival(network, gene, time=time, event=event), go.Figure()
    outcome = follow_up(network.alterations.cohort, time, event)
    assert outcome is not None
    for altered in (True, False):
        if (curve := curves[curves.altered == altered]).empty:
            continue
        colour, lost = _COLOURS[altered], curve[curve.censored > 0]
        events = counted(int(curve.events.sum()), "event")
        figure.add_scatter(
            x=np.r_[0, curve.time].repeat(2)[1:],
            y=np.r_[1, curve.event_free].repeat(2)[:-1],
            mode="lines",
            line={"color": colour, "width": 2},
            name=f"{_side(network, gene, altered, curve.at_risk.iloc[0])}, {events}",
            hovertemplate="%{y:.0%} at %{x:,}<extra></extra>",
        )
        dots = {"mode": "markers", "marker": {"color": colour, "size": 4}, "showlegend": False}
        figure.add_scatter(x=lost.time.to_numpy(), y=lost.event_free.to_numpy(), hoverinfo="skip", **dots)
    tests = associations(network, gene, time=time, event=event).query("test == 'log-rank'")
    words = f"Log-rank p = {tests.p.iloc[0]:.2g}" if len(tests) else "Too few patients or events for a test"
    corner = {"xref": "paper", "yref": "paper", "x": 0.02, "y": 0.04, "xanchor": "left", "showarrow": False}
    figure.update_layout(annotations=[{"text": words, **corner}])
    figure.update_yaxes(range=[0, 1.03], tickformat=".0%")
    names = [escape(name) for name in outcome.columns]
    return styled(figure, x=names[0], y=f"Patients with no event ({names[1]})")


def variable_chart(network: Network, gene: str | int, name: str) -> go.Figure:
    """Chart the share of patients at each value of a variable, with the alteration and without."""
    patients, figure = patient_values(network, gene, name), go.Figure()
    values = patients.value
    if values.dtype == float and values.nunique() > _MOST_BARS:
        values = pd.qcut(values, 6, duplicates="drop")
        names = [f"{part.min():.4g} to {part.max():.4g}" for _, part in patients.value.groupby(values)]
    else:
        names = [escape(str(value).removesuffix(".0")) for value in np.unique(values)]
    counts = pd.crosstab(values, patients.altered)
    for altered in counts.columns[::-1]:
        figure.add_bar(
            x=np.arange(len(counts)) + (-0.2 if altered else 0.2),
            y=(counts[altered] / counts[altered].sum()).to_numpy(),
            width=0.38,
            customdata=counts[altered].to_numpy(),
            name=_side(network, gene, bool(altered), counts[altered].sum()),
            marker={"color": _COLOURS[bool(altered)], "line_width": 0},
            hovertemplate="%{customdata:,} patients, %{y:.0%}<extra></extra>",
        )
    figure.update_xaxes(tickvals=list(range(len(names))), ticktext=names).update_yaxes(tickformat=".0%")
    return styled(figure.update_layout(barmode="overlay"), x=escape(name), y="Share of the patients")


def association_chart(network: Network, association: pd.Series) -> go.Figure:
    """Chart a row of `associations`."""
    if association["test"] == "log-rank":
        return draw_survival(network, association.vertex, time=association.variable, event=association.level)
    return variable_chart(network, association.vertex, association.variable)


def _side(network: Network, gene: str | int, altered: bool, patients: int) -> str:
    vertices = network.vertex_set
    return f"{escape(vertices.labels[vertices.find(gene)]) if altered else 'Others'}: {patients:,} patients"
