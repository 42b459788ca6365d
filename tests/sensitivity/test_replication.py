from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from cchains_core import (
    Cohort,
    InputError,
    Settings,
    discover,
    discretize,
    gene_table,
    ranking_table,
    replicate,
)
from cchains_core.seeds import generator
from cchains_core.sensitivity.null_models.noise import noise
from cchains_core.sensitivity.replication import halves as halving
from cchains_core.sensitivity.replication.other_samples import OtherSamples
from cchains_core.sensitivity.resampling.patients import halves, strata
from cchains_core.settings import DEFAULTS, PRESETS


def altered_by_hand(cohort, columns, network):
    """Return each vertex's row among the columns, against their own normals."""
    values, tumour = cohort.to_frame().iloc[:, columns], cohort.in_group("tumour")[columns]
    logs = np.log2(values + 0.1)
    change = logs.sub(logs.loc[:, ~tumour].mean(axis=1), axis=0)
    rows = pd.concat(
        [abs(change) > 1, (change > 1).rename("{}:up".format), (change < -1).rename("{}:down".format)]
    )
    rows.loc["Cancer"] = tumour
    found = {}
    for vertex in network.vertices.itertuples():
        members = vertex.members.split(";") if network.settings.modules else [vertex.vertex]
        found[vertex.vertex] = (rows.loc[members].mean() >= 0.5).to_numpy()
    return found, tumour


def holds_by_hand(cause, effect):
    n, a, b, errors = len(cause), int(cause.sum()), int(effect.sum()), int((cause & ~effect).sum())
    return 0 < a <= b < n and 1 - Fraction(errors * n, a * (n - b)) > Fraction(1, 2)


@pytest.mark.parametrize(
    ("data", "preset"), [("cohort", "thesis"), ("modular", "replicable"), ("modular", "modules")]
)
def test_every_figure_follows_the_definition(request, data, preset):
    cohort, settings = request.getfixturevalue(data), Settings(preset=preset)
    result = replicate(cohort, settings, splits=1, seed=4, top=5)
    first, second = halves(strata(cohort, settings), 4, 0)
    dealt = noise(cohort, np.arange(len(cohort.samples)), generator(4, "noise"))
    for side, source in enumerate((cohort, dealt)):
        network = discover(discretize(source, settings, columns=first))
        rows, tumour = altered_by_hand(source, second, network)
        arcs = list(zip(network.arcs["cause"], network.arcs["effect"], strict=True))
        between = [holds_by_hand(rows[i][tumour], rows[j][tumour]) for i, j in arcs if "Cancer" not in (i, j)]
        parents = [holds_by_hand(rows[i], rows[j]) for i, j in arcs if j == "Cancer"]
        assert side or (between and parents)
        for measure, held in (("arcs", between), ("cancer_parents", parents)):
            assert result[f"{measure}_found"][side] == len(held)
            assert result[measure][side] == pytest.approx(np.mean(held or 0))
    if preset != "modules":
        networks = [discover(discretize(cohort, settings, columns=half)) for half in (first, second)]
        genes = [set(gene_table(network)["gene"].head(5)) for network in networks]
        assert result["genes"][0] == len(genes[0] & genes[1]) / 5
        ours, theirs = (ranking_table(network).head(5) for network in networks)
        shared = ours["vertex"].map(networks[1].vertex_set.of_id).isin(theirs.index)
        assert result["driver"][0] == shared.mean()


def test_halves_keep_patients_whole_and_share_the_normals_evenly(cohort):
    kinds = strata(cohort, DEFAULTS)
    first, second = halves(kinds, 0, 0)
    assert sorted([*first, *second]) == list(range(60)) and len(first) == len(second)
    assert (first < 12).sum() == 6
    assert {cohort.patients[c] for c in first}.isdisjoint(cohort.patients[c] for c in second)
    assert first.tolist() != halves(kinds, 0, 1)[0].tolist()


def test_noise_keeps_each_genes_values_within_each_group_and_nothing_else(cohort):
    dealt = noise(cohort, np.arange(60), generator(0, "noise"))
    for group in (slice(12), slice(12, 60)):
        assert (np.sort(dealt.values[:, group]) == np.sort(cohort.values[:, group])).all()
    spread = [abs(np.corrcoef(each.values[:, 12:])).mean() for each in (cohort, dealt)]
    assert spread[1] < 0.15 < 0.25 < spread[0]


