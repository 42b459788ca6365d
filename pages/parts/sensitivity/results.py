"""The bootstrap's result, for other pages."""

from cchains_core.method.network import Network
from cchains_core.sensitivity.resampling.stability import Bootstrap
from pages.parts.background import fingerprint
from pages.parts.state import session

SLOT = "bootstrap"


def finished_bootstrap(network: Network) -> Bootstrap | None:
    """Return the bootstrap of this network, if the user has run one to its end."""
    held = session().slots.get(SLOT)
    result: Bootstrap | None = held.ticket.job.result if held else None
    return result if result and fingerprint(result.data.network) == fingerprint(network) else None
