"""Remake the bundled tables of genes and pathways. The README beside them says how to run this."""

import lzma
import re
import sqlite3
import statistics
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

TABLES = Path(__file__).resolve().parents[1] / "cchains_core" / "genes" / "tables"
TYPES = {
    "protein.coding": "protein-coding",
    ".*pseudo.*": "pseudogene",
    "(IG|TR)_._gene": "immune receptor",
    ".*RNA|ribozyme": "non-coding RNA",
}
ROLES = {"oncogene": "oncogene", "tsg": "suppressor"}


def make_genes(oncoref: Path, ncbi: Path) -> None:
    """Write a row for each gene, with all the ids and old symbols that mean it."""

    def read(name: str) -> pd.DataFrame:
        with zipfile.ZipFile(oncoref).open(f"oncoref/data/{name}") as file:
            return pd.read_csv(file, dtype=str, compression="gzip" if name.endswith(".gz") else None)

    def query(sql: str) -> pd.DataFrame:
        return pd.read_sql(sql, sqlite3.connect(ncbi))

    genes = read("canonical-gene-space.csv.gz").set_index("ensembl_gene_id")
    genes = genes.rename(columns={"biotype": "type", "seqname": "chromosome"})
    entrez = read("ncbi-entrez-gene-mappings.csv.gz").set_index("entrez_id").canonical_ensembl_gene_id
    by_symbol = genes.symbol.dropna().drop_duplicates(keep=False)
    by_symbol = pd.Series(by_symbol.index, by_symbol)

    # NCBI's table adds the genes that Ensembl lacks, and Ensembl ids that have since been retired.
    others = query(
        "SELECT gene_id, symbol, gene_type AS type, MIN(chromosome) AS chromosome FROM genes "
        "JOIN gene_info USING (_id) JOIN genetype USING (_id) LEFT JOIN chromosomes USING (_id) "
        "WHERE gene_type != 'biological-region' GROUP BY gene_id"
    ).set_index("gene_id")
    entrez = entrez.combine_first(others.symbol.map(by_symbol).dropna())
    current = others.index
    # Where several current Entrez ids lead to one gene, the one of its name keeps it.
    leads_to = entrez.reindex(current).dropna()
    rightful = others.symbol[leads_to.index] == leads_to.map(genes.symbol)
    entrez = entrez.drop(leads_to.index[~rightful & leads_to.isin(leads_to[rightful])])
    others = others[~others.index.isin(entrez.index)]
    entrez = pd.concat([entrez, others.index.to_series()])
    genes = pd.concat([genes[others.columns], others])
    retired = query("SELECT ensembl_id, gene_id FROM ensembl JOIN genes USING (_id)")
    ensembl = pd.concat([
        genes.index[genes.index.str.startswith("ENSG")].to_series(),
        read("ensembl-id-aliases.csv").set_index("alt_haplotype_id").primary_contig_id,
        retired.drop_duplicates("ensembl_id", keep=False).set_index("ensembl_id").gene_id.map(entrez),
    ])  # fmt: skip
    aliases = read("ncbi-symbol-synonyms.csv.gz").drop_duplicates("alias", keep=False).set_index("alias")
    old = aliases.official_symbol
    old = old[old.index.str.fullmatch(r"[A-Z][\w.-]+") & ~old.index.isin(genes.symbol)]

    drivers = read("cancer-driver-genes.csv").groupby("Ensembl_Gene_ID").Function
    roles = drivers.agg(
        lambda called: statistics.multimode(ROLES[role.split()[-1]] for role in called.dropna())
    )
    genes["cancer_gene"] = roles.map(lambda found: found[0] if len(found) == 1 else "driver")
    genes["type"] = genes.type.map(
        lambda given: next((name for pattern, name in TYPES.items() if re.fullmatch(pattern, given)), "other")
    )
    spellings = {
        "ensembl": ensembl,
        "entrez": entrez[entrez.index.isin(current)],
        "other_entrez": entrez[~entrez.index.isin(current)],
        "old_symbols": old.map(by_symbol),
    }
    for column, names in spellings.items():
        names = names[~names.index.duplicated()].dropna()
        genes[column] = names.index.to_series().groupby(names.to_numpy()).agg(list)
    # A symbol that several rows share means the first of them.
    genes = genes.iloc[np.lexsort((genes.entrez.isna(), genes.type != "protein-coding"))]
    genes.to_parquet(TABLES / "genes.parquet", index=False, compression="zstd", compression_level=19)


def make_pathways(msigdbr: Path) -> None:
    """Write Hallmark and Reactome as a GMT file of Entrez ids, with readable names."""
    import rdata

    tables, store = {}, msigdbr.with_suffix(".rdb").read_bytes()
    for name, (start, size) in rdata.read_rds(msigdbr.with_suffix(".rdx"))["variables"].items():
        raw = lzma.decompress(
            store[start + 5 : start + size], lzma.FORMAT_RAW, None, [{"id": lzma.FILTER_LZMA2}]
        )
        tables[name] = rdata.conversion.convert(rdata.parser.parse_data(raw, extension=".rds"))
    members = (
        tables["msigdbr_geneset_genes"].merge(tables["msigdbr_genes"]).groupby("gs_id").human_entrez_gene
    )
    lines = []
    for found in tables["msigdbr_genesets"].itertuples():
        if found.gs_cat == "H":
            source, name = "Hallmark", _hallmark_name(found.gs_name)
        elif found.gs_subcat == "CP:REACTOME":
            source, name = "Reactome", " ".join(found.gs_description.split())
        else:
            continue
        lines.append("\t".join([name, source, *map(str, sorted(set(members.get_group(found.gs_id))))]) + "\n")
    (TABLES / "pathways.gmt").write_text("".join(sorted(lines)), encoding="utf-8")


def _hallmark_name(name: str) -> str:
    """Turn HALLMARK_E2F_TARGETS into "E2F targets"."""
    special = {"DN": "down", "TNFA": "TNF-alpha", "NFKB": "NF-kB", "MTORC1": "mTORC1", "P53": "p53"}
    capitals = r".*\d.*|DNA|UV|MYC|KRAS|TGF|WNT|JAK|AKT|MTOR"
    words = [special.get(w) or (w if re.fullmatch(capitals, w) else w.lower()) for w in name.split("_")[1:]]
    text = " ".join(words)
    return text if words[0] in special.values() else text[0].upper() + text[1:]


if __name__ == "__main__":
    make_genes(Path(sys.argv[1]), Path(sys.argv[2]))
    make_pathways(Path(sys.argv[3]))
