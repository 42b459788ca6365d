"""Groups, patients, names, scale and missing cells, and the questions that ambiguous files raise."""

import numpy as np
import pandas as pd
import pytest
from layouts import FPKM, GROUPS, SHEET, put, upload

from cchains_core import InputError, Settings, discretize
from cchains_core.cohort.questions import Question
from cchains_core.formats.reading import read_cohort
from cchains_core.formats.saved import save_analysis

TABLE = "gene,a,b,c\nG1,1.5,2.5,300.5\nG2,4.5,55.5,6.5\n"


def read(table=TABLE, sheet=None, **options):
    return read_cohort(upload("x.csv", table), sheet and upload("s.csv", sheet), **options)


def asked(*arguments, **options):
    with pytest.raises(Question) as raised:
        read(*arguments, **options)
    assert f"--{raised.value.keyword.replace('_', '-')}" in str(raised.value)
    return raised.value


def reported(cohort, words):
    (note,) = [note for note in cohort.notes if words in note.text]
    return note.items


@pytest.mark.parametrize(
    "sheet",
    [
        "sample,group\nc,TUMOUR\na,Control\nb,primary tumor\n",
        "Condition;Sample ID;age\nSolid Tissue Normal;a;3\ncancer;b;4\nMetastatic;c;5\n",
        "c tumor\nb tumor\na normal\n",
        '"sample" "batch" "cancer"\n"a.CEL" 1 3 "Normal"\n"b.CEL" 2 3 "Cancer"\n"c.CEL" 3 1 "Cancer"\n',
        "My samples\n\nsample\tgroup\na\tnormal\nb\ttumour\nb\ttumor\nc\ttumour\n",
    ],
)
def test_sheets_are_joined_by_name(sheet):
    assert read(sheet=sheet).groups == ("normal", "tumour", "tumour")


def test_samples_and_rows_that_do_not_meet_are_listed():
    cohort = read(sheet="sample,group\na,normal\nb,tumour\nz,tumour\n")
    assert cohort.groups == ("normal", "tumour", "")
    assert reported(cohort, "neither group") == ("c",)
    assert reported(cohort, "No data") == ("z",)
    assert reported(cohort, "Only 1 normal") == ()


def test_other_labels_are_asked_about():
    sheet = "sample,group\na,ALL\nb,AML\nc,biopsy\n"
    assert asked(sheet=sheet).choices == ("ALL", "AML", "biopsy")
    assert asked(sheet=sheet, normal="all", tumour=["AML"]).choices == ("biopsy",)
    assert asked(sheet=sheet, normal="ALL", tumour="ALL").choices == ("ALL",)
    assert read(sheet=sheet, normal="ALL", tumour="AML", neither="biopsy").groups == ("normal", "tumour", "")


def test_two_columns_of_groups_are_asked_about():
    sheet = "sample,before,after\na,normal,normal\nb,normal,tumour\nc,tumour,tumour\n"
    assert asked(sheet=sheet).choices == ("before", "after")
    assert read(sheet=sheet, group_column="after").groups == ("normal", "tumour", "tumour")


def test_barcodes_give_groups_and_patients():
    cohort = read(TABLE.replace("a,b,c", "TCGA.AB.0001.11A,TCGA-AB-0001-06,TCGA-AB-0002-20A"))
    assert cohort.groups == ("normal", "tumour", "")
    assert cohort.patients == ("TCGA-AB-0001", "TCGA-AB-0001", "TCGA-AB-0002")


def test_patients_from_a_sheet():
    assert read(sheet="sample,group,patient\na,normal,P\nb,tumour,P\nc,tumour,NA\n").patients == (
        "P",
        "P",
        "c",
    )


def test_names_match_through_r_but_an_exact_match_comes_first():
    cohort = read(TABLE.replace("a,b,c", "X1.a,b.1,b-1"), "sample,group\n1-a,normal\nb-1,tumour\n")
    assert (cohort.samples, cohort.groups) == (("X1.a", "b.1", "b-1"), ("normal", "", "tumour"))


