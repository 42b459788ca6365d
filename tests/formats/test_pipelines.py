"""What pipelines, portals and spreadsheets write."""

import io
import re
import shutil
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from layouts import FPKM, GENES, GROUPS, SAMPLES, SHEET, SYMBOLS, TSV, put, rows, upload
from scipy import sparse

from cchains_core import InputError, Question, discretize, read_cohort
from cchains_core.cli.main import main
from cchains_core.formats.expression.gaps import costly_samples

NAMES = [f"s{n:02}" for n in range(len(SAMPLES))]
PLAIN, PLAIN_SHEET = FPKM.set_axis(NAMES, axis=1), SHEET.assign(sample=NAMES)
TRANSCRIPTS = [f"ENST{n:011}.1" for n in range(2 * len(GENES))]
OWNERS = [f"ENSG{n:011}" for n in range(len(GENES))] * 2
SPLIT = pd.concat([PLAIN * 0.25, PLAIN * 0.75]).set_axis(TRANSCRIPTS)
SMALL = "gene,a,b,c,d\nG1,1.5,200.5,3.5,90.5\nG2,70.5,4.5,80.5,5.5\n"


def assert_whole(cohort, genes=GENES):
    assert (list(cohort.genes), list(cohort.groups)) == (genes, GROUPS)
    np.testing.assert_allclose(cohort.values, FPKM, rtol=1e-6)


def quantified(folder, name, header, ids=TRANSCRIPTS):
    for sample in NAMES:
        columns = [
            ids
            if c == "ID"
            else OWNERS
            if c == "gene_id"
            else SPLIT[sample].to_numpy()
            if c.lower() == "tpm"
            else 9
            for c in header.split()
        ]
        table = pd.DataFrame(dict(zip(header.split(), columns, strict=True)))
        first = {"quant.sf": "Name", "abundance.tsv": "target_id"}.get(name.split("/")[-1], "transcript_id")
        put(folder, name.format(sample), table.rename(columns={"ID": first}).to_csv(sep="\t", index=False))
        put(folder, f"{sample}/aux_info/ambig_info.tsv", "UniqueCount\tAmbigCount\n1\t2\n")
    return folder


SALMON = "{}/salmon/quant.sf", "ID Length EffectiveLength TPM NumReads"
KALLISTO = "{}_kallisto/abundance.tsv", "ID length eff_length est_counts tpm"
MAP = pd.DataFrame({"TXNAME": [name[:-2] for name in TRANSCRIPTS], "GENEID": OWNERS})


@pytest.mark.parametrize("form", [SALMON, KALLISTO])
def test_transcripts_are_summed_with_a_map(form, tmp_path):
    folder = quantified(tmp_path / "runs", *form)
    with pytest.raises(InputError, match="give a map of transcripts to genes"):
        read_cohort(folder, PLAIN_SHEET)
    assert_whole(read_cohort(folder, PLAIN_SHEET, annotation=MAP), OWNERS[:60])
    put(folder, "tx2gene.tsv", rows(MAP.assign(symbol=SYMBOLS * 2), index=False))
    cohort = read_cohort(shutil.make_archive(tmp_path / "runs", "zip", folder), PLAIN_SHEET)
    assert_whole(cohort, OWNERS[:60])
    assert (list(cohort.symbols), [name[:3] for name in cohort.samples]) == (SYMBOLS, NAMES)


def test_transcripts_that_name_their_genes_need_no_map(tmp_path):
    rsem = "{}.isoforms.results", "ID gene_id length effective_length expected_count TPM FPKM IsoPct"
    assert_whole(read_cohort(quantified(tmp_path / "a", *rsem), PLAIN_SHEET), OWNERS[:60])
    ids = [
        f"{t}|{g}|-|-|x-201|{s}|900|lncRNA|" for t, g, s in zip(TRANSCRIPTS, OWNERS, SYMBOLS * 2, strict=True)
    ]
    files = sorted(quantified(tmp_path / "b", *SALMON, ids).glob("*/salmon/quant.sf"))
    assert_whole(cohort := read_cohort(files, PLAIN_SHEET), OWNERS[:60])
    assert list(cohort.symbols) == SYMBOLS


def test_a_map_given_with_genes_changes_nothing():
    genes = PLAIN.set_axis(OWNERS[:60])
    assert read_cohort(genes, PLAIN_SHEET, annotation=MAP).digest == read_cohort(genes, PLAIN_SHEET).digest


