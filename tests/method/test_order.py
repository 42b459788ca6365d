from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import binomtest

import cchains_core as cc
from cchains_core.method.order import most_errors, order_tests


def test_the_order_column_is_mcnemars_exact_test(cohort):
    arcs = cc.discover(cohort).arcs
    assert 0 < arcs["order_sure"].sum() < len(arcs)
    for arc in arcs.iloc[::5].itertuples():
        errors, others = arc.cause_altered - arc.both_altered, arc.effect_altered - arc.both_altered
        assert arc.order_p == pytest.approx(binomtest(errors, errors + others).pvalue)
        assert arc.order_sure == (arc.order_p < 0.05)


def test_the_limit_on_errors_is_the_same_test():
    errors, others = np.array([(k, m - k) for m in range(130) for k in range(m + 1)]).T
    sure = order_tests(129, errors, others, 0 * errors)[1]
    assert sure.tolist() == (errors <= most_errors(129)[errors + others]).tolist()


def test_the_thesis_keeps_its_columns(network):
    assert " ".join(network.arcs) == "cause effect directed H cause_altered effect_altered both_altered"


def test_chains_use_only_links_of_sure_order_unless_asked(cohort, network):
    def unsure_links(chains):
        links = [link for path in chains.paths for link in pairwise(path)]
        return (~chains.network.describe(*np.transpose(links), full=True)["order_sure"]).sum()

    replicable, question = cc.discover(cohort), {"min_genes": 1, "min_carriers": 3}
    assert not unsure_links(cc.find_chains(replicable, **question))
    assert unsure_links(cc.find_chains(replicable, sure_order=False, **question))
    assert unsure_links(cc.find_chains(network, **question))
    assert not unsure_links(cc.find_chains(network, sure_order=True, **question))


def test_the_five_planted_cascades_are_the_chains_and_noise_has_none():
    cohort = cc.load_example("simulated")
    chains = cc.find_chains(cc.discover(cohort)).to_frame()["labels"]
    found = sorted([label.split()[0] for label in chain.split(" > ")] for chain in chains)
    lengths = {"A": 5, "B": 5, "C": 4, "D": 4, "E": 3}
    assert found == [[*(f"sim{name}{k + 1}" for k in range(n)), "Cancer"] for name, n in lengths.items()]

    random, values = np.random.default_rng(0), cohort.values.copy()
    for group in map(cohort.in_group, ("normal", "tumour")):
        values[:, group] = random.permuted(values[:, group], axis=1)
    assert not cc.find_chains(cc.discover(cc.Cohort.from_array(values, groups=cohort.groups)))