def test_samples_named_by_numbers():
    cohort = read(
        TABLE.replace("gene,a,b,c", ",3,1,2"), "row,sample,group\n1,2,normal\n2,3,tumour\n3,1,tumour\n"
    )
    assert cohort.groups == ("tumour", "tumour", "normal")


def test_a_barcode_with_two_files_keeps_both(tmp_path):
    for name in "pqr":
        put(tmp_path, f"{name}.FPKM.txt", "G1\t1.5\nG2\t2.5\n")
    sheet = "File Name,Sample ID,Sample Type\n" + "".join(
        f"{name}.FPKM.txt.gz,TCGA-AB-0001-{code}A,{kind}\n"
        for name, code, kind in (("p", "01", "tumor"), ("q", "01", "tumor"), ("r", "11", "normal"))
    )
    cohort = read_cohort(tmp_path, upload("s.csv", sheet))
    assert cohort.samples[1:] == ("TCGA-AB-0001-01A (q.FPKM.txt)", "TCGA-AB-0001-11A")
    assert set(cohort.patients) == {"TCGA-AB-0001"}
    assert reported(cohort, "with several") == ("TCGA-AB-0001-01A",)


def test_repeated_ids_stay_apart_whatever_the_order():
    table = FPKM.set_axis(["A", "A (1)", "B"] * 20)[1:].drop("A (1)")
    table.loc["A (1)"] = 1.5
    cohorts = [read_cohort(t) for t in (table, table.iloc[::-1, ::-1])]
    first, second = (pd.DataFrame(c.values, c.genes, c.samples) for c in cohorts)
    pd.testing.assert_frame_equal(first, second, check_like=True)
    assert len(first) == len(table) and (first.loc["A (1)"] == 1.5).all()
    assert reported(cohorts[0], "repeated") == ("A", "B")


def test_ids_made_into_dates_are_reported(tmp_path):
    assert reported(read(TABLE + "1-Mar,1,2,3.5\nSEPT2,1,2,3.5\nSep-02,1,2,3.5\n"), "dates") == (
        "1-Mar",
        "Sep-02",
    )
    FPKM.rename({"007": pd.Timestamp("2021-03-01")}).to_excel(tmp_path / "x.xlsx")
    assert reported(read_cohort(tmp_path / "x.xlsx"), "dates") == ("2021-03-01",)


def test_ids_and_symbols():
    assert read("id,a,b\n?|100,1.5,200.5\nTP53|7157,3.5,4.5\n").symbols == ("", "TP53")
    cohort = read("symbol,gene_id,a,b\nX,E1,1.5,200.5\nX,E2,3.5,4.5\n")
    assert (cohort.genes, cohort.symbols) == (("E1", "E2"), ("X", "X"))
    assert read("Hugo_Symbol,Entrez_Gene_Id,a,b\n,17,1.5,200.5\nX,18,3.5,4.5\n").genes == ("17", "X")
    assert read("entrez,a,b\n17,1.5,200.5\n18,3.5,4.5\n").genes == ("17", "18")


def test_a_table_without_ids_keeps_its_first_column():
    table, sheet = "a,b,c\n17,2,300\n5,6,7\n9,1,2\n", "sample,group\na,normal\nb,tumour\nc,tumour\n"
    assert asked(table).keyword == "genes_in"
    cohort = read(table, sheet, scale="linear")
    assert cohort.numbered and cohort.values[0].tolist() == [17, 2, 300]


def test_annotation_ignores_ensembl_versions():
    symbols = upload("genes.tsv", "length\tsymbol\tgene\n5\tKLK3\tENSG00000142515.1\n6\t\tG2\n")
    assert read(TABLE.replace("G1", "ENSG00000142515.13"), annotation=symbols).symbols == ("KLK3", "")
    with pytest.raises(InputError, match="none of the data's genes"):
        read(annotation=symbols)