def test_transcripts_with_any_ids_are_summed_with_a_map(tmp_path):
    ids = [f"tx{n}" for n in range(120)]
    bare = upload("map.csv", MAP.assign(TXNAME=ids).to_csv(header=False, index=False))
    assert_whole(read_cohort(quantified(tmp_path, *SALMON, ids), PLAIN_SHEET, annotation=bare), OWNERS[:60])


def test_a_table_of_transcripts_is_summed_after_its_log_is_undone():
    assert_whole(read_cohort(np.log2(SPLIT + 1), PLAIN_SHEET, annotation=MAP, scale="log2"), OWNERS[:60])


def test_more_transcripts_than_the_limit_on_genes():
    text = "tx,gene_id,a,b\n" + "".join(f"ENST{n:011},g{n // 4},1.5,50.5\n" for n in range(120_000))
    assert read_cohort(upload("x.csv", text), scale="linear").values.shape == (30_000, 2)


def h5ad(layout, log):
    """Write what anndata does: its documented layout of elements."""
    x = np.log1p(PLAIN.T.to_numpy()) if log else PLAIN.T.to_numpy(np.float32)
    with h5py.File(buffer := io.BytesIO(), "w") as file:
        if layout == "dense":
            file["X"] = x
        else:
            packed = getattr(sparse, layout)(x)
            file.create_group("X").attrs.update({"encoding-type": layout, "shape": x.shape})
            file["X"].update(data=packed.data, indices=packed.indices, indptr=packed.indptr)
        file.create_group("obs").attrs.update(
            {"_index": "_index", "column-order": ["tissue", "patient", "age"]}
        )
        file["obs/_index"], file["obs/patient"] = NAMES, np.arange(36) % 24
        file["obs/tissue/categories"], file["obs/tissue/codes"] = ["Normal", "Tumor"], [0] * 12 + [1] * 24
        file["obs/age/values"], file["obs/age/mask"] = np.arange(36), np.arange(36) == 3
        file.create_group("var").attrs.update({"_index": "name", "column-order": ["gene_ids"]})
        file["var/name"], file["var/gene_ids"] = SYMBOLS, GENES
        if log:
            file.create_group("uns/log1p")
    return upload("x.h5ad", buffer.getvalue())


@pytest.mark.parametrize(("layout", "log"), [("dense", False), ("csr_matrix", True), ("csc_matrix", False)])
def test_h5ad(layout, log):
    assert_whole(cohort := read_cohort(h5ad(layout, log)))
    assert (list(cohort.symbols), cohort.patients[24]) == (SYMBOLS, "0")


@pytest.mark.parametrize("heading", ["group", "Tissue", "cancer", ""])
@pytest.mark.parametrize("named", [False, True])
def test_a_column_of_groups_first(heading, named):
    table = PLAIN.T.reset_index(names="sample", drop=not named)
    table.insert(0, heading, GROUPS)
    assert_whole(read_cohort(upload("x.csv", table.to_csv(index=False))))


def test_groups_and_patients_as_headers():
    numbered = [f"{group.title()}.{n}" for n, group in enumerate(GROUPS)]
    assert_whole(read_cohort(FPKM.set_axis(numbered, axis=1)))
    coded = upload("x.csv", FPKM.set_axis(["WT"] * 12 + ["KO"] * 24, axis=1).to_csv())
    with pytest.raises(Question, match="'KO', 'WT'"):
        read_cohort(coded)
    assert_whole(read_cohort(coded, normal="WT", tumour="KO"))
    paired = SMALL.replace("a,b,c,d\n", "P1,P1,P2,P2\ngroup,normal,tumor,normal,tumor\n")
    cohort = read_cohort(upload("x.csv", paired))
    assert (cohort.patients, cohort.groups) == (("P1", "P1", "P2", "P2"), ("normal", "tumour") * 2)


@pytest.mark.parametrize("corner", ["", "sample"])
@pytest.mark.parametrize("order", [["group"], ["batch", "group"], ["group", "batch"]])
def test_a_sheet_that_runs_across(corner, order):
    sheet = PLAIN_SHEET.assign(batch="a").set_index("sample")[order].T
    assert_whole(read_cohort(PLAIN, upload("s.csv", sheet.to_csv(index_label=corner))))


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET[12:].assign(group="Primary"),
        pd.DataFrame({"SAMPLE_ID": SAMPLES[12:], "GLEASON": 7, "STAGE": "T2"}),
        pd.DataFrame({"bcr_patient_barcode": [name[:12] for name in SAMPLES[12:]], "status": "cancer"}),
    ],
)
def test_a_clinical_sheet_keeps_the_normals(sheet):
    assert_whole(read_cohort(FPKM, sheet))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    text = TSV.replace(GENES[-1], "Müller’s €")
    assert_whole(read_cohort(upload("x.txt", text.encode(encoding))), [*GENES[:-1], "Müller’s €"])
    matrix, labels = (
        upload("x", x.encode(encoding)) for x in ("0 1\r\n1 1\r\n", "2 2 1\n# normal tumor\n0 1")
    )
    cohort = read_cohort(matrix, labels)
    assert (cohort.values.tolist(), cohort.groups) == ([[0, 1], [1, 1]], ("normal", "tumour"))


