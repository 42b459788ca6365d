import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from interpretation.make_gseapy_output import LISTED, measured
from scipy import stats

from cchains_core import Cohort, InputError, discover, enrich, module_table
from cchains_core.genes.pathways import built_in

MITOSIS = ["CDK1", "PLK1", "BUB1", "CCNB1", "AURKB", "TOP2A", "CDC20", "CENPA"]


def cohort_of(genes):
    return Cohort.from_array(np.ones((len(genes), 2)), genes=list(genes))


@pytest.mark.parametrize("by", ["symbol", "entrez"])
def test_enrichment_agrees_with_gseapy(by):
    theirs = pd.read_csv(Path(__file__).with_name("gseapy-1.3.1.tsv"), sep="\t", index_col=0)
    ours = enrich(cohort_of(measured().index if by == "symbol" else measured()), LISTED)
    ours.index = ours.source + ": " + ours.pathway
    assert sorted(ours.index) == sorted(theirs.index) and ours.p.is_monotonic_increasing
    theirs = theirs.loc[ours.index]
    assert (ours.overlap.astype(str) + "/" + ours["size"].astype(str) == theirs.Overlap).all()
    assert np.allclose(ours.p, theirs["P-value"], rtol=1e-8, atol=0)
    # GSEApy corrects only for the pathways that meet the list, which is fewer than were tested.
    ids = set(measured())
    tested = sum(not ids.isdisjoint(genes) for genes in built_in().members)
    q = stats.false_discovery_control([*theirs["P-value"], *[1] * (tested - len(ours))])
    assert np.allclose(ours.q, q[: len(ours)], rtol=1e-8, atol=0)


def test_non_coding_genes_and_repeated_probes_change_nothing():
    coding = [*MITOSIS, *measured().index[:300]]
    plain = enrich(cohort_of(coding), MITOSIS)
    genes = [*coding, *(f"MIR{n}" for n in range(500, 900)), "probe"]
    wider = Cohort.from_array(np.ones((len(genes), 2)), genes=genes, symbols={"probe": "CDK1"})
    pd.testing.assert_frame_equal(enrich(wider, [*MITOSIS, "MIR600", "absent"]), plain)


def test_a_gmt_file_is_read_as_tools_and_spreadsheets_write_it():
    cohort = cohort_of(["ENSG00000157554.3", "ENSG00000141510", "ENSG00000183508", "mine", "other"])
    text = '﻿first\thttp://x\terg,1.0\t7157\t\t\r\n\r\n"se,cond"\t\tFAM46C\tmine\tmine\tabsent\r\n'
    for content in (text.encode(), gzip.compress(text.encode())):
        found = enrich(cohort, ["ERG", "TP53", "mine"], pathways=io.BytesIO(content))
        assert found[["pathway", "overlap", "size", "genes"]].to_numpy().tolist() == [
            ["first", 2, 2, "ERG, TP53"],
            ["se,cond", 1, 2, "mine"],
        ]
    with pytest.raises(InputError, match="holds no gene sets"):
        enrich(cohort, ["ERG"], pathways=io.BytesIO(b"ERG\nTP53\n"))
    with pytest.raises(InputError, match="no gene called 'absent'"):
        enrich(cohort, ["absent"])
    assert enrich(cohort, []).empty and enrich(cohort, ["other"]).empty


@pytest.fixture(scope="module")
def planted():
    """Simulated: one module of mitotic genes and one of made-up genes, among genes that never change."""
    genes = [*MITOSIS, *(f"sim{n}" for n in range(6)), *measured().index[:1500].difference(MITOSIS)]
    values, tumour = np.full((len(genes), 90), 8.0), np.arange(90) >= 10
    values[:8, 10:50], values[8:14, 11::2] = 40, 1
    values[0, 10] = values[8, 11] = 8
    return Cohort.from_array(values, genes=genes, groups=np.where(tumour, "tumour", "normal").tolist())


def test_modules_go_by_their_pathway_or_their_leading_genes(planted):
    network = discover(planted, preset="modules")
    first, second = module_table(network).itertuples()
    assert (first.module, first.direction, first.size, first.tumour_share) == ("M1", "up", 8, 0.5)
    assert first.leading_genes.endswith("CDK1") and first.normal_share == 0 and first.q < 1e-8
    assert enrich(network, "M1").loc[0, ["pathway", "q"]].tolist() == [first.pathway, first.q]
    assert (second.name, second.direction, second.pathway) == ("sim1, sim2", "down", "")
    assert network.vertex_set.labels[second.Index] == "M2 sim1, sim2 down"
    own = module_table(network, pathways={"MY_SET": [f"sim{n}" for n in range(6)]})
    assert own.name.tolist() == ["AURKB, BUB1", "MY SET"]
    assert module_table(discover(planted)).columns.equals(own.columns)
