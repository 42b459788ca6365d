"""The transform and the unit are read from evidence, or asked about."""

import numpy as np
import pandas as pd
import pytest
from layouts import answered, upload

from cchains_core import InputError, Question, Settings, read_cohort

SAMPLES = [f"s{n}" for n in range(10)]
SHEET = pd.DataFrame({"sample": SAMPLES, "group": ["normal"] * 4 + ["tumour"] * 6})
LOGS = {"log2": np.log2, "ln": np.log, "log10": np.log10}


def counts_of(rng, n_genes, depths):
    """Return reads, and gene lengths in kilobases. Some genes are silent, and some change in tumours."""
    levels = rng.lognormal(4, 2, (n_genes, 1)) * (rng.random((n_genes, 1)) > 0.1)
    changes = np.where(rng.random((n_genes, 1)) < 0.1, rng.choice([0.2, 5], (n_genes, 1)), 1)
    means = levels * np.where(SHEET["group"] == "tumour", changes, 1) * rng.lognormal(0, 0.15, (n_genes, 10))
    genes = pd.Index([f"g{n}" for n in range(n_genes)], name="gene")
    return pd.DataFrame(rng.poisson(means * depths), genes, SAMPLES), rng.lognormal(0.7, 0.7, (n_genes, 1))


COUNTS, LENGTHS = counts_of(np.random.default_rng(0), 1500, np.linspace(0.5, 2, 10))
TPM = COUNTS / LENGTHS / (COUNTS / LENGTHS).sum() * 1e6


def files(**tables):
    return [upload(f"{name}.csv", table.to_csv()) for name, table in tables.items()]


def warnings(cohort):
    return " ".join(note.text for note in cohort.notes if note.warning and "Only" not in note.text)


@pytest.mark.parametrize("seed", range(150))
def test_a_cohort_in_any_form_is_read_right_or_asked_about(seed):
    rng = np.random.default_rng(seed)
    depths = rng.permutation(np.geomspace(1, rng.choice([1.6, 3, 10]), 10)) * rng.choice([0.3, 1, 20])
    counts, lengths = counts_of(rng, rng.choice([150, 1200, 3000]), depths)
    rates = counts / lengths
    unit, table = [
        ("counts", counts),
        ("counts", counts * rng.uniform(0.8, 1.2, lengths.shape)),
        ("normalised", counts / counts.sum() * 1e6),
        ("normalised", counts / depths),
        ("normalised", rates / rates.sum() * 1e6),
        ("normalised", rates / depths / 30),
    ][rng.integers(6)]
    if rng.random() < 0.3:
        table = table[table.min(axis=1) > rng.choice([0, 1, 10])]
    truth, written = {"scale": rng.choice(["linear", *LOGS]).item(), "unit": unit}, table
    if truth["scale"] != "linear":
        truth["log_offset"] = rng.choice([1, 1, 0.5, 0.1, 0.001, 2]).item()
        written = LOGS[truth["scale"]](table + truth["log_offset"])
    written = written.round(rng.choice([2, 3, 4, 12]))

    cohort, _ = answered(truth, written, SHEET)
    right = read_cohort(written, SHEET, **truth)
    assert bool(cohort.depths) == (unit == "counts")
    np.testing.assert_allclose(cohort.values, right.values, atol=0.0011 if cohort.scale in LOGS else 0)
    if unit == "normalised":
        np.testing.assert_allclose(right.values, table, rtol=0.02, atol=0.03)


@pytest.mark.parametrize("scale", LOGS)
@pytest.mark.parametrize(
    ("table", "words"),
    [(COUNTS, "(x + 1) of raw counts"), (TPM, "(x + 1)"), ((COUNTS / COUNTS.sum() * 1e5)[::2], "(x + 1)")],
    ids=["whole reads", "equal totals", "steps of one read"],
)
def test_evidence_settles_the_base(scale, table, words):
    assert read_cohort(LOGS[scale](table + 1).round(5), SHEET).written_as == scale + words


