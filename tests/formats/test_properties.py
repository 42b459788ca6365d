"""Seeded random tables, written by Python's own csv module and then damaged at random."""

import csv
import io
import random

import numpy as np
import pyarrow as pa
import pytest
from layouts import LAYOUTS, upload

from cchains_core import InputError
from cchains_core.formats.expression.zero_one import read_zero_one
from cchains_core.formats.grids.cells import choose_grid, grid_cells, open_grids
from cchains_core.formats.grids.numbers import parse_numbers
from cchains_core.formats.grids.sources import InputFile
from cchains_core.formats.reading import read_cohort

PIECES = ["A", "b", "7", "0", "é", "基", "-", ".", "_", " x", ",x", ";x", '"', "'", "|", "#", "=", "NA"]


def random_names(rng, prefix, n):
    return [f"{prefix}{''.join(rng.choices(PIECES, k=rng.randrange(4)))}n{number}" for number in range(n)]


@pytest.mark.parametrize("seed", range(120))
def test_a_random_table_comes_back_exactly(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(
        InputFile.blocks, "__defaults__", (rng.choice([50, 700, 2**22]),)
    )  # the size of a block
    genes, samples = random_names(rng, "G", rng.randint(2, 90)), random_names(rng, "s", rng.randint(2, 9))
    values = np.array([[rng.choice([0, 3, rng.lognormvariate(0, 9)]) for _ in samples] for _ in genes])
    values[0, 0] = 0.25
    delimiter, turned = rng.choice("\t,; "), rng.random() < 0.3
    mark = rng.choice(".,") if delimiter in "\t;" else "."
    across, down, numbers = (genes, samples, values.T) if turned else (samples, genes, values)
    writer = csv.writer(
        text := io.StringIO(),
        delimiter=delimiter,
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
    )
    writer.writerow(rng.choice([["id"], []] if delimiter == " " else [["id"], [], [""]]) + across)
    for name, row in zip(down, numbers.tolist(), strict=True):
        writer.writerow([name, *(repr(value).replace(".", mark) for value in row)])
    file = upload("x", rng.choice(["", "\ufeff", "# a comment\n", "Title\n\n"]) + text.getvalue())

    cohort = read_cohort(file, scale="linear", genes_in="columns" if turned else "rows")
    assert (list(cohort.genes), list(cohort.samples)) == (genes, samples)
    assert np.array_equal(cohort.values, values)
    with open_grids(file) as grids:
        assert grid_cells(choose_grid(grids)).iloc[:, 0].tolist() == down


@pytest.mark.parametrize("mark", ".,")
def test_any_double_is_parsed_exactly(mark):
    values = np.random.default_rng(1).integers(0, 2**63, 20_000).view(np.float64)
    values = values[np.isfinite(values)]
    texts = pa.array([repr(value).replace(".", mark) for value in values.tolist()])
    assert np.array_equal(parse_numbers(texts, mark), values)


@pytest.mark.parametrize("seed", range(40))
def test_a_matrix_with_one_byte_changed_is_read_as_written_or_refused(seed):
    rng = random.Random(seed)
    width = rng.choice([2, 63, 64, 65])
    text = list("".join(" ".join(rng.choices("01", k=width)) + "\n" for _ in range(rng.randint(2, 9))))
    text[rng.randrange(len(text))] = rng.choice("01 \t2!x\n")
    cells = [line.split() for line in "".join(text).splitlines() if line.strip()]
    if len(set(map(len, cells))) == 1 and set().union(*cells) <= {"0", "1"}:
        assert np.array_equal(read_zero_one(upload("x", "".join(text))), np.array(cells) == "1")
    else:
        with pytest.raises(InputError, match="line"):
            read_zero_one(upload("x", "".join(text)))


SINGLE_FILES = [
    "tsv",
    "excel_csv",
    "gzipped",
    "xlsx",
    "parquet",
    "r_write_table",
    "r_write_csv2",
    "samples_in_rows_with_groups",
    "firehose",
    "gct_1_2_with_cls",
    "gct_1_3",
    "zipped_with_its_sheet",
]


@pytest.mark.parametrize("name", SINGLE_FILES)
def test_a_damaged_file_is_read_or_refused_in_one_line(name, tmp_path):
    rng, arguments = random.Random(name), LAYOUTS[name](tmp_path)
    refused = 0
    for _ in range(25):
        part = rng.choice([key for key in ("data", "data", "samples") if key in arguments])
        content = (tmp_path / arguments[part]).read_bytes()
        at = rng.randrange(rng.choice([30, len(content)]))
        rest = rng.choice([b"", content[at + rng.choice([0, 1, 9, 900]) :]])
        damaged = content[:at] + rng.choice([b"", b"\n", b"\t", b",", b'"', b"#", b"\xff", b"0"]) + rest
        try:
            cohort = read_cohort(**arguments | {part: upload("x", damaged)})
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
        else:
            assert cohort.values.min() >= 0 and np.isfinite(cohort.values).all()
    assert refused
