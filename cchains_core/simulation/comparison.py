"""CChains beside PC and co-expression on the same simulated data.

Every method is tuned alike: it gets the knob that scores best on data sets that it is not then judged on.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

import numpy as np
import pandas as pd

from cchains_core.constraint.columns import MIN_ROWS
from cchains_core.errors import InputError
from cchains_core.parallel import Progress, silent
from cchains_core.settings import require_choice, require_count
from cchains_core.simulation.rivals import METHODS, THRESHOLDS
from cchains_core.simulation.scenario import Scenario, simulate
from cchains_core.simulation.scoring import Score, score

Axis = Literal["threshold", "noise", "samples"]
AXES: tuple[Axis, ...] = get_args(Axis)
GRIDS = {"noise": (0, 0.01, 0.02, 0.05, 0.1, 0.2), "samples": (50, 100, 200, 500, 1000, 2000)}
REPEATS, MAX_REPEATS, MAX_COMPARED_GENES = 5, 1_000, 100

BENCHMARKS = {
    "Guttman scale": Scenario("guttman"),
    "Perturbed Guttman scale": Scenario("perturbed"),
    "Mokken scale": Scenario("mokken", noise=0),
    "Chain": Scenario("chain"),
    "Tree": Scenario("tree"),
    "Forest": Scenario("forest"),
    "Random DAG": Scenario("dag"),
    "Tree, strictly sufficient causes": Scenario("tree", transmission=1, noise=0),
    "Tree, 50 samples": Scenario("tree", samples=50),
    "Tree, 10% noise": Scenario("tree", noise=0.1),
    "Tree, 3 hidden genes": Scenario("tree", hidden=3),
    "Tree, causes commoner than effects": Scenario("tree", root=0.7, transmission=0.6, spontaneous=0.01),
}


def trials(
    scenario: Scenario, knobs: Mapping[str, Sequence[float]], repeats: int, progress: Progress = silent
) -> pd.DataFrame:
    """Return the `Score` of each method at each of its `knobs`, on data from the scenario's seed onward."""
    require_count("number of repeats", repeats, 1, MAX_REPEATS)
    if scenario.genes > MAX_COMPARED_GENES or scenario.samples < MIN_ROWS:
        raise InputError(
            f"The comparison with PC takes at most {MAX_COMPARED_GENES} genes and at least {MIN_ROWS} "
            "samples; change the size, or leave the comparison out."
        )
    rows = []
    for repeat in range(repeats):
        simulated = simulate(scenario.replace(seed=scenario.seed + repeat))
        for name, values in knobs.items():
            for knob in values:
                progress("comparing", repeat / repeats)
                rows.append((name, knob, *score(METHODS[name].find(simulated, knob), simulated.truth)))
    return pd.DataFrame(rows, columns=["method", "knob", *Score._fields])


def tune(scenario: Scenario, repeats: int = REPEATS, progress: Progress = silent) -> dict[str, float]:
    """Return each method's best knob, by link F1 plus arc F1, on the data sets after those that are judged.

    Of equally good values it takes the nearest to the usual one.
    """
    grids = {
        name: sorted(m.grid, key=lambda knob: abs(np.log(knob / m.usual))) for name, m in METHODS.items()
    }
    scores = trials(scenario.replace(seed=scenario.seed + repeats), grids, repeats, progress)
    merit = scores.groupby(["method", "knob"], sort=False)[["link_f1", "arc_f1"]].mean().sum(axis=1)
    return {name: float(merit[name].idxmax()) for name in METHODS}


def compare(scenario: Scenario, repeats: int = REPEATS, progress: Progress = silent) -> pd.DataFrame:
    """Return the mean `Score` of each method over `repeats` data sets, with its knob ``tuned`` and ``usual``.

    ``link_f1_se`` and ``arc_f1_se`` are the standard errors of those two means.
    """
    tuned = tune(scenario, repeats, _part(progress, 0, 0.9))
    chosen = [(name, "tuned", knob) for name, knob in tuned.items()]
    chosen += [(name, "usual", method.usual) for name, method in METHODS.items()]
    knobs = {name: sorted({tuned[name], method.usual}) for name, method in METHODS.items()}
    means = _means(trials(scenario, knobs, repeats, _part(progress, 0.9, 0.1)))
    return pd.DataFrame(chosen, columns=["method", "setting", "knob"]).merge(means)


def curve(
    scenario: Scenario, axis: Axis, repeats: int = REPEATS, progress: Progress = silent
) -> pd.DataFrame:
    """Return the mean scores along one axis, in a column of that name.

    Against noise and sample size, each method is tuned afresh at every point. The threshold is CChains's H
    and co-expression's r. PC has none, so its tuned score is repeated along that axis.
    """
    require_choice("curve's axis", axis, AXES)
    if axis == "threshold":
        knobs = dict.fromkeys(METHODS, THRESHOLDS) | {
            "PC": (tune(scenario, repeats, _part(progress, 0, 0.7))["PC"],)
        }
        means = _means(trials(scenario, knobs, repeats, _part(progress, 0.7, 0.3)))
        points = [means[(means["knob"] == value) | (means["method"] == "PC")] for value in THRESHOLDS]
        return _along(axis, THRESHOLDS, points)
    if axis == "noise" and scenario.model == "guttman":
        scenario = scenario.replace(model="perturbed")
    values = [value for value in GRIDS[axis] if scenario.model != "guttman" or value > scenario.genes]
    tables = _compare_all([scenario.replace(**{axis: value}) for value in values], repeats, progress)
    return _along(axis, values, [table[table.pop("setting") == "tuned"] for table in tables])


def accuracy(repeats: int = 20, seed: int = 0, progress: Progress = silent) -> pd.DataFrame:
    """Return `compare` for each of the `BENCHMARKS`."""
    scenarios = [scenario.replace(seed=seed) for scenario in BENCHMARKS.values()]
    return _along("scenario", list(BENCHMARKS), _compare_all(scenarios, repeats, progress))


def headline(table: pd.DataFrame) -> pd.DataFrame:
    """Return an `accuracy` table in brief, as "link F1 / arc F1" by scenario and method."""
    table = table[(table["setting"] == "tuned") | (table["method"] == "CChains")]
    brief = table.assign(
        column=table["method"].where(table["setting"] == "tuned", f"CChains at {METHODS['CChains'].usual}"),
        text=table["link_f1"].map("{:.2f}".format) + " / " + table["arc_f1"].map("{:.2f}".format),
    )
    wide = brief.pivot(index="scenario", columns="column", values="text")
    return wide.loc[brief["scenario"].unique(), brief["column"].unique()].rename_axis(columns=None)


def _compare_all(scenarios: list[Scenario], repeats: int, progress: Progress) -> list[pd.DataFrame]:
    size = 1 / len(scenarios)
    return [compare(each, repeats, _part(progress, at * size, size)) for at, each in enumerate(scenarios)]


def _along(name: str, values: Sequence[float | str], tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, keys=values, names=[name]).reset_index(name).reset_index(drop=True)


def _means(scores: pd.DataFrame) -> pd.DataFrame:
    groups = scores.groupby(["method", "knob"], sort=False)
    return groups.mean().join(groups[["link_f1", "arc_f1"]].sem().add_suffix("_se")).reset_index()


def _part(progress: Progress, start: float, size: float) -> Progress:
    return lambda step, done: progress(step, start + size * done)
