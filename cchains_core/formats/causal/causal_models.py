"""Known causal networks: a BIF or Netica file, or one of the examples."""

import re

from cchains_core.constraint.model import CausalModel
from cchains_core.errors import InputError
from cchains_core.folders import SAMPLE_DATA
from cchains_core.formats.causal.bif import bif_model
from cchains_core.formats.causal.blocks import parse_blocks
from cchains_core.formats.causal.netica import netica_model
from cchains_core.formats.grids.sources import File, open_one

MODEL_SUFFIXES = (".bif", ".dne", ".dnet", ".net", ".neta", ".xdsl", ".xmlbif", ".bifxml", ".dsc")
"""These are networks and not tables, though only BIF and Netica text can be read."""
EXAMPLE_MODELS = {
    "Cancer": "Korb and Nicholson, Bayesian Artificial Intelligence",
    "Asia": "Lauritzen and Spiegelhalter 1988",
    "ALARM": "Beinlich, Suermondt, Chavez and Cooper 1989",
}
"""Each example's name and credit."""
MAX_BYTES = 20_000_000
_OPENING = re.compile(r"\b(bnet|network|variable)\s+[^\s{]+\s*\{")
_OTHER_FORMATS = re.compile(r"^ *(net\s*\{|<(smile|BIF)\b|belief network\b)", re.MULTILINE)


def is_model(file: File) -> bool:
    """Return whether a file is a network rather than a table, by its name or its first lines."""
    with open_one(file) as source:
        named = source.name.lower().removesuffix(".gz").endswith(MODEL_SUFFIXES)
        return named or any(
            pattern.search(source.first_text(10_000)) for pattern in (_OPENING, _OTHER_FORMATS)
        )


def read_model(file: File) -> CausalModel:
    """Read a known network, on which the search for hidden causes can be tried and checked.

    Parameters
    ----------
    file
        A discrete Bayesian network as BIF or Netica ``.dne`` text, which may be compressed.

    Returns
    -------
    CausalModel
        Its ``hide`` method makes nodes unmeasurable, and ``projection`` gives the true edges among the rest.

    Examples
    --------
    >>> read_model(SAMPLE_DATA / "networks" / "asia.bif").hide(["smoke"])
    <CausalModel: 8 nodes (1 hidden), 8 arcs>
    """
    with open_one(file) as source:
        if len(source.start(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(f"{source.name} holds over {MAX_BYTES // 10**6} MB, the limit for a network.")
        text = source.first_text(MAX_BYTES)
    try:
        statements = [] if _OTHER_FORMATS.search(text[:10_000]) else parse_blocks(text)
        for statement in statements:
            if statement.keyword == "bnet":
                return netica_model(statement)
        if not any(statement.keyword == "variable" for statement in statements):
            raise InputError(
                "There is no 'variable' or 'bnet' block. Only BIF and Netica .dne text can be read, not "
                "Hugin, GeNIe or XML files; save the network in one of those two formats."
            )
        return bif_model(statements)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error


def example_model(name: str) -> CausalModel:
    """Return the example network ``Cancer``, ``Asia`` or ``ALARM``.

    >>> example_model("Asia")
    <CausalModel: 8 nodes (0 hidden), 8 arcs>
    """
    if name.lower() not in map(str.lower, EXAMPLE_MODELS):
        raise InputError(f"The example networks are {', '.join(EXAMPLE_MODELS)}; there is no {name!r}.")
    return read_model(SAMPLE_DATA / "networks" / f"{name.lower()}.bif")