def test_a_stated_base_that_the_values_contradict_gets_a_warning():
    assert "look like ln" in warnings(read_cohort(np.log1p(TPM), SHEET, scale="log2"))


def test_uneven_depths_are_never_left_in_silence():
    with pytest.raises(Question, match=r"'s9' as in 's0'.*--unit counts"):
        read_cohort(COUNTS * 1.01, SHEET)
    for stated in ({"scale": "linear"}, {"unit": "normalised"}):
        cohort = read_cohort(COUNTS * 1.01, SHEET, **stated)
        assert "unequal size" in warnings(cohort) and not cohort.depths


def test_rounded_tpm_is_not_taken_for_counts():
    with pytest.raises(Question) as raised:
        read_cohort(TPM.round(), SHEET)
    assert raised.value.suggestion == "normalised"


def test_each_file_has_its_own_transform():
    parts = files(a=np.log2(TPM.iloc[:, :4] + 0.001), b=np.log1p(TPM.iloc[:, 4:7]), c=TPM.iloc[:, 7:])
    for stated in ({}, {"scale": "ln"}):
        cohort = read_cohort(parts[1:] if stated else parts, SHEET, **stated)
        np.testing.assert_allclose(cohort.values, TPM[list(cohort.samples)], atol=1e-9)
    assert cohort.written_as == "ln(x + 1) in b.csv; linear in c.csv"


def test_files_in_different_units_are_never_joined_in_silence():
    normals = TPM.iloc[:, :4]
    with pytest.raises(InputError, match=r"b\.csv holds raw counts and a\.csv does not"):
        read_cohort(files(a=normals, b=COUNTS.iloc[:, 4:]), SHEET)
    fpkm = files(a=normals, b=TPM.iloc[:, 4:] / 3)
    with pytest.raises(Question, match="may be in different units"):
        read_cohort(fpkm, SHEET)
    assert "different units" in warnings(read_cohort(fpkm, SHEET, scale="linear"))
    corrected = read_cohort(fpkm, SHEET, unit="counts").values
    np.testing.assert_allclose(corrected, read_cohort(TPM, SHEET, unit="counts").values)


@pytest.mark.parametrize("stated", [{"scale": "linear"}, {"scale": "log2", "unit": "counts"}])
def test_files_whose_logs_differ_are_refused_whatever_is_stated(stated):
    first = TPM.iloc[:, :4] if stated["scale"] == "linear" else np.log2(TPM.iloc[:, :4] + 1)
    with pytest.raises(InputError, match="different scales"):
        read_cohort(files(a=first, b=np.log1p(TPM.iloc[:, 4:])), SHEET, **stated)


def test_logs_beside_linear_values_in_one_file():
    with pytest.raises(Question, match="different scales"):
        read_cohort(pd.concat([np.log2(TPM.iloc[:, :4] + 1), TPM.iloc[:, 4:]], axis=1), SHEET)


def test_a_column_that_is_not_in_use_has_no_say():
    logs = np.log2(TPM + 1)
    cohort = read_cohort(logs.assign(size=LENGTHS * 1000), SHEET)
    np.testing.assert_allclose(cohort.values, TPM)
    assert cohort.dropped == ("size",)
    ungrouped, asked = answered({"drop": "size"}, logs.assign(size=LENGTHS * 1000))
    assert asked == ["drop"] and np.array_equal(ungrouped.values, cohort.values)


@pytest.mark.parametrize("failed", [0, np.nan, [np.nan, 5] * 750])
def test_an_excluded_sample_has_no_say(failed):
    settings = Settings(excluded=["s9"])
    cohort = read_cohort(COUNTS.assign(s9=failed), SHEET, settings=settings)
    np.testing.assert_array_equal(cohort.values[:, :9], read_cohort(COUNTS.iloc[:, :9], SHEET).values)
    assert cohort.usable(settings.excluded).tolist() == list(range(9))
