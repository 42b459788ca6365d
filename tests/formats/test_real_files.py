"""The examples, and real files from the outside data."""

import gzip

import numpy as np
import pandas as pd
import pytest
from layouts import put

from cchains_core import InputError, discover, discretize
from cchains_core.cohort.questions import Question
from cchains_core.formats.examples import EXAMPLES, load_example
from cchains_core.formats.reading import read_cohort


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_gives_a_network(name):
    assert len(discover(discretize(load_example(name))).arcs)


@pytest.mark.parametrize(("name", "arcs"), [("2.2", "ij jk"), ("2.3", "ij jk"), ("2.4", "ij ik jk")])
def test_the_thesis_tables_are_as_described(name, arcs):
    network = discover(discretize(load_example(f"table-{name}")), skip=["spurious"])
    assert sorted(network.arcs["cause"].astype(str) + network.arcs["effect"].astype(str)) == arcs.split()


def by_pandas(path, **options):
    return pd.read_csv(path, sep="\t", **options)


def test_leukemia(shared):
    files = shared / "formats/Leukemia.gct.gz", shared / "formats/Leukemia.cls"
    with pytest.raises(Question, match="'ALL', 'AML'"):
        read_cohort(*files)
    with pytest.raises(Question, match=r"cannot be negative.*--floor"):
        read_cohort(*files, normal="ALL", tumour="AML")
    cohort = read_cohort(*files, normal="ALL", tumour="AML", floor=20)
    assert np.array_equal(cohort.values, by_pandas(files[0], skiprows=2).iloc[:, 2:].clip(lower=20))
    assert cohort.groups == ("normal",) * 24 + ("tumour",) * 24
    assert not any(cohort.symbols)  # every description is TEST


@pytest.mark.parametrize(
    ("name", "skipped", "first"),
    [
        ("gct12_small.gct", 2, 2),
        ("gct13_small.gct", [0, 1, 3, 4, 5, 6, 7], 6),
        ("cbioportal_expression_median.txt", 0, 2),
    ],
)
def test_log2_tables(name, skipped, first, shared):
    with pytest.raises(Question, match="--scale log2"):
        read_cohort(path := shared / "formats" / name)
    cohort, table = read_cohort(path, scale="log2"), by_pandas(path, skiprows=skipped).dropna()
    assert (list(cohort.genes), list(cohort.samples)) == (
        table.iloc[:, 0].tolist(),
        list(table.columns[first:]),
    )
    assert np.array_equal(cohort.values, np.exp2(table.iloc[:, first:].to_numpy()))


def test_z_scores_are_known_by_their_values(shared, tmp_path):
    renamed = put(tmp_path, "x.txt", (shared / "formats/cbioportal_expression_zscores.txt").read_text())
    with pytest.raises(InputError, match="z-scores"):
        read_cohort(renamed, scale="log2")


def test_feature_counts(shared):
    sheet = pd.DataFrame({"sample": [f"{x}_{n}" for x in ("UHR", "HBR") for n in "123"]})
    sheet["group"] = ["tumour"] * 3 + ["normal"] * 3
    cohort = read_cohort(shared / "formats/featureCounts.txt.gz", sheet)
    assert (len(cohort.genes), cohort.scale) == (1378, "counts")
    assert cohort.groups == ("normal",) * 3 + ("tumour",) * 3


@pytest.mark.parametrize(
    ("name", "column"), [("gdc_sheet_2025.tsv", "Tissue Type"), ("evolp_samplePRAD.xls", "Sample Type")]
)
def test_star_files_with_real_sheets(name, column, shared, tmp_path):
    path, star = shared / "formats" / name, shared / "formats/gdc_star_counts.tsv.gz"
    listed = (
        by_pandas(path) if name.endswith("tsv") else pd.read_csv(shared / "prad/samples.tsv", sep="\t")
    )[:3]
    for file in listed.get("File Name", listed.get("file")):
        (tmp_path / file).write_bytes(gzip.decompress(star.read_bytes()))
    cohort, table = read_cohort(tmp_path, path), by_pandas(star, skiprows=[0, 2, 3, 4, 5])
    assert sorted(cohort.samples) == sorted(listed.get("Sample ID", listed.get("sample")))
    assert cohort.groups == ("tumour",) * 3
    assert any(column in note.text for note in cohort.notes)
    assert np.array_equal(cohort.values[:, 2], table["fpkm_unstranded"])
    assert list(cohort.symbols) == table["gene_name"].tolist()


@pytest.mark.parametrize(
    "name", ["gdc_sheet_2025.tsv", "gdc_sheet_old.tsv", "evolp_samplePRAD.xls", "Leukemia.cls"]
)
def test_a_sheet_given_as_data(name, shared):
    with pytest.raises(InputError, match="--samples"):
        read_cohort(shared / "formats" / name)


def test_a_sheet_for_other_files(shared):
    with pytest.raises(InputError, match="None of the data's samples"):
        read_cohort(shared / "formats/gdc_star_counts.tsv.gz", shared / "formats/gdc_sheet_old.tsv")


def test_the_authors_folder_with_names(shared):
    named, bare = (read_cohort(shared / path) for path in ("gdn", "gdn/sample.txt"))
    assert (len(named.genes), len(bare.genes)) == (1097, 499)
    assert np.array_equal(np.unique(named.values, axis=0), np.unique(bare.values, axis=0))


def test_the_gdc_form_of_the_prostate_cohort_equals_its_table(prad, shared):
    table = read_cohort(
        prad(100) / "fpkm.tsv", prad(100) / "samples.tsv", annotation=shared / "prad/genes.tsv"
    )
    files = read_cohort(prad(100, "gdc") / "gdc", prad(100, "gdc") / "gdc_sample_sheet.tsv")
    order = [files.samples.index(sample) for sample in table.samples]
    assert np.array_equal(files.values[:, order], table.values)
    assert (files.genes, tuple(np.array(files.groups)[order])) == (table.genes, table.groups)
    assert table.symbols[0] == "LINC02082"
