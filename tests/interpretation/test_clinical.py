import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cchains_core import Cohort, InputError, associations, discover, read_cohort, survival

CBIOPORTAL = """#Patient Identifier\tAge\tStage\tStatus\tMonths\tNote
#Identifier\tAge\tStage\tStatus\tMonths\tNote
#STRING\tNUMBER\tSTRING\tSTRING\tNUMBER\tSTRING
PATIENT_ID\tage\tstage\tstatus\tmonths\tnote
P1\t61\tT2\t1:DECEASED\t1.5\tw
P2\t[Not Available]\tT3\t0:LIVING\t20\tx
P3\t47\tt2\t0:LIVING\t[Discrepancy]\ty
P4\t55\tTX\t\t7\tz
"""
GDC = """case_id\tcase_submitter_id\tage\tstage\tstatus\tmonths\ttreatment
u1\tP1\t61\tT2\tDead\t1.5\tA
u1\tP1\t61\tT2\tDead\t1.5\tB
u2\tP2\t'--\tT3\tAlive\t20\tA
u3\tP3\t47\tT2\tAlive\t'--\tA
u4\tP4\t55\tNot Reported\tUnknown\t7\tA
"""
BIOTAB = """bcr_patient_uuid\tbcr_patient_barcode\tage\tstage\tstatus\tmonths
bcr_patient_uuid\tbcr_patient_barcode\tage_at\tajcc\tvital\tlast
CDE_ID:\tCDE_ID:2003301\tCDE_ID:1\tCDE_ID:2\tCDE_ID:3\tCDE_ID:4
u1\tP1\t61\tT2\t1\t1.5
u2\tP2\t[Not Evaluated]\tT3\t0\t20
u3\tP3\t47\tT2\t0\t#N/A
u4\tP4\t55\t[Unknown]\t\t7
"""
EXCEL = (
    "age;Name;stage;status;months\r\n61;t1;T2;yes;1,5\r\nn/a;t2;T3;no;20\r\n47;t3;T2 ;no;\r\n55;t4;;;7\r\n"
)


@pytest.fixture(scope="module")
def four():
    names = ["t1", "t2", "t3", "t4"]
    return Cohort.from_array([[1, 0, 1, 0]], samples=names, patients=["P1", "P2", "P3", "P4"], binary=True)


@pytest.mark.parametrize(
    "text", [CBIOPORTAL, GDC, BIOTAB, EXCEL], ids=["cbioportal", "gdc", "biotab", "excel"]
)
def test_clinical_tables_are_read_as_they_come(four, text):
    cohort = read_cohort(four, clinical=io.BytesIO(text.encode()), time="Months", event="status")
    assert list(cohort.clinical) == ["age", "stage", "status", "months"] and cohort.outcome == (
        "months",
        "status",
    )
    assert cohort.clinical[["age", "stage", "months"]].astype(object).fillna("").to_dict("list") == {
        "age": [61, "", 47, 55],
        "stage": ["T2", "T3", "T2", ""],
        "months": [1.5, 20, "", 7],
    }
    assert survival(discover(cohort), 0)[["altered", "events"]].to_numpy().tolist() == [[False, 0], [True, 1]]
    assert cohort.select(samples=["t3"]).clinical.age.tolist() == [47] and cohort.digest != four.digest


def test_a_table_of_samples_is_joined_by_sample_though_it_names_patients(four):
    cohort = replace(four, patients=("P1", "P1", "P2", "P2"))
    table = pd.DataFrame(
        {"PATIENT_ID": ["P1", "P1", "P2"], "SAMPLE_ID": ["t1", "t2", "t3"], "grade": [1, 2, 3]}
    )
    assert read_cohort(cohort, clinical=table).clinical.grade.fillna(0).tolist() == [1, 2, 3, 0]


def test_further_columns_of_a_sheet_are_variables():
    table = pd.DataFrame({"gene": ["A"], "n": [1.5], "t1": [9.1], "t2": [3.3]})
    sheet = {"sample": ["t2", "n", "t1"], "group": ["tumour", "normal", "tumour"], "age": [70, None, 50]}
    clinical = read_cohort(table, pd.DataFrame(sheet), scale="linear").clinical
    assert clinical.fillna(0).to_dict() == {"age": {"n": 0, "t1": 50, "t2": 70}}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "months"}, "both a time and an event"),
        ({"time": "days", "event": "status"}, "no clinical variable called 'days'; there are 'age'"),
        ({"time": "stage", "event": "status"}, "must hold numbers"),
        ({"time": "months", "event": "age"}, "needs 1 for an event"),
        ({"clinical": pd.DataFrame({"id": ["x", "y"], "age": [1, 2]})}, "no column with the data's samples"),
    ],
)
def test_unusable_clinical_data_is_refused(four, options, message):
    with pytest.raises(InputError, match=message):
        read_cohort(four, **{"clinical": io.BytesIO(GDC.encode())} | options)


@pytest.fixture(scope="module")
def patients():
    """Simulated: 150 patients, of whom those with gene 0 do worse. Ten have a second sample."""
    random, names = np.random.default_rng(0), [f"P{n:03}" for n in range(150)]
    altered = random.random((200, 150)) < np.r_[0.4, random.uniform(0.03, 0.5, 199)][:, None]
    clinical = pd.DataFrame({
        "score": (random.normal(altered[0], 1).round() + np.where(random.random(150) < 0.1, np.nan, 0)),
        "stage": np.where(random.random(150) < 0.2 + 0.5 * altered[0], "late", ["a", "b"] * 75),
        "days": random.exponential(50 - 35 * altered[0]).round(),
        "dead": random.random(150) < 0.4,
    }, names)  # fmt: skip
    cohort = Cohort.from_array(
        np.hstack([altered, ~altered[:, :10]]),
        samples=[*names, *(f"{name}b" for name in names[:10])],
        patients=[*names, *names[:10]],
        binary=True,
    )
    return read_cohort(cohort, clinical=clinical, time="days", event="dead"), altered[0], clinical


def test_the_tests_agree_with_scipy_with_each_patient_once(patients):
    cohort, altered, clinical = patients
    network = discover(cohort, skip=["spurious", "redundant", "robustness"])
    found, sides = associations(network, "0").set_index("variable"), (clinical[altered], clinical[~altered])
    assert found.p["score"] == pytest.approx(stats.mannwhitneyu(*(s.score.dropna() for s in sides)).pvalue)
    late = stats.fisher_exact(pd.crosstab(altered, clinical.stage == "late"), alternative="greater")
    assert found.level["stage"] == "late" and found.p["stage"] == pytest.approx(6 * late.pvalue)
    times = [stats.CensoredData.right_censored(side.days, ~side.dead) for side in sides]
    assert found.p["days"] == pytest.approx(stats.logrank(*times).pvalue) and found.patients["days"] == 150
    assert found.in_altered["days"] > 1 > found.in_others["days"]
    curve = survival(network, "0").query("altered")
    assert np.allclose(curve.event_free, stats.ecdf(times[0]).sf.evaluate(curve.time))
    assert set(associations(network).query("q < 0.05").vertex) == {"0"}


def test_shuffled_values_seldom_give_an_association(patients):
    cohort, runs = patients[0].select(samples=patients[2].index), []
    for seed in range(20):
        shuffled = cohort.clinical.sample(frac=1, random_state=seed).set_axis(cohort.clinical.index)
        runs.append(associations(discover(replace(cohort, clinical=shuffled), threshold=0.99)).q.min() < 0.05)
    assert sum(runs) <= 2
