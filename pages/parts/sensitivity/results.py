"""The replication and the bootstrap, for the pages that quote them."""

import math

import streamlit as st

from cchains_core.method.network import Network
from cchains_core.sensitivity.null_models.permutation import LabelBaseline
from cchains_core.sensitivity.replication.halves import SPLITS, Replication, replicate
from cchains_core.sensitivity.resampling.stability import Bootstrap
from pages.parts import ask
from pages.parts.background import Outcome, background, finished
from pages.parts.sensitivity.controls import start_button
from pages.parts.widgets import plain

REPLICATES = 100


def replication_run(network: Network) -> Outcome[Replication]:
    """Start or find the replication as the user last set it, and show its progress. Errors are not shown."""
    _, splits, seed = key = _replication_key(network)
    return background(
        "replication",
        key,
        lambda job: replicate(
            network, splits=splits, seed=seed, on_update=job.publish, progress=job.progress
        ),
        label="Testing in other patients",
        button=None if network.rule.confidence else start_button(network, "Test in other patients"),
        brief=True,
        show_error=False,
    )


def show_how_much_returns(network: Network, ranking: str) -> None:
    """Say how much of the top of a ranking, one of the measures of `replicate`, comes back."""
    with st.container():
        run = replication_run(network)
        result: Replication | None = run.result or run.partial
        if run.error:
            st.caption(plain(run.error.without_options))
        elif result and math.isnan(result[ranking][0]):
            st.caption("Half of the patients give no such ranking, so it is not known how much comes back.")
        elif result:
            share, chance = result[ranking]
            st.markdown(
                f":material/repeat: **{share:.0%} of the top {result.top} comes back** in other patients, "
                f"against {chance:.0%} {'of a random list' if ranking == 'genes' else 'in noise'}.",
                help="The ranking is made in each half of the patients, and the two tops are compared. "
                "The Sensitivity page has more.",
            )


def finished_replication(network: Network) -> Replication | None:
    """Return the replication of this network, as the user last set it, if it has been run to its end."""
    return finished("replication", _replication_key(network))


def finished_bootstrap(network: Network) -> Bootstrap | None:
    """Return the same of the bootstrap."""
    replicates, seed = ask.chosen("bootstrap.count", REPLICATES), ask.chosen("bootstrap.seed", 0)
    return finished("bootstrap", (network, replicates, seed))


def finished_permutations(network: Network) -> LabelBaseline | None:
    """Return the same of the permuted labels."""
    return finished("labels", (network,))


def _replication_key(network: Network) -> tuple[Network, int, int]:
    return network, ask.chosen("replication.splits", SPLITS), ask.chosen("replication.seed", 0)
