"""Random streams that depend on the seed and the task alone, never on where or when the task runs."""

import numpy as np

from cchains_core.errors import InputError


def check_seed(seed: int) -> None:
    """Refuse a seed that starts no stream."""
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")


def generator(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    """Return the independent stream of task `number` of that purpose."""
    check_seed(seed)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(*purpose.encode(), number)))