@pytest.mark.parametrize("cell", ["", "NA", "NaN", "n/a", "null", "#DIV/0!", " "])
def test_a_gene_with_a_missing_cell_is_left_out(cell):
    cohort = read(TABLE + f"G3,1,{cell},3\n")
    assert cohort.genes == ("G1", "G2")
    assert reported(cohort, "1 gene with missing") == ("G3",)


def test_an_empty_sample_is_left_out_and_not_every_gene():
    cohort = read(
        "gene,a,b,c\nG1,1.5,,300.5\nG2,4.5,NA,6.5\n", "sample,group\na,normal\nb,normal\nc,tumour\n"
    )
    assert (cohort.samples, cohort.groups) == (("a", "c"), ("normal", "tumour"))
    assert reported(cohort, "no values") == ("b",)


def test_totals_are_not_genes():
    assert read(TABLE + "Total,6,8,307\n").genes == ("G1", "G2")


def test_files_are_joined_on_the_genes_that_all_have():
    more = "gene,d,e\nG9,1.5,2.5\nG2,7.5,800.5\n"
    cohort = read_cohort([upload("x.csv", TABLE), upload("y.csv", more)])
    assert cohort.values.tolist() == [[4.5, 55.5, 6.5, 7.5, 800.5]]
    assert reported(cohort, "not every file") == ("G1", "G9")


@pytest.mark.parametrize(
    ("values", "suggestion"),
    [("0.5,2.5,9.5,1", "log2"), ("0,12,340,1", "counts"), ("0,12.5,3400,1", "counts")],
)
def test_a_scale_in_doubt_is_asked_about(values, suggestion):
    assert asked(f"gene,a,b,c,d\nG1,{values}\n").suggestion == suggestion


def test_a_whole_genome_leaves_no_doubt():
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(rng.lognormal(3, 2.2, (3000, 1)), (3000, 6))).add_prefix("s")
    counts = counts.rename("g{}".format)
    fpkm = counts / 3.7
    for table, scale in ((counts, "counts"), (fpkm, "linear"), (np.log2(fpkm + 1), "log2")):
        cohort = read_cohort(table)
        assert cohort.scale == scale
        assert reported(cohort, "judged from the values") == ()
    np.testing.assert_allclose(cohort.values, fpkm)

    logged = np.log2(counts + 1)
    logged.loc["__no_feature"] = 22.5
    np.testing.assert_allclose(read_cohort(logged).values, read_cohort(counts).values)


def test_one_round_log_ratio_is_no_offset():
    logs = np.log2(FPKM + 1)
    logs.iloc[0, 0] = -1
    assert read_cohort(logs, scale="log2").values[0, 0] == 0.5


def test_a_column_of_probe_types_does_not_turn_the_table():
    assert read("probe,type,a,b\nx,control,1.5,200.5\ny,main,2.5,3.5\n").genes == ("x", "y")


@pytest.mark.parametrize(
    "top",
    [
        "A study of x, y, z and more, by me\ngene,a,b\ngroup,normal,tumor\n",
        "group,normal,tumor\ngene,a,b\n",
        "gene,a,b\ngroup,0,1\n",
    ],
)
def test_titles_and_groups_around_the_header(top):
    cohort = read(top + "A,1.5,200.5\nB,3.5,4.5\n", normal="0", tumour="1")
    assert (cohort.genes, cohort.samples, cohort.groups) == (("A", "B"), ("a", "b"), ("normal", "tumour"))


def test_a_numeric_column_of_groups():
    table = "sample,A,B,sick\ns1,1.5,200.5,0\ns2,2.5,3.5,1\n"
    cohort = read(table, group_column="sick", normal="0", tumour="1")
    assert (cohort.genes, cohort.groups) == (("A", "B"), ("normal", "tumour"))


def test_a_sheet_for_a_matrix_counts_columns_from_0():
    assert read("0 1 1\n", "sample,group\n0,normal\n2,tumour\n").groups == ("normal", "", "tumour")
    with pytest.raises(InputError, match="numbered from 0"):
        read("0 1 1\n", "sample,group\n1,normal\n2,tumour\n3,tumour\n")


