import gzip
import io
import tarfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cchains_core import Cohort, InputError, compress, discretize, read_cohort
from cchains_core.cohort.mutations import KINDS

SAMPLES = ["TCGA-AA-0001-11A", "TCGA-AA-0001-01A", "TCGA-AA-0002-01A", "TCGA-AA-0003-01A", "TCGA-AA-0004-01A"]
HEADER = ["Hugo_Symbol", "Center", "Variant_Classification", "Tumor_Sample_Barcode", "Mutation_Status"]
ROWS = [
    ["TP53", "a, b", "Missense_Mutation", "TCGA-AA-0001-01A-11D-A000-08", "Somatic"],
    ["TP53", "", "Nonsense_Mutation", "TCGA-AA-0001-01A-11D-A000-08", ""],
    ["TP53", "", "Splice_Site", "TCGA-AA-0002-01B-11D-A000-08", "Somatic"],
    ["KMT2D", "", "In_Frame_Del", "TCGA-AA-0002-01B-11D-A000-08", "Somatic"],
    ["BRCA2", "", "Frame_Shift_Ins", "TCGA-AA-0002-01B-11D-A000-08", "Germline"],
    ["Unknown", "", "Missense_Mutation", "TCGA-AA-0002-01B-11D-A000-08", "Somatic"],
    ["PTEN", "", "Silent", "TCGA-AA-0003-01A-11D-A000-08", "Somatic"],
    ["PTEN", "", "3'UTR", "TCGA-AA-0003-01A-11D-A000-08", "Somatic"],
    ["PTEN", "", "Missense_Mutation", "TCGA-AA-0004-06A-11D-A000-08", "Somatic"],
]
MAF = pd.DataFrame(ROWS, columns=HEADER)
TEXT = MAF.to_csv(sep="\t", index=False)
TABLE = pd.DataFrame([[0, 1, 0], [2, 1, 0]], ["KMT2D", "TP53"], SAMPLES[1:4])


@pytest.fixture(scope="module")
def small():
    table = pd.DataFrame([[1.5, 9, 9, 1.5, 9]], ["ENSG00000141510"], SAMPLES)
    return read_cohort(table, scale="linear", unit="normalised")


def mutated(cohort):
    """Return the mutation rows, over the tumours that take part."""
    frame = discretize(cohort).to_frame()
    return frame.filter(like=":mut", axis=0).drop(columns=SAMPLES[0]).T.to_dict("list")


def workbook(frame):
    frame.to_excel(file := io.BytesIO(), index=False)
    return file


def gdc_download():
    files = {f"{n}/{n}.maf.gz": gzip.compress(rows.to_csv(sep="\t", index=False).encode())
             for n, rows in MAF.groupby("Tumor_Sample_Barcode")}  # fmt: skip
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        for name, content in (files | {"MANIFEST.txt": b"id\tfilename\n1\ta.maf.gz\n"}).items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file


