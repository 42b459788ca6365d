"""Random streams that depend on the seed and the task alone, never on where or when the task runs."""

import numpy as np

from cchains_core.errors import InputError


def generator(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    """Return the independent stream of task `number` of that purpose."""
    if seed < 0:
        raise InputError(f"The seed must be a whole number of 0 or more, not {seed}.")
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(*purpose.encode(), number)))
