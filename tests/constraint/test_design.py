import numpy as np
import pandas as pd
import pytest

from cchains_core.constraint.design import UnknownTargets, split_design
from cchains_core.constraint.labels import named_targets
from cchains_core.errors import InputError

GENES = ["KRAS", "APC", "NKX3-1", "H", "X1", "p21"]


def table_with(**columns):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["KRAS", "APC"])
    return table.assign(**{name: np.repeat(cells, 60 // len(cells)) for name, cells in columns.items()})


def targets_of(table, **options):
    design = split_design(table, **options)
    assert list(design.table) == ["APC", "KRAS"]
    return ["+".join(condition.targets) for condition in dict.fromkeys(design.conditions)]


@pytest.mark.parametrize(
    ("labels", "targets"),
    [
        (
            "siKRAS|shKras|sgKRAS_2|si-KRAS|KRAS KD|KRAS_ko|KRASi|KRAS inhibitor|KRAS-/-",
            ("KRAS",),
        ),
        ("KRAS siRNA #1|OE_KRAS", ("KRAS",)),
        ("scrambled|non-targeting|ctrl_2|untreated|DMSO control", ()),
        ("NKX3-1|siNKX3-1|NKX3-1_KO_1", ("NKX3-1",)),
        ("siKRAS+siAPC|APC_KO, KRAS_OE|APC-/-;KRAS", ("APC", "KRAS")),
        ("sip21|siP21 + DMSO", ("p21",)),
        (
            "|WT|wild type|DMSO|Vehicle|siCtrl|siNT|shGFP|sgLacZ",
            (),
        ),
        ("SHH|SIX1|siKRAS2|trametinib|GFP|KRAS+U0126|1", None),
    ],
)
def test_labels(labels, targets):
    assert {label: named_targets(label, GENES) for label in labels.split("|")} == dict.fromkeys(
        labels.split("|"), targets
    )


@pytest.mark.parametrize("heading", ["condition", "Treatment", "what we did"])
def test_the_column_of_labels_is_found(heading):
    assert targets_of(table_with(**{heading: ["WT", "siKRAS", "APC_KO"]})) == ["", "KRAS", "APC"]


def test_sample_names_that_tell_the_experiment():
    names = [f"{label}_{number}" for label in ("ctrl", "siAPC") for number in range(30)]
    assert targets_of(table_with(sample=names)) == ["", "APC"]
    assert targets_of(table_with(sample=names, condition=["ctrl", "siAPC"])) == ["", "APC"]


def test_a_drug_is_asked_about():
    table = table_with(treatment=["DMSO", "sotorasib", "heat"])
    with pytest.raises(UnknownTargets, match="names no target in 'heat', 'sotorasib'"):
        split_design(table)
    assert targets_of(table, targets={"sotorasib": "KRAS", "heat": "omit"}) == ["", "KRAS"]
    assert "treatment" in split_design(table, targets={"treatment": "measured"}).table
    with pytest.raises(InputError, match="no variable 'MEK' to intervene on"):
        split_design(table, targets={"sotorasib": "MEK"})


def test_numbered_conditions_are_asked_about():
    table = table_with(condition=[0.0, 1.0, 2.0])
    with pytest.raises(UnknownTargets, match="names no target in '1', '2'"):
        split_design(table)
    assert targets_of(table, targets={"1": "KRAS", "2": "APC"}) == ["", "KRAS", "APC"]


def test_columns_of_reagents():
    assert targets_of(table_with(siKRAS=[0, 1, 0], APC_KO=[0, 0, 1])) == ["", "KRAS", "APC"]
    table = table_with(d1=[0, 1, 0], d2=[0, 0, 1], serum=[1, 1, 1])
    with pytest.raises(UnknownTargets, match="'d1', 'd2', 'serum'"):
        split_design(table)
    assert targets_of(table, targets={"d1": "KRAS+APC", "d2": "APC", "serum": "control"}) == [
        "",
        "APC+KRAS",
        "APC",
    ]
    assert "female" in split_design(table_with(female=[0, 1])).table


def test_the_sachs_file_leads_to_a_question(shared):
    with pytest.raises(UnknownTargets) as question:
        split_design(pd.read_csv(shared / "networks/sachs.2005.experimental.tsv", sep="\t"))
    assert (len(question.value.guesses), len(question.value.variables)) == (9, 11)
    assert question.value.guesses["aktinhib"] == "akt"
