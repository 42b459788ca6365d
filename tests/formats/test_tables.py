import csv
import io

import numpy as np
import pandas as pd
import pytest

from cchains_core import InputError
from cchains_core.formats.exports import tables
from cchains_core.formats.exports.tables import table_bytes, write_table


def cells(table, form):
    text = io.StringIO(table_bytes(table, form).decode(), newline="")
    return list(csv.reader(text, delimiter=tables.SEPARATORS[form]))


@pytest.mark.parametrize("form", ["tsv", "csv"])
def test_formulas_stay_text_and_all_else_is_unchanged(form):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "\r=A1", '=HYPERLINK("x","y")', "-A"]
    ordinary = ["TP53", "NA", "007", "-1.5", "+3", "-1e-5", "-", "HLA-A", "a=b", "é,ü", 'say "x"', "a\tb\nc"]
    table = pd.DataFrame({"=id": formulas + ordinary, "n": -1.5}).astype({"=id": "category"})
    expected = [f"'{text}" for text in formulas] + ordinary
    assert cells(table, form) == [["'=id", "n"], *([text, "-1.5"] for text in expected)]


def test_each_kind_of_value():
    table = pd.DataFrame({"b": [True, False], "x": [1 / 3, np.nan], "t": ["a", None], "mixed": [1, "=b"]})
    assert table_bytes(table) == b"b\tx\tt\tmixed\ntrue\t0.3333333333333333\ta\t1\nfalse\t\t\t'=b\n"
    assert table_bytes(table[:0]) == b"b\tx\tt\tmixed\n"


@pytest.mark.parametrize("seed", range(10))
def test_any_table_reads_back(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_CELLS_AT_ONCE", 20)
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": ["g" + "".join(random.choice(list("ab ,;\"'\t\né=#"), 5)) for _ in range(40)],
            "x": random.normal(size=40) * 10.0 ** random.integers(-300, 300, 40),
            "n": random.integers(-(2**62), 2**62, 40),
            "flag": random.random(40) > 0.5,
        }
    )
    for form, separator in tables.SEPARATORS.items():
        write_table(table, path := tmp_path / f"t.{form}")
        # Before 3.1, pandas's own parser lost the last digit of some floats.
        assert pd.read_csv(path, sep=separator, converters={"x": float}).equals(table)
    write_table(table, tmp_path / "t.parquet")
    assert pd.read_parquet(tmp_path / "t.parquet").equals(table)


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.tsv, \.csv or \.parquet"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.xlsx")
