"""Simulated samples from a known network, with and without interventions."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.constraint.model import CausalModel, require_model, require_variables
from cchains_core.constraint.samples import Arm, Coding, Samples
from cchains_core.constraint.source import ALPHA
from cchains_core.errors import InputError
from cchains_core.seeds import check_seed

PUSH = 0.8
"""The share of an experiment's rows in which a soft intervention takes hold."""
MAX_CELLS = 50_000_000


def with_binary_tables(model: CausalModel) -> CausalModel:
    """Give a structure 0/1 nodes, whose chance of 1 rises evenly from 0.1 to 0.9 as their causes turn on."""
    tables = {}
    for node, causes in model.parents.items():
        share = np.indices((2,) * len(causes)).mean(axis=0) if causes else np.array(0.4)
        tables[node] = np.stack([0.9 - 0.8 * share, 0.1 + 0.8 * share], axis=-1)
    return replace(model, states=dict.fromkeys(model.parents, ("0", "1")), tables=tables)


def sample(
    model: CausalModel,
    rows: int,
    *,
    intervene: Collection[str] = (),
    clamp: Collection[str] = (),
    seed: int = 0,
) -> pd.DataFrame:
    """Return simulated rows of the observed nodes' states.

    Parameters
    ----------
    intervene
        Nodes under a soft intervention. Each is pushed into its rarest state in four rows of five, and
        follows its parents in the rest.
    clamp
        Nodes cut from their parents, and set to a state drawn evenly in each row.
    """
    require_variables([*intervene, *clamp], require_model(model).observed, "intervene on")
    codes = _draw(model, rows, intervene, clamp, seed)
    return pd.DataFrame(
        {
            node: pd.Categorical.from_codes(codes[node], pd.Index(model.states[node]))
            for node in model.observed
        }
    )


def sample_experiments(
    model: CausalModel, rows: int, targets: Sequence[str], *, seed: int = 0
) -> pd.DataFrame:
    """Simulate a laboratory's table from a known network: observations, then an experiment on each target.

    An experiment puts its target in its rarest state in four rows of five.

    Returns
    -------
    DataFrame
        `rows` rows for each condition, with the target in the column ``intervention``.

    Examples
    --------
    >>> model = with_binary_tables(CausalModel.from_edges("A->B"))
    >>> sample_experiments(model, 100, ["A"]).intervention.value_counts().to_dict()
    {'': 100, 'A': 100}
    """
    arms = [sample(model, rows, seed=seed).assign(intervention="")]
    arms += [sample(model, rows, intervene=[name], seed=seed).assign(intervention=name) for name in targets]
    return pd.concat(arms, ignore_index=True)


class Simulation(Samples):
    """A simulated laboratory: `rows` observations of `model`, and as many again for each experiment."""

    model: CausalModel
    _remedy = "simulate more rows, or hide it"
    _comparisons_kept = 2

    def __init__(self, model: CausalModel, rows: int, *, alpha: float = ALPHA, seed: int = 0) -> None:
        codes = _draw(model, rows, (), (), seed)
        table = pd.DataFrame({node: codes[node] for node in model.observed})
        super().__init__(table, statistic="g-squared", alpha=alpha)
        self.model, self._seed = model, seed
        self.coding = self.arm_coding = Coding("g-squared", dict(model.states))
        # A state that no observation has keeps its number, since an experiment may bring it about.
        self.observations = [table.to_numpy(np.uint8).T]
        self.intervenable = (1 << len(self.names)) - 1
        self.precedence = model.precedence
        self.notes = (f"The data is simulated: {rows:,} rows for observation and for each experiment.",)

    def clampable(self, x: int, y: int, wanted: int) -> int:
        return wanted

    def arms(self, pushed: int, clamped: int = 0) -> list[Arm]:
        if not pushed | clamped:
            return [Arm("", self.observations[0])]
        drawn = _draw(self.model, self.rows, self.named(pushed), self.named(clamped), self._seed)
        return [Arm("", np.array([drawn[node] for node in self.names], dtype=np.uint8))]


def _draw(
    model: CausalModel, rows: int, pushed: Collection[str], clamped: Collection[str], seed: int
) -> dict[str, NDArray[np.int16]]:
    """Return each node's state numbers. Every experiment has a random stream of its own."""
    require_model(model).require_tables()
    if not 1 <= rows <= (most := MAX_CELLS // len(model.parents)):
        raise InputError(f"This network can be sampled for 1 to {most:,} rows, not {rows:,}.")
    check_seed(seed)
    random = np.random.default_rng(
        [seed, *((node in pushed) + 2 * (node in clamped) for node in model.order)]
    )
    codes: dict[str, NDArray[np.int16]] = {}
    for node in model.order:
        table = model.tables[node]
        states = table.shape[-1]
        bounds = table.reshape(-1, states).cumsum(axis=1)
        context = np.zeros(rows, np.intp)
        for parent, size in zip(model.parents[node], table.shape, strict=False):
            context = context * size + codes[parent]
        chance = random.random(rows)
        codes[node] = np.zeros(rows, np.int16)
        for bound in bounds.T[:-1] / bounds.T[-1]:
            codes[node] += chance >= bound[context]
        if node in clamped:
            codes[node] = random.integers(states, size=rows, dtype=np.int16)
        elif node in pushed:
            rarest = np.bincount(codes[node], minlength=states).argmin()
            codes[node][random.random(rows) < PUSH] = rarest
    return codes