def test_a_cls_file_that_its_owners_read_differently():
    files = upload("x.csv", SMALL), upload("x.cls", "4 2 1\n# tumor normal\n1 1 0 0\n")
    with pytest.raises(Question, match=r"'tumor' to GSEA.*'normal' to GenePattern.*--cls"):
        read_cohort(*files)
    assert read_cohort(*files, cls="gsea").groups == ("tumour", "tumour", "normal", "normal")
    assert read_cohort(*files, cls="genepattern").groups == ("normal", "normal", "tumour", "tumour")


def test_values_that_a_gdc_sheet_repeats():
    sheet = (
        "Sample ID\tCase ID\tSample Type\na\tC3L-1, C3L-1\tPrimary Tumor, Primary Tumor\nb\tC3L-1\tNormal\n"
    )
    cohort = read_cohort(upload("x.csv", SMALL), upload("s.tsv", sheet))
    assert (cohort.groups[:2], cohort.patients[:2]) == (("tumour", "normal"), ("C3L-1", "C3L-1"))


def test_a_gct_with_many_rows_of_metadata():
    lines = ["#1.3", "60\t36\t0\t71", "\t".join(["id", *NAMES]), *(f"m{n}" + "\tx" * 36 for n in range(70))]
    assert_whole(
        read_cohort(upload("x.gct", "\n".join([*lines, "\t".join(["group", *GROUPS]), rows(PLAIN)])))
    )


@pytest.mark.parametrize("out", [".", "results"])
def test_results_in_the_data_folder_and_the_matrix_given_back(out, tmp_path):
    put(tmp_path, "x.tsv", PLAIN.to_csv(sep="\t"))
    sheet = put(tmp_path, "samples.csv", PLAIN_SHEET.to_csv(index=False))
    cohort = read_cohort(tmp_path)
    for _ in range(2):
        arguments = ["run", tmp_path, "--preset", "thesis", "--matrix", "--save", "--out", tmp_path / out]
        assert CliRunner().invoke(main, map(str, arguments)).exit_code == 0
    assert read_cohort(tmp_path).digest == cohort.digest
    for samples in (None, sheet):
        again = discretize(read_cohort(tmp_path / out / "matrix.tsv", samples))
        assert again.has_cancer
        pd.testing.assert_frame_equal(again.to_frame(), discretize(cohort, preset="thesis").to_frame())


def test_a_zip_within_a_zip(tmp_path):
    put(tmp_path, "a/x.tsv", TSV)
    shutil.make_archive(tmp_path / "b" / "inner", "zip", tmp_path / "a")
    assert_whole(read_cohort(shutil.make_archive(tmp_path / "outer", "zip", tmp_path / "b")))


def test_a_workbook_with_a_stale_dimension():
    FPKM.to_excel(book := io.BytesIO())
    with zipfile.ZipFile(book) as old, zipfile.ZipFile(stale := io.BytesIO(), "w") as new:
        for name in old.namelist():
            xml = re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:XFD1048576"', old.read(name))
            far = b'<row r="1048576"><c r="XFD1048576" s="1"/></row></sheetData>'
            new.writestr(name, xml.replace(b"</sheetData>", far))
    assert_whole(read_cohort(upload("x.xlsx", stale.getvalue())))


def test_a_gappy_sample_is_named_and_can_be_dropped():
    gappy = FPKM.assign(bad=[np.nan] * 50 + [1.5] * 10)
    sheet = pd.DataFrame({"sample": gappy.columns, "group": [*GROUPS, "tumour"]})
    note = costly_samples(read_cohort(gappy, sheet))
    assert note.items == ("bad",) and "cost 50 of the 60 genes" in note.text
    assert_whole(read_cohort(gappy, sheet, drop=note.items))
    gappy.iloc[50:, 0] = np.nan
    with pytest.raises(Question, match="--drop") as raised:
        read_cohort(gappy, sheet)
    assert raised.value.choices == (SAMPLES[0], "bad")
