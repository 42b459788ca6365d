import numpy as np
import pandas as pd
import pytest

from cchains_core import Cohort, read_cohort
from cchains_core.cohort.gene_ids import find_genes
from cchains_core.genes.catalogue import TABLES, gene_facts

ENTREZ = {
    "7157": "TP53", "5728": "PTEN", "2078": "ERG", "23600": "AMACR", "8405": "SPOP", "56165": "TDRD1",
    "354": "KLK3", "50652": "PCA3", "79054": "TRPM8", "85414": "SLC45A3",
}  # fmt: skip
MOUSE_ENTREZ = [22059, 19211, 13876, 17117, 20747, 83561, 17869, 11835, 16653, 12189, 13649, 11461, 14433]


def symbols_of(genes, **given):
    return Cohort.from_array(np.ones((len(genes), 2)), genes=list(genes), **given).symbols


def test_human_ids_get_symbols():
    genes = ["ENSG00000157554.19", "ensg00000141510", "ENSG00000182378.14_PAR_Y", "ENSG00000006074", "mine"]
    assert symbols_of(genes) == ("ERG", "TP53", "PLCXD1", "CCL18", "")
    assert symbols_of(ENTREZ) == tuple(ENTREZ.values())


def test_repeated_ids_get_symbols_and_are_still_found_by_id():
    table = pd.DataFrame({"gene": [*ENTREZ, "7157"], "a": np.arange(11) + 0.5, "b": 100.5})
    cohort = read_cohort(table, scale="linear")
    assert find_genes(cohort, ["7157", "tp53"]) == {"7157": [0, 10], "tp53": [0, 10]}


def test_a_few_entrez_ids_are_known_by_their_heading_or_by_being_cancer_genes():
    assert symbols_of([7157, 5728, 2078, 367, 354]) == ("TP53", "PTEN", "ERG", "AR", "KLK3")
    table = pd.DataFrame({"Entrez_Gene_Id": [354, 2078, 22059], "a": [0.5, 70.1, 3], "b": [100.5, 2, 9.9]})
    assert read_cohort(table, scale="linear", genes_in="rows").symbols == ("KLK3", "ERG", "")


def test_own_symbols_win_and_are_not_given_twice():
    genes = ["ENSG00000157554", "ENSG00000141510", "ENSG00000171862"]
    assert symbols_of(genes, symbols=["TP53", "", ""]) == ("TP53", "", "PTEN")


@pytest.mark.parametrize("size", [1, 3, 10, 400, 20_000])
@pytest.mark.parametrize("first", [0, 1, 1001])
def test_row_numbers_are_no_entrez_ids(size, first):
    assert not any(symbols_of(range(first, first + size)))


def test_filtered_row_numbers_and_other_species_are_no_entrez_ids():
    random = np.random.default_rng(0)
    for size, rows in [(50, 1000), (100, 10_000), (2000, 20_000), (20, 60_000)]:
        assert not any(symbols_of(1 + random.choice(rows, size, replace=False)))
    assert not any(symbols_of([*MOUSE_ENTREZ, 7157]))
    assert not any(symbols_of(["ENSMUSG00000059552", "ENSGALG00000016059", "ENSG000001415101"]))


def test_facts_are_found_by_id_symbol_or_old_symbol():
    facts = gene_facts(("ENSG00000133703", "probe", "mine", "FAM46C", "Kras"), ("", "DDX3Y", "", "", ""))
    assert facts.chromosome.tolist() == ["12", "Y", "", "1", ""]
    assert facts.cancer_gene.tolist() == ["oncogene", "", "", "", ""]


def test_the_tables_are_whole_and_small():
    assert pd.read_parquet(TABLES / "genes.parquet").cancer_gene.count() == 299
    assert sum(file.stat().st_size for file in TABLES.glob("*.*")) < 5e6
