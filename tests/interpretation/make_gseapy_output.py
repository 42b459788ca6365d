"""Remake gseapy-1.3.1.tsv: GSEApy's test of one list against the built-in pathways. Needs that version."""

from pathlib import Path

import pandas as pd

from cchains_core.genes.catalogue import TABLES

LISTED = [
    "CDK1",
    "PLK1",
    "BUB1",
    "CCNB1",
    "AURKB",
    "TOP2A",
    "MKI67",
    "TP53",
    "KRT5",
    "KRT14",
    "ACTG2",
    "MYH11",
    "CD3D",
    "CD3E",
    "KLK3",
    "OR4F5",
]


def measured():
    """Return the Entrez id of some protein-coding genes by symbol: the listed, and two in three others."""
    genes = pd.read_parquet(TABLES / "genes.parquet").query("type == 'protein-coding'")
    genes = genes.dropna(subset=["symbol", "entrez"]).drop_duplicates("symbol", keep=False)
    ids = genes[genes.entrez.str.len() == 1].set_index("symbol").entrez.str[0]
    return ids[(ids.astype(int) % 3 > 0) | ids.index.isin(LISTED)]


if __name__ == "__main__":
    import gseapy

    lines = (line.split("\t") for line in (TABLES / "pathways.gmt").read_text("utf-8").splitlines())
    symbols = {entrez: symbol for symbol, entrez in measured().items()}
    sets = {f"{source}: {name}": [symbols.get(g, g) for g in genes] for name, source, *genes in lines}
    found = gseapy.enrich(LISTED, sets, background=list(symbols.values())).results
    found = found.sort_values("P-value")[["Term", "Overlap", "P-value"]]
    found.to_csv(Path(__file__).with_name(f"gseapy-{gseapy.__version__}.tsv"), sep="\t", index=False)