def test_noise_is_numpys_shuffle_of_each_gene_whichever_genes_are_kept(cohort):
    columns, random = np.argsort(cohort.samples), generator(0, "noise")
    wanted = cohort.to_frame().sort_index()
    for group in (columns[columns < 12], columns[columns >= 12]):
        wanted.iloc[:, group] = random.permuted(wanted.iloc[:, group].to_numpy(), axis=1)
    some = cohort.select(genes=cohort.genes[::3])
    dealt = noise(some, np.arange(60), generator(0, "noise"), cohort.genes)
    pd.testing.assert_frame_equal(dealt.to_frame(), wanted.loc[list(some.genes)])


def test_leaving_out_silent_genes_changes_no_figure(cohort, monkeypatch):
    settings = Settings(preset="thesis", min_expression=np.quantile(cohort.values, 0.85))
    quick = replicate(cohort, settings, splits=1).table
    kept = halving._without_silent_genes(cohort, settings, halves(strata(cohort, settings), 0, 0))
    assert 5 < len(kept.genes) < len(cohort.genes)
    monkeypatch.setattr(halving, "_without_silent_genes", lambda cohort, *_: cohort)
    pd.testing.assert_frame_equal(quick, replicate(cohort, settings, splits=1).table)


def test_planted_modules_and_their_chain_come_back_and_noise_gives_none(modular):
    result = replicate(modular, Settings(preset="modules"))
    assert result["arcs"] == result["modules"] == result["chains"] == (1, 0)
    assert result["modules_found"] == (3, 0) and result["arcs_found"] == (2, 0)
    assert (
        result.sentence.startswith("100% of the arcs between modules")
        and "noise gives none" in result.sentence
    )


def test_exclusions_are_scored_in_the_other_half():
    kind = np.random.default_rng(0).integers(3, size=400)
    cohort = Cohort.from_array([kind == 0, kind == 1], binary=True)
    result = replicate(cohort, Settings(preset="replicable"))
    assert result["exclusions"] == result["exclusions_found"] == (1, 0)
    alike = Cohort.from_array([kind == 0, kind < 2], binary=True)
    assert not OtherSamples.of(discover(cohort), alike, np.arange(400)).excluding([0], [1]).any()


def test_the_seed_alone_decides_the_result(cohort):
    by_sample = {name: getattr(cohort, name)[::-1] for name in ("samples", "groups", "patients")}
    backwards = replace(
        cohort, values=cohort.values[::-1, ::-1].copy(), genes=cohort.genes[::-1], **by_sample
    )
    seen, settings = [], Settings(preset="thesis")
    first = replicate(discover(cohort, settings), splits=2, threads=1, on_update=seen.append)
    pd.testing.assert_frame_equal(first.table, replicate(backwards, settings, splits=2, threads=3).table)
    assert not first.table.equals(replicate(cohort, settings, splits=2, seed=1).table)
    assert [part.splits for part in seen] == [1, 2]
    assert replicate(cohort, settings, splits=2, arcs_only=True)["arcs"] == first["arcs"]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("groups", [None, ["normal"] * 60 + ["tumour"] * 480])
def test_a_0_1_matrix_replicates_under_every_preset(modular, preset, groups):
    binary = Cohort.from_array(modular.values > 64, groups=groups, binary=True)
    result = replicate(binary, Settings(preset=preset), splits=1)
    (held, held_in_noise), (found, in_noise) = result["arcs"], result["arcs_found"]
    # Within a planted module, which gene is the rarer is a toss of a coin.
    assert held > 0.4 and held_in_noise * in_noise < 0.1 * held * found
    assert result.table.columns.tolist() == ["measure", "value", "chance"]


def test_a_cohort_whose_halves_give_no_arc_says_so(cohort):
    result = replicate(cohort.select(samples=[*cohort.samples[:2], *cohort.samples[-4:]]))
    assert np.isnan(result["arcs"][0]) and "give no arc" in result.sentence


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (slice(11, None), {}, "2 patients with a normal sample, and this cohort has 1"),
        (slice(15), {}, "4 patients with a tumour sample, and this cohort has 3"),
        (slice(None), {"splits": 0}, "splits"),
        (slice(None), {"top": 0}, "top gene"),
        (slice(None), {"seed": -1}, "seed"),
    ],
)
def test_what_cannot_be_halved_is_refused_with_the_reason(cohort, samples, options, message):
    with pytest.raises(InputError, match=message):
        replicate(cohort.select(samples=cohort.samples[samples]), **options)