FORMS = {
    "gdc": lambda: io.BytesIO(gzip.compress(f"#version gdc-1.0.0\n#filedate 2020\n{TEXT}".encode())),
    "gdc download": gdc_download,
    "excel csv": lambda: io.BytesIO(MAF.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")),
    "unicode text": lambda: io.BytesIO(TEXT.replace("Hugo_Symbol", "hugo symbol").encode("utf-16")),
    "workbook": lambda: workbook(MAF),
    "frame": lambda: MAF[::-1],
    "patients": lambda: MAF[:-1].assign(Tumor_Sample_Barcode=MAF.Tumor_Sample_Barcode.str[:12]),
    "two files": lambda: [MAF[:1], MAF[1:]],
    "table": lambda: io.BytesIO(TABLE.to_csv(sep="\t", index_label=False).encode()),
    "table across": lambda: TABLE.T > 0,
    "table with a gap": lambda: TABLE.assign(**{SAMPLES[4]: np.nan}),
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_mutations(small, form):
    cohort = read_cohort(small, mutations=FORMS[form]())
    assert mutated(cohort) == {"KMT2D:mut": [0, 1, 0], "TP53:mut": [1, 1, 0]}
    assert [note.items for note in cohort.notes if note.text.startswith("Not sequenced")] == [(SAMPLES[4],)]


def test_the_gravest_kind_is_kept(small):
    kinds = read_cohort(small, mutations=MAF).mutations.kinds
    assert [KINDS[kind] for kind in kinds[1]] == ["", "truncating", "splice", "", ""]


def test_cbioportals_list_of_sequenced_samples_counts(small):
    file = io.BytesIO(f"#sequenced_samples: TCGA-AA-0001-01 TCGA-AA-0004-01\n{TEXT}".encode())
    assert mutated(read_cohort(small, mutations=file))["TP53:mut"] == [1, 1, 0, 0]


def test_a_sheets_patients_join(small):
    cohort = replace(small, patients=("a", "a", "b", "c", "d"))
    maf = MAF[:4].assign(Tumor_Sample_Barcode=["a", "a", "D", "b"])
    assert mutated(read_cohort(cohort, mutations=maf)) == {"KMT2D:mut": [0, 1, 0], "TP53:mut": [1, 0, 1]}


def test_mutations_are_found_by_any_name_or_explained(small):
    vertices = compress(discretize(read_cohort(small, mutations=MAF), min_mutated=0.5), merge=False)
    for name in ("tp53:mut", "TP53 mut", "ENSG00000141510:mut", "P53:mut"):
        assert vertices.names[vertices.find(name)] == "TP53:mut"
    assert vertices.alterations.facts.cancer_gene.tolist() == ["suppressor", "suppressor", ""]
    with pytest.raises(
        InputError, match="KMT2D is mutated in 1 of the 3 tumours, and the filter asks for at least 50%"
    ):
        vertices.find("KMT2D")


@pytest.mark.parametrize("form", ["gdc", "gdc download", "frame"])
def test_a_maf_alone_is_a_cohort_of_tumours(form):
    for cohort in (read_cohort(FORMS[form]()), read_cohort(mutations=FORMS[form]())):
        found = discretize(cohort)
        assert found.ids == ("KMT2D:mut", "PTEN:mut", "TP53:mut") and len(found.columns) == 4
        assert found.settings.preset == "replicable" and found.settings.tumours_only and not found.has_cancer
    assert discretize(cohort.select(genes=["TP53"], samples=cohort.samples[:2])).matrix.tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (MAF.assign(Tumor_Sample_Barcode="X"), "none of the data's tumours"),
        (MAF[6:8], "no non-silent mutation"),
        (MAF.drop(columns="Tumor_Sample_Barcode"), "neither a MAF"),
        (TABLE / 2, "it holds 0.5"),
        (io.BytesIO(TEXT[:-50].encode()), "line 10 .* cut short"),
    ],
)
def test_unusable_mutations_are_refused(small, given, message):
    with pytest.raises(InputError, match=message):
        read_cohort(small, mutations=given)


def test_genes_are_filtered_by_type_and_chromosome():
    genes, groups = ["TP53", "AR", "MALAT1", "XIST", "mine"], ["normal", "tumour"]
    cohort = Cohort.from_array([[1, 9]] * 5, genes=genes, samples=["n", "t"], groups=groups)
    cohort = read_cohort(cohort, mutations=pd.DataFrame({"gene": ["KDM6A", "SPOP"], "t": [1, 1]}))
    for options, kept in [
        ({"protein_coding": True}, "TP53:up AR:up KDM6A:mut SPOP:mut"),
        ({"sex_chromosomes": False}, "TP53:up MALAT1:up mine:up SPOP:mut"),
        ({"subset": "list", "genes": ["AR", "spop"]}, "AR:up SPOP:mut"),
    ]:
        assert " ".join(discretize(cohort, **options).ids[:-1]) == kept
    with pytest.raises(InputError, match="need human"):
        discretize(cohort.select(genes=["mine"]), sex_chromosomes=False)