def test_a_rounded_toil_floor_comes_back_as_zero():
    assert read("gene,a,b\nG1,-9.9658,3\n").values.tolist() == [[0, 8 - 0.001]]


def test_negative_linear_values_need_a_floor():
    table = TABLE.replace("2.5", "-20")
    assert "'G1' is -20 in sample 'b'" in str(asked(table))
    assert read(table, floor=2).values[0].tolist() == [2, 2, 300.5]


@pytest.mark.parametrize("reference", [slice(None), slice(12)])
def test_z_scores_are_refused_on_any_scale(reference):
    logs = np.log2(FPKM[FPKM.min(axis=1) > 0])
    among = logs.iloc[:, reference]
    scores = logs.sub(among.mean(axis=1), axis=0).div(among.std(axis=1), axis=0)
    for options in ({}, {"scale": "log2"}, {"scale": "linear", "floor": 0}):
        with pytest.raises(InputError, match="z-scores"):
            read_cohort(scores, **options)


def test_an_unclear_orientation_is_asked_about():
    table = ",A,B\nC,0,1\nD,1,1\nE,1,0\n"
    assert asked(table).choices == ("rows", "columns")
    assert read(table, genes_in="rows").genes == ("C", "D", "E")
    assert read(table, genes_in="columns").genes == ("A", "B")


@pytest.mark.parametrize(("mark", "other"), [(",", "."), (".", ",")])
def test_a_mark_that_may_separate_thousands_is_asked_about(mark, other):
    table = f"gene;a;b\nG1;1{mark}250;812\n"
    assert asked(table).keyword == "decimal"
    assert read(table, decimal=mark, scale="linear").values[0, 0] == 1.25
    assert read(table, decimal=other, scale="linear").values[0, 0] == 1250


def test_data_and_sheet_in_one_workbook(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "x.xlsx") as book:
        FPKM.to_excel(book, sheet_name="FPKM")
        SHEET.to_excel(book, sheet_name="Samples", index=False)
    with pytest.raises(Question, match=r"'FPKM', 'Samples'.*--worksheet"):
        read_cohort(path)
    assert list(read_cohort(path, path, worksheet="FPKM").groups) == GROUPS


def test_too_little():
    for group, cause in (("normal", "no tumour"), ("tumour", "no normal")):
        with pytest.raises(InputError, match=cause):
            discretize(read(sheet=f"sample,group\na,{group}\nb,{group}\n"))


def test_a_saved_analysis_is_data_too(tmp_path):
    save_analysis(path := tmp_path / "x.cchains", cohort := read_cohort(FPKM), Settings())
    assert (
        read_cohort(path).digest == read_cohort(upload(path.name, path.read_bytes())).digest == cohort.digest
    )
    with pytest.raises(InputError, match="no reading options"):
        read_cohort(path, scale="log2")


def test_a_dataframe_is_left_as_it_was():
    logs = np.log2(FPKM + 1)
    read_cohort(logs, scale="log2")
    pd.testing.assert_frame_equal(logs, np.log2(FPKM + 1))


def test_logs_with_no_zero_are_asked_about():
    expressed = FPKM[FPKM.min(axis=1) > 0]
    for least in (0.5, 20):
        text = np.log2(expressed + least + 1).to_csv()
        question = asked(text, scale="log2")
        assert question.keyword == "log_offset"
        answered = read(text, scale="log2", log_offset=question.choices[0])
        np.testing.assert_allclose(answered.values, expressed + least)


def test_a_microarray_needs_no_offset_but_filtered_sequencing_does():
    logs = pd.DataFrame(np.random.default_rng(0).uniform(3, 14, (1200, 4))).add_prefix("s")
    chips = logs.rename("G{}".format).add_prefix("GSM1")
    floored = logs.rename("G{}".format).clip(lower=np.log2(20))
    for table in (chips, floored, logs[:5].rename("{}_s_at".format)):
        np.testing.assert_allclose(read(table.to_csv(), scale="log2").values, 2**table)
    for filtered in (logs.rename(name.format).to_csv() for name in ("ENSG{:011d}", "G{}")):
        assert (asked(filtered).keyword, asked(filtered, scale="log2").keyword) == ("scale", "log_offset")


