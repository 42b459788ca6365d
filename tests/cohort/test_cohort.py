"""Making, cutting and regrouping a cohort."""

import numpy as np
import pandas as pd
import pytest

from cchains_core import Cohort, InputError, read_cohort

TABLE = pd.DataFrame([[1, 2, 3], [4, 5, 6.5]], pd.Index(["ENSG01.2", "ENSG02.1"], name="gene"), list("abc"))
COUNTS = pd.DataFrame(
    np.random.default_rng(0).poisson(np.outer(np.arange(1, 41), [10, 20, 15, 40, 1])),
    pd.Index([f"g{n}" for n in range(40)], name="gene"),
    ["N1", "N2", "T1", "T2", "T3"],
)
SHEET = pd.DataFrame({"sample": COUNTS.columns, "group": ["normal"] * 2 + ["tumour"] * 3})


def texts(cohort):
    return {note.text: note.items for note in cohort.notes}


def test_a_frame_keeps_its_names_and_comes_back():
    cohort = Cohort.from_array(
        TABLE,
        symbols={"ENSG02.1": "ERG"},
        groups=pd.Series({"c": "Tumor", "a": "normal", "b": None}),
        patients=["P", "", "P"],
    )
    pd.testing.assert_frame_equal(cohort.to_frame(), TABLE, check_dtype=False)
    assert (cohort.symbols, cohort.numbered) == (("", "ERG"), False)
    assert cohort.sample_table().to_dict("list") == {
        "group": ["normal", "", "tumour"],
        "patient": list("PbP"),
    }
    frame = cohort.to_frame()
    frame.iloc[0, 0] = 99
    assert cohort.values[0, 0] == 1


@pytest.mark.parametrize(
    "wrong", [{"groups": ["normal"]}, {"groups": list("xyz")}, {"patients": {"z": "P"}}, {"symbols": "AB"}]
)
def test_labels_that_do_not_fit_are_refused(wrong):
    with pytest.raises(InputError):
        Cohort.from_array(TABLE, **wrong)


def test_a_frame_with_text_is_refused():
    with pytest.raises(InputError, match="numbers alone"):
        Cohort.from_array(TABLE.reset_index())


def test_cutting_by_names_symbols_and_masks():
    cohort = Cohort.from_array(TABLE, symbols=["PTEN", "ERG"], groups=["normal", "tumour", "tumour"])
    assert cohort.select(genes="erg", samples=["c", "a"]).to_frame().to_dict("split") == {
        "index": ["ENSG02.1"],
        "columns": ["a", "c"],
        "data": [[4, 6.5]],
    }
    cut = cohort.select(genes=["ENSG01"], samples=cohort.in_group("tumour"))
    assert (cut.symbols, cut.samples, cut.groups) == (("PTEN",), ("b", "c"), ("tumour",) * 2)
    for wrong in ({"genes": ["MYC"]}, {"samples": [0]}, {"samples": [True]}, {"genes": []}):
        with pytest.raises(InputError):
            cohort.select(**wrong)


def test_counts_are_normalised_on_the_samples_in_use():
    whole, without = (read_cohort(table, SHEET, scale="counts") for table in (COUNTS, COUNTS.iloc[:, :4]))
    assert not np.allclose(whole.values[:, :4], without.values)
    for cohort in (
        whole.excluding(["T3"]),
        whole.with_groups({"T3": ""}),
        whole.select(samples=without.samples),
    ):
        np.testing.assert_allclose(cohort.values[:, :4], without.values, rtol=1e-12)
    np.testing.assert_allclose(whole.excluding(["T3"]).excluding().values, whole.values, rtol=1e-12)
    assert whole.excluding() is whole and whole.excluding(["T3"]) is whole.excluding(["T3"])
    assert np.array_equal(whole.select(genes=["g0"]).excluding(["T3"]).values, whole.values[:1])


def test_notes_follow_the_groups():
    cohort = read_cohort(COUNTS, SHEET[1:], scale="counts")
    assert texts(cohort)["Left out 1 sample in neither group."] == ("N1",)
    moved = cohort.with_groups({"N1": "normal"})
    assert texts(moved).keys() - texts(cohort).keys() == {
        "Set by hand: the group of 1 sample.",
        "Only 2 normal samples: below 10, the reference is noisy.",
    }
    assert not any("neither" in text or "Only 1" in text for text in texts(moved))
    assert any("Only 1 normal" in text for text in texts(moved.excluding(["N2"])))
    assert moved.with_groups({"N1": ""}).notes == cohort.notes


def test_repeats_of_a_tumour_count_once_and_a_metastasis_is_another_tumour():
    samples = [f"TCGA-AB-0001-{code}" for code in ("01B", "11A", "01A", "06A")]
    cohort = read_cohort(COUNTS.iloc[:, :4].set_axis(samples, axis=1), scale="counts")
    assert cohort.usable().tolist() == [0, 1, 2, 3]
    assert cohort.usable(repeats=False).tolist() == [1, 2, 3]
    assert cohort.usable([samples[2]], repeats=False).tolist() == [0, 1, 3]
    assert texts(cohort)["Pooled: 1 metastatic sample with the other tumours."] == (samples[3],)
    assert not any("Pooled" in text for text in texts(cohort.excluding(samples[3:])))
