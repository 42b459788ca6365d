"""PC and FCI beside causal-learn and andrey-core, and whole intervention studies."""

from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.harness import SCRATCH, Figure, Skipped, command, seconds
from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.sampling import Simulation, sample
from cchains_core.constraint.search import Algorithm, observe
from cchains_core.constraint.study import intervene
from cchains_core.formats.causal.causal_models import example_model
from cchains_core.formats.exports.tables import write_table
from tests.browser_driver import Tab, chromium, serve
from tests.constraint.lab_tables import lab_table, random_slopes

ALPHA = 0.05
LEAD = {"causal-learn": 10, "andrey-core": 2}
Search = Callable[[NDArray[np.int64], Algorithm], Any]
"""Takes state numbers, samples in rows, and returns a matrix that is not 0 where there is an edge."""


def measure() -> Iterator[Figure]:
    alarm = example_model("ALARM")
    masked = alarm.hide(["INTUBATION", "KINKEDTUBE"])
    yield Figure("ALARM, oracle, sound", "python", seconds(lambda: intervene(Oracle(alarm))), target=1)
    yield Figure(
        "ALARM, oracle, literal", "python", seconds(lambda: intervene(Oracle(alarm), "literal")), target=1
    )
    clamped = seconds(lambda: intervene(Oracle(masked), clamp=True))
    yield Figure("ALARM with two nodes hidden, oracle, clamping", "python", clamped, target=1)
    simulated = seconds(lambda: intervene(Simulation(alarm, 10_000)))
    yield Figure("ALARM, 10,000 simulated rows for each experiment", "python", simulated)
    large = sample(alarm, 200_000)
    yield Figure("FCI, 200,000 ALARM rows", "python", seconds(lambda: observe(large)))
    wide = _linear_table(200, 2_000)
    yield Figure("PC, Fisher's z, 200 variables, 2,000 rows", "python", seconds(lambda: observe(wide, "pc")))

    lab = lab_table(
        random_slopes(0, 40),
        {f"X{node}": -3 for node in range(20)},
        0,
        controls=500,
        treated=100,
        noise={f"X{node}": 1 for node in range(40)},
    )
    yield Figure("a table of 40 variables and 20 knockdowns", "python", seconds(lambda: intervene(lab)))

    yield Figure("ALARM, oracle, sound", "command", command("intervene", "alarm")[0], target=1)
    SCRATCH.mkdir(exist_ok=True)
    write_table(sample(alarm, 10_000), SCRATCH / "alarm.tsv")
    yield Figure("a table of 10,000 ALARM rows", "command", command("intervene", SCRATCH / "alarm.tsv")[0])
    yield from _beside_peers(alarm)
    yield from _page()


def _page() -> Iterator[Figure]:
    with serve() as server, chromium() as browser:
        tab = Tab(browser, server.url, "hidden_causes").settle()

        def step_back() -> None:
            tab.main.get_by_role("slider", name="Experiments done").press("ArrowLeft")
            tab.main.get_by_text(f"After {next(steps)} experiment").wait_for()

        def open_genes() -> None:
            tab.main.get_by_role("tab", name="Your genes").click()
            tab.main.get_by_text("Edges that remain").wait_for()

        steps = iter((3, 2, 1))
        yield Figure("one step through the experiments on Asia", "page", seconds(step_back))
        yield Figure("PC and FCI on the example's subgraph", "page", seconds(open_genes, 1))


def _beside_peers(model: CausalModel) -> Iterator[Figure]:
    """Give all the same 10,000 rows, G-squared and level, and time each after a first, untimed run."""
    rows = sample(model, 10_000, seed=7)
    codes = np.column_stack([rows[name].cat.codes for name in model.observed]).astype(np.int64)
    truth = np.array([[x in model.parents[y] for x in model.observed] for y in model.observed])
    algorithms: tuple[Algorithm, ...] = ("pc", "fci")
    for algorithm in algorithms:
        times, errors = {}, {}
        for name, search in {"CChains": _ours, **_peers()}.items():
            found = np.asarray(search(codes, algorithm)) != 0
            errors[name] = int(((found | found.T) != (truth | truth.T)).sum()) // 2
            times[name] = seconds(partial(search, codes, algorithm))
        what = f"{algorithm.upper()}, 10,000 ALARM rows"
        for name, spent in times.items():
            yield Figure(f"{what}: {name}", "python", spent)
        for name, lead in LEAD.items():
            yield Figure(f"{what}: lead over {name}", "python", times[name] / times["CChains"], "x", lead)
        for name, wrong in errors.items():
            target = min(errors[peer] for peer in LEAD) if name == "CChains" else None
            yield Figure(f"{what}: skeleton errors, {name}", "python", wrong, "pairs", target)


def _ours(codes: NDArray[np.int64], algorithm: Algorithm) -> list[list[int]]:
    table = pd.DataFrame(codes).rename(columns="{:02}".format)
    graph = observe(Samples(table, alpha=ALPHA), algorithm)
    return [[neighbours >> y & 1 for y in graph.variables] for neighbours in graph.adjacent]


def _peers() -> dict[str, Search]:
    try:
        import andrey
        from causallearn.search.ConstraintBased.FCI import fci
        from causallearn.search.ConstraintBased.PC import pc
    except ImportError as error:
        raise Skipped("the comparison needs the peers: pip install '.[bench]'") from error

    def causal_learn(codes: NDArray[np.int64], algorithm: Algorithm) -> Any:
        with redirect_stdout(None):  # its FCI prints as it goes
            if algorithm == "pc":
                return pc(codes, ALPHA, "gsq", show_progress=False).G.graph
            return fci(codes, "gsq", ALPHA, show_progress=False)[0].graph

    def andrey_core(codes: NDArray[np.int64], algorithm: Algorithm) -> Any:
        return getattr(andrey, algorithm)(codes, alpha=ALPHA, indep_test="gsq").structure.to_numpy()

    return {"causal-learn": causal_learn, "andrey-core": andrey_core}


def _linear_table(variables: int, rows: int) -> pd.DataFrame:
    """Simulate a sparse linear network, with one parent for each variable on average."""
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, variables))
    for child in range(1, variables):
        for parent in random.integers(child, size=random.integers(3)):
            values[:, child] += random.uniform(0.3, 0.8) * values[:, parent]
    return pd.DataFrame(values)