@pytest.mark.parametrize("scale", ["counts", "linear"])
def test_samples_in_neither_group_change_nothing(scale):
    rng = np.random.default_rng(0)
    table = (FPKM * 50).round().rename({"nan": "NA"})
    others = {"deep": rng.integers(0, 3, len(table)) * 1e6, "empty": 0, "holed": [np.nan, *[5] * 59]}
    alone, among = (read_cohort(each, SHEET, scale=scale) for each in (table, table.assign(**others)))
    assert among.genes == alone.genes and np.isfinite(among.values).all()
    np.testing.assert_array_equal(among.values[:, :-2], alone.values)
    assert among.samples[-2:] == ("deep", "empty")
    assert reported(among, "not in use and with missing values") == ("holed",)


@pytest.mark.parametrize(
    ("text", "genes"),
    [
        (",a,b,c\nTP53,0,1,1\nXYZ,1,1,0\n", ("TP53", "XYZ")),
        ("id,KRAS,XYZ\na,0,1\nb,1,1\nc,1,0\n", ("KRAS", "XYZ")),
        (",N1,T1,T2\nA,0,1,1\nB,1,1,0\n", ("A", "B")),
        ("gene,G1,G2\nP1,0,1\nP2,1,1\n", ("G1", "G2")),
        ("gene,a,b,c\nP1,2.5,1.5,99.5\nP2,1.5,1.5,3.5\n", ("P1", "P2")),
        (",0,1,2\n0,0,1,1\n1,1,1,0\n", ("0", "1")),
        ("0,1,2,3\n0,1,1,0\n1,1,0,0\n", ("0", "1")),
    ],
)
def test_small_tables_are_read_the_right_way_round(text, genes):
    assert read(text).genes == genes


def test_a_heading_that_disagrees_with_the_names_is_asked_about():
    assert asked("gene,a,b,c\nP1,0,1,1\nP2,1,1,0\n").keyword == "genes_in"
    assert asked("sample,a,b,c\nFOXA1,0,1,1\nSPOP,1,1,0\n").keyword == "genes_in"
    assert asked("sample,A549,HELA,K562\nFOO1,0,1,1\nBAR,1,1,0\n").keyword == "genes_in"


def test_numbers_that_fit_the_sheet_both_ways_are_asked_about():
    table = ",7157,1,2\n1,1.5,2.5,99.5\n2,3.5,4.5,5.5\n3,6.5,7.5,8.5\n"
    assert asked(table, "sample,group\n1,normal\n2,tumour\n3,tumour\n").keyword == "genes_in"


@pytest.mark.parametrize("turned", [False, True])
def test_a_nameless_last_column_names_the_rows(turned):
    table = pd.DataFrame([[91.5, 2.5, 7.0], [3.5, 64.5, 8.0]], ["TP53", "PTEN"], ["N1", "N2", "T1"])
    written = table.T if turned else table
    text = written.assign(**{"": written.index}).to_csv(index=False)
    sheet = upload("s.csv", "group,age,\nnormal,50,N1\nnormal,61,N2\ntumour,70,T1\n")
    cohort = read_cohort(upload("x.csv", text), sheet)
    assert cohort.to_frame().to_dict() == table.to_dict()
    assert (cohort.groups, cohort.clinical["age"].tolist()) == (("normal", "normal", "tumour"), [50, 61, 70])


def test_the_header_of_r_may_be_padded_by_a_spreadsheet():
    cohort = read_cohort(upload("x.csv", "N1,T1,symbol,\n7157,91.5,2.5,TP53\n5728,3.5,64.5,PTEN\n"))
    assert (cohort.genes, cohort.samples) == (("7157", "5728"), ("N1", "T1"))
