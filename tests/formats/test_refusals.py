"""Broken and oversized files get one line that names the cause."""

import gzip
import io
import tarfile
import tracemalloc
import zipfile
from functools import reduce
from types import SimpleNamespace

import numpy as np
import openpyxl
import psutil
import pytest
from layouts import FPKM, TSV, rows, upload

from cchains_core import Cancelled, InputError
from cchains_core.formats.grids import sources
from cchains_core.formats.reading import read_cohort
from cchains_core.memory import NoRoom

TABLE = "gene,a,b,c\nG1,1.5,2.5,300.5\nG2,4.5,5.5,6.5\nG3,7.5,8.5,9.5\n"


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def tarred(**members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, text in members.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def refusal(*arguments, **options):
    with pytest.raises(InputError) as raised:
        read_cohort(*arguments, **options)
    assert "\n" not in str(raised.value) and len(str(raised.value)) < 400
    return str(raised.value)


BROKEN = {
    "empty": ("", "is empty"),
    "blank": ("\n \n,,\n", "is empty"),
    "header only": ("gene,a,b\n", "no rows below"),
    "one column": ("G1\nG2\nG3\n", "one column"),
    "short row": (TABLE.replace("5.5,", ""), "line 3 ('G2') has 3 cells, not 4"),
    "long row": (TABLE.replace("5.5", "5,5"), "line 3 ('G2') has 5 cells, not 4"),
    "cut short": (TABLE[:-6], "line 4 ('G3') has 3 cells, not 4; the file may be cut short"),
    "header short": (TABLE.replace(",c", ""), "line 1: the header is one name short"),
    "nameless column": (TABLE.replace(",b", ","), "column 3 has no name"),
    "word": (TABLE.replace("5.5", "high"), "line 3, column 'b': 'high' is not a number"),
    "word in the first row": (TABLE.replace("1.5", "<0.1"), "line 2, column 'a': '<0.1' is not a number"),
    "two decimal marks": (
        TABLE.replace("5.5", '"5,5"'),
        "line 3, column 'b': '5,5' does not have the decimal",
    ),
    "infinity": (TABLE.replace("5.5", "inf"), "'G2' is inf in sample 'b'"),
    "open quote": (TABLE.replace("G2", '"G2'), "line 3: a quotation mark is never closed"),
    "two open quotes": (TABLE.replace("G1", '"G1').replace("G3", '"G3'), "line 2: a quotation mark"),
    "repeated sample": (TABLE.replace(",c", ",a"), "Sample 'a' appears more than once"),
    "all missing": ("gene,a,b\nG1,1,\nG2,,2\n", "Every gene"),
    "a sheet": ("sample,group\na,normal\nb,tumour\n", "no columns of numbers"),
    "test results": (",baseMean,log2FoldChange,padj\nG1,200.5,1.5,0.1\n", "differential expression test"),
    "long format": ("gene,sample,value\nA,s1,1\nA,s2,2\n", "pivot it"),
    "only totals": ("gene,a,b\nTotal,1,2\n", "no genes"),
    "binary": (np.random.default_rng(0).bytes(9000), "binary file"),
    "cut gzip": (gzip.compress(TSV.encode())[:-20], "cut short"),
    "cut zip": (zipped(x=TSV)[:-30], "cut short"),
    "cut tar": (tarred(x=TSV)[:5000], "cut short"),
    "tar cut between files": (tarred(x=TABLE, y=TABLE)[:1024], "cut short"),
    "cut parquet": (FPKM.to_parquet()[:-9], "cut short"),
    "broken workbook": (zipped(**{"[Content_Types].xml": "<"}), "not a workbook"),
    "archives within archives": (reduce(lambda inner, _: zipped(x=inner), range(5), TABLE), "unpack it"),
    "a cut archive in an archive": (zipped(x=zipped(y=TSV)[:-30]), "cut short"),
    "cut h5ad": (b"\x89HDF\r\n\x1a\n" + bytes(500), "cut short"),
    "empty zip": (zipped(), "holds no files"),
    "cut gct": ("#1.2\n3\t1\nName\tDescription\ta\nG1\tx\t1\n", "states 3 genes but holds 1"),
    "wrong gct": ("#1.2\n1\t2\nName\tDescription\ta\nG1\tx\t1\n", "states 2 samples but its header has 1"),
    "empty geo": (
        '!Series_title\t"x"\n!series_matrix_table_begin\n"ID_REF"\t"GSM1"\n!series_matrix_table_end\n',
        "RNA-seq",
    ),
    "cut geo": ('!Series_title\t"x"\n!series_matrix_table_begin\n"ID_REF"\t"GSM1"\nG1\t100.5\n', "cut short"),
    "ragged matrix": ("0 1 1\n1 0\n", "line 2 has 2 values, not 3"),
    "2 in a matrix": ("0 1 1\n1 2 0\n", "line 2, column 2: '2' is not 0 or 1"),
    "hole in a matrix": ("0,1,1\n1,,0,1\n", "line 2, column 2: '' is not 0 or 1"),
    "too many genes": ("gene,a\n" + "G,1\n" * 101_000, "up to 100,000 genes"),
    "too many samples": ("0 " * 20_001 + "\n", "20,000 samples"),
    "endless blank lines": (gzip.compress(b"\n" * 10**7, 1), "over 1,000,000 lines"),
    "endless line": (gzip.compress(b"a," * 10**7, 1), "line of over 16 MB"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_file(case):
    content, cause = BROKEN[case]
    assert cause in refusal(upload("x", content))


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("", "s is empty"),
        ("sample,group\nx,normal\n", "None of the data's samples ('a', 'b' and 1 more) is in s ('x')"),
        ("sample\na\nb\n", "no column of groups"),
        ("sample,group\na,normal\na,tumour\n", "lists 'a' as 'normal', 'tumour' (lines 2, 3)"),
        ("sample,group\na,normal\nb,tumour,x\n", "line 3"),
        ("2 2 1\n# normal tumour\n0 1\n", "labels 2 samples but the data has 3"),
        ("3 2 1\n# normal tumour\n0 1\n", "states 3 samples but labels 2"),
    ],
)
def test_a_broken_sheet(sheet, cause):
    assert cause in refusal(upload("x", TABLE), upload("s", sheet))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scale": "log2"}, "too large for a log2 value"),
        ({"scale": "binary"}, "only 0 and 1"),
        ({"scale": "log3"}, "scale must be"),
        ({"log_offset": 1}, "goes with a log scale"),
        ({"scale": "counts", "unit": "normalised"}, "not normalised"),
        ({"drop": "z"}, "no sample of that name"),
        ({"floor": -1}, "0 or more"),
    ],
)
def test_options_that_do_not_fit(options, cause):
    assert cause in refusal(upload("x", TABLE), **options)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"x": TABLE, "y": TABLE}, "Sample 'a' is in both x and y"),
        ({"x": TABLE, "y": "gene,d,e\nZ,1.5,200.5\n"}, "share no gene ids"),
        ({"x": "G1\t1\nG2\t2\n", "y": "G1\t1\n"}, "y has 1 gene and x has 2; it may be cut short"),
        ({"x.FPKM.txt": "G1\t1.5\n", "y.FPKM-UQ.txt": "G1\t1.5\n"}, "mix GDC FPKM"),
        ({"x": rows(FPKM.iloc[:, :1]), "y": rows(np.log2(FPKM.iloc[:, :1] + 1))}, "different scales"),
        ({"x": TSV, "y": (FPKM > 1).add_suffix("y").to_csv()}, "y holds 0s and 1s"),
    ],
)
def test_files_that_do_not_belong_together(files, cause):
    assert cause in refusal([upload(name, text) for name, text in files.items()])


