"""Remake ``bladder/`` and ``thesis/``. The README beside this script says how to run it."""

import argparse
import gzip
import warnings
from itertools import dropwhile, takewhile
from pathlib import Path

import numpy as np
import pandas as pd
import rdata

HERE = Path(__file__).resolve().parent
N_PROBES = 2000

# The individuals, from 1, in whom each variable is 1.
TABLES = {
    "table-2.2": {"i": [1, 2, 3, 4, 5, 6], "j": [3, 4, 5, 6, 7, 8, 9], "k": [5, 6, 7, 8, 9, 10, 11, 12]},
    "table-2.3": {"i": [1, 2, 3, 4, 5, 6], "j": [1, 2, 3, 4, 5, 6, 7], "k": [1, 2, 3, 4, 5, 6, 7, 8]},
    "table-2.4": {"i": [1, 2, 3, 4, 5, 6], "j": [1, 2, 3, 4, 5, 7, 8], "k": [1, 2, 3, 4, 5, 6, 9, 10]},
}
SECTION_3_2 = ("01100000", "01111111", "00011111", "01011111", "00010110", "11111110")


def probe_symbols(soft: Path) -> pd.Series:
    """Return the symbol of each HG-U133A probe, from GEO's record GPL96 in a SOFT file.

    Of a probe's several genes, the first with a real symbol is taken.
    """
    with gzip.open(soft, "rt", errors="replace") as file:
        record = dropwhile(lambda line: line.strip() != "^PLATFORM = GPL96", file)
        table = dropwhile(lambda line: not line.startswith("ID\t"), record)
        header, *rows = (line.split("\t") for line in takewhile(lambda line: line[0] != "!", table))
    genes = pd.DataFrame(rows, columns=header).set_index("ID")["Gene Symbol"].str.split(" /// ")
    return genes.map(lambda names: min(names, key=lambda name: name.startswith(("LOC", "hCG_"))))


def write_bladder(rda: Path, symbols: pd.Series, out: Path) -> None:
    """Write the normal and cancer samples, and the probes whose log2 values vary most among them."""
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Missing constructor|Unknown encoding"
        )  # neither affects the values
        study = rdata.read_rda(rda)["bladderEset"]
    samples = study.phenoData.data.query("cancer != 'Biopsy'")
    expression = study.assayData["exprs"].to_pandas()[samples.index]
    expression = expression[~expression.index.str.startswith("AFFX")]  # the array's control probes
    expression = expression[expression.var(axis=1).rank(ascending=False, method="first") <= N_PROBES]
    names = samples.index.str.removesuffix(".CEL")
    sheet = {
        "sample": names,
        "group": np.where(samples["cancer"] == "Normal", "normal", "tumour"),
        "outcome": samples["outcome"],
        "batch": samples["batch"].astype(int),
    }
    out.mkdir(exist_ok=True)
    expression.columns = names
    expression.insert(0, "symbol", symbols)
    expression.to_csv(out / "expression.tsv", sep="\t", index_label="probe", float_format="%.4f")
    pd.DataFrame(sheet).to_csv(out / "samples.tsv", sep="\t", index=False)


def write_thesis(out: Path) -> None:
    """Write the worked examples."""
    out.mkdir(exist_ok=True)
    for name, variables in TABLES.items():
        rows = {
            variable: {f"S{n}": int(n in ones) for n in range(1, 23)} for variable, ones in variables.items()
        }
        pd.DataFrame(rows).T.to_csv(out / f"{name}.tsv", sep="\t", index_label="gene")
    (out / "section-3.2.txt").write_text("".join(" ".join(row) + "\n" for row in SECTION_3_2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rda", type=Path, help="bladderdata.rda, from the bladderbatch package")
    parser.add_argument("soft", type=Path, help="GSE781_family.soft.gz, from the GEOquery package")
    arguments = parser.parse_args()
    write_bladder(arguments.rda, probe_symbols(arguments.soft), HERE / "bladder")
    write_thesis(HERE / "thesis")
