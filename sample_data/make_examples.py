"""Remake ``bladder/`` and ``thesis/``. The README beside this script says how to run it."""

import argparse
import warnings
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


def write_bladder(rda: Path, out: Path) -> None:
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
    expression.set_axis(names, axis=1).to_csv(
        out / "expression.tsv", sep="\t", index_label="probe", float_format="%.4f"
    )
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
    write_bladder(parser.parse_args().rda, HERE / "bladder")
    write_thesis(HERE / "thesis")