def test_a_missing_path_or_an_empty_folder(tmp_path):
    assert "no file or folder" in refusal(tmp_path / "x")
    assert "holds no files" in refusal(tmp_path)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "x").open("wb") as file:
        file.truncate(sources.MAX_BYTES + 1)
    assert "over 4 GB" in refusal(tmp_path / "x")


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: zipped(x=text),
        lambda text: gzip.compress(tarred(x=text)),
    ],
)
@pytest.mark.parametrize(
    "text", ["gene,a\n" + "G,1.5\n" * 50_000, "0 1 1\n" * 50_000], ids=["table", "matrix"]
)
def test_an_archive_that_expands_past_the_limit(pack, text, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 100_000)
    assert "GB unpacked" in refusal(upload("x", pack(text)))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"ab," * 5_000_000, "5,000,000 columns"),
        (b"1\t" * 5_000_000, "columns"),
        (b"#" + b"ab\t" * 100_000, "comments"),
        (b"#" * 10**7, "comments"),
    ],
    ids=["columns", "columns of 0/1", "cells in comments", "long comments"],
)
def test_a_small_gzip_of_huge_lines_is_refused_in_little_memory(line, cause):
    file = upload("x", gzip.compress(line + b"\n", 1) * (2 * 10**8 // len(line)))
    tracemalloc.start()
    try:
        assert cause in refusal(file)
        assert tracemalloc.get_traced_memory()[1] < 2e8
    finally:
        tracemalloc.stop()


def test_a_table_that_will_not_fit_in_memory(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=5 * 10**7))
    text = "gene," + ",".join(f"s{n}" for n in range(2000)) + "\n" + ("G" + ",0" * 2000 + "\n") * 3000
    with pytest.raises(NoRoom, match=r"GB of memory and 0\.1 GB is free"):  # which the dashboard tries again
        read_cohort(upload("x", text))


def test_the_data_given_as_the_sheet_is_refused_unread():
    text = "gene," + ",".join(f"s{n}" for n in range(600)) + "\n" + ("G" + ",1.5" * 600 + "\n") * 2000
    with pytest.raises(InputError, match="not a sample sheet; give it as the data"):
        read_cohort(upload("sheet", "sample,group\ns0,normal\n"), upload("x", text))


def test_a_workbook_with_a_stray_cell_far_away(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "x.xlsx")
    assert "GB of memory" in refusal(tmp_path / "x.xlsx")


def test_reading_can_be_cancelled():
    def cancel(step, done):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_cohort(upload("x", TABLE), progress=cancel)
