"""The bootstrap's result, for other pages."""

from cchains_core.method.network import Network
from cchains_core.sensitivity.resampling.stability import Bootstrap
from pages.parts import ask
from pages.parts.background import finished

REPLICATES = 100


def finished_bootstrap(network: Network) -> Bootstrap | None:
    """Return the bootstrap of this network, as the user last set it, if it has been run to its end."""
    replicates, seed = ask.chosen("bootstrap.count", REPLICATES), ask.chosen("bootstrap.seed", 0)
    return finished("bootstrap", (network, replicates, seed))
