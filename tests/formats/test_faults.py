"""Inputs that are easy to misread give the right matrix, or questions whose answers do."""

from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from layouts import answered

from cchains_core import discretize
from cchains_core.cli.main import main

FAULTS = Path(__file__).parent / "faults"


def read(folder, data, sheet="sheet.csv", **answers):
    files = [FAULTS / folder / name for name in data.split()]
    cohort, asked = answered(answers, files, sheet and FAULTS / folder / sheet)
    assert asked == list(answers)
    return cohort


def assert_expected(folder, matrix):
    expected = pd.read_csv(FAULTS / folder / "expected_matrix.tsv.gz", sep="\t", index_col=0)
    pd.testing.assert_frame_equal(matrix.drop("Cancer"), expected[expected.any(axis=1)], check_dtype=False)


@pytest.mark.parametrize(
    ("folder", "data", "answers"),
    [
        ("log2-counts-not-normalised", "expected_count.tsv.gz", {"scale": "log2", "unit": "counts"}),
        ("fractional-counts-as-linear", "gene_counts_length_scaled.tsv", {"unit": "counts"}),
        ("extra-column-flips-scale", "log2.tsv", {"scale": "log2"}),
        ("two-files-two-offsets", "normals.tsv tumours.tsv", {"sheet": None, "scale": "log2"}),
        ("natural-log-as-log2", "log1p.tsv.gz", {"scale": "ln"}),
        ("filtered-log2-offset-0", "filtered.tsv.gz", {"scale": "log2", "log_offset": "1"}),
        ("htseq-summary-rows-as-genes", "counts.tsv", {}),
    ],
)
def test_scales(folder, data, answers):
    assert_expected(folder, discretize(read(folder, data, **answers), preset="thesis").to_frame())


def test_an_excluded_library_has_no_say(tmp_path):
    folder = FAULTS / "exclude-keeps-normalisation"
    cohort = read(folder.name, "counts.tsv")
    assert_expected(folder.name, discretize(cohort, preset="thesis", excluded=["T4"]).to_frame())
    options = ["--preset", "thesis", "--exclude", "T4", "--matrix", "--out", tmp_path]
    CliRunner().invoke(
        main, map(str, ["run", folder / "counts.tsv", "--samples", folder / "sheet.csv", *options])
    )
    assert_expected(folder.name, pd.read_csv(tmp_path / "matrix.tsv", sep="\t", index_col=0))


@pytest.mark.parametrize(
    ("folder", "data", "sheet"),
    [
        ("per-sample-quantifiers", "rsem", "sheet.csv"),
        ("per-sample-quantifiers", "salmon", "sheet.csv"),
        ("per-sample-quantifiers", "star", "sheet.csv"),
        ("per-sample-quantifiers", ".", None),
        ("paired-files-same-ids", "normal.tsv tumour.tsv", None),
        ("labels-as-header", "table.tsv", None),
        (
            "cbioportal-clinical-sheet",
            "data_mrna.txt data_mrna_normal_samples.txt",
            "data_clinical_sample.txt",
        ),
        ("cbioportal-clinical-sheet", ".", None),
        ("sheet-with-samples-across", "table.tsv", "design.csv"),
        ("excel-encodings", "unicode.txt", "sheet.csv"),
        ("excel-encodings", "table.tsv", "sheet_1252.csv"),
        ("depmap-symbols", "table.csv", "sheet.csv"),
    ],
)
def test_layouts(folder, data, sheet):
    matrix = discretize(read(folder, data, sheet), preset="thesis").to_frame()
    tumours = [
        int(name.startswith(("T1", "T2", "T3", "Tumor")) or name.endswith(("-01", "(tumour)")))
        for name in matrix
    ]
    assert sum(tumours) == 3 and len(tumours) == 6
    assert matrix.to_numpy().tolist() == [tumours] * 6


def test_files_headed_by_patients_are_paired():
    cohort = read("paired-files-same-ids", "normal.tsv tumour.tsv", None)
    assert (cohort.patients, cohort.samples[0]) == (("P1", "P2", "P3") * 2, "P1 (normal)")


def test_depmap_symbols_are_found():
    cohort = read("depmap-symbols", "table.csv")
    assert len(discretize(cohort, preset="thesis", subset="list", genes=["G1X", "G2X", "G3X"]).ids) == 4


def test_cell_lines_under_the_heading_sample():
    cohort = read("binary-headed-sample-flipped", "human.tsv", None)
    assert (cohort.genes[0], cohort.samples[0]) == ("ARID1A", "A549")
