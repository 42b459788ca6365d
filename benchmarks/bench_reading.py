"""Reading the whole prostate cohort in the forms that users bring, and how the cost grows with the file."""

import gzip
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import Figure, prad, prad_cohort, process, seconds
from cchains_core.formats.examples import load_example
from cchains_core.formats.reading import read_cohort

_TO_MATRIX = "import sys, cchains_core as c; c.discretize(c.read_cohort(*sys.argv[1:]))"


def measure() -> Iterator[Figure]:
    """Yield the figures. Those "to the 0/1 matrix" are of a fresh process, start-up included."""
    for every in (25, 5, 1):
        table = prad(every) / "fpkm.tsv"
        what = f"{table.stat().st_size / 1e6:.0f} MB table"
        yield from _to_matrix(what, table, prad(every) / "samples.tsv", 6 if every == 1 else None)
    gdc = prad(1, "gdc")
    yield from _to_matrix("551 GDC files", gdc / "gdc", gdc / "gdc_sample_sheet.tsv", 12)

    matrix = prad(1, "binary") / "compressed_sample.txt"
    yield Figure("read the 52 MB 0/1 matrix", "python", seconds(lambda: read_cohort(matrix)), target=0.15)
    yield Figure("read the bladder example", "python", seconds(load_example))
    with tempfile.TemporaryDirectory() as scratch:
        for form, path in _other_forms(Path(scratch)):
            spent = seconds(lambda path=path: read_cohort(path), repeats=1)  # type: ignore[misc]
            yield Figure(f"read a fifth of the cohort: {form}", "python", spent)


def _to_matrix(what: str, data: Path, sheet: Path, target: float | None) -> Iterator[Figure]:
    spent, peak = process(sys.executable, "-c", _TO_MATRIX, data, sheet)
    yield Figure(f"{what} to the 0/1 matrix", "python", spent, target=target)
    yield Figure(f"{what}, peak memory", "python", peak, "GB", 2 if target else None)


def _other_forms(folder: Path) -> Iterator[tuple[str, Path]]:
    table, cohort = prad(5) / "fpkm.tsv", prad_cohort(5)
    yield "TSV", table

    with table.open("rb") as plain, gzip.open(path := folder / "x.tsv.gz", "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed)
    yield "gzipped", path

    frame = cohort.to_frame()
    frame.to_parquet(path := folder / "x.parquet")
    yield "Parquet", path

    pyarrow.csv.write_csv(pa.Table.from_pandas(frame.T.reset_index(names="sample")), path := folder / "x.csv")
    yield "samples in rows, with quoted names", path

    (path := folder / "x2.csv").write_text(table.read_text().replace("\t", ";").replace(".", ","))
    yield "semicolons and decimal commas", path

    (path := folder / "unicode.txt").write_text(table.read_text(), encoding="utf-16")
    yield "Excel's Unicode text", path

    logs = pa.Table.from_pandas(np.log2(frame + 1).round(4).reset_index())  # type: ignore[attr-defined]
    pyarrow.csv.write_csv(logs, path := folder / "logs.csv")
    yield "logs, whose base and offset are judged", path
