"""Every form that holds the same numbers gives the same network."""

import numpy as np
import pandas as pd
import pytest
from layouts import FPKM, GENES, GROUPS, LAYOUTS, SAMPLES, SHEET, SYMBOLS, put, rows, with_sheet

from cchains_core import Cohort, discover, discretize
from cchains_core.formats.reading import read_cohort


def arcs(cohort):
    return sorted(
        discover(discretize(cohort, preset="thesis"))
        .arcs[["cause", "effect", "directed"]]
        .itertuples(index=False)
    )


@pytest.fixture(scope="module")
def expected():
    found = arcs(Cohort.from_array(FPKM, genes=GENES, groups=GROUPS))
    assert len(found) > 50
    return found


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_values_and_arcs(name, tmp_path, expected):
    cohort = read_cohort(**LAYOUTS[name](tmp_path))
    assert arcs(cohort) == expected
    assert (cohort.groups.count("normal"), len(cohort.samples)) == (12, 36)
    read = np.sort(cohort.values[[cohort.genes.index(gene) for gene in GENES]], axis=1)
    np.testing.assert_allclose(read, np.sort(FPKM, axis=1), rtol=1e-10 if cohort.scale == "log2" else 0)
    assert not [note for note in cohort.notes if note.warning]


@pytest.mark.parametrize("name", ["gdc_star_in_a_tar", "gct_1_2_with_cls", "gct_1_3"])
def test_symbols_in_the_file_are_kept(name, tmp_path):
    assert list(read_cohort(**LAYOUTS[name](tmp_path)).symbols) == SYMBOLS


@pytest.fixture(scope="module")
def altered():
    return discretize(
        Cohort.from_array(FPKM, genes=GENES, samples=SAMPLES, groups=GROUPS), preset="thesis"
    ).to_frame()[:-1]


@pytest.mark.parametrize("spelling", [int, float, bool])
@pytest.mark.parametrize("turned", [False, True])
def test_a_named_table_of_alterations(spelling, turned, altered, tmp_path, expected):
    table = altered.astype(spelling)
    cohort = read_cohort(put(tmp_path, "x.csv", (table.T if turned else table).to_csv()))
    assert cohort.binary
    assert arcs(cohort) == expected


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";", "  "])
@pytest.mark.parametrize("end", ["\n", " \r\n", "\r", "\n\n"])
def test_the_thesis_matrix(separator, end, altered, tmp_path):
    text = end.join(separator.join(map(str, row)) for row in altered.to_numpy())
    for last in ("", end):
        cohort = read_cohort(put(tmp_path, "sample.txt", text + last))
        assert cohort.numbered and not any(cohort.groups)
        assert np.array_equal(cohort.values, altered)


def test_the_thesis_matrix_as_numpy_saves_it(altered, tmp_path):
    np.savetxt(tmp_path / "x.txt", altered)
    assert np.array_equal(read_cohort(tmp_path / "x.txt").values, altered)


def test_names_for_the_thesis_matrix(tmp_path):
    matrix, names = put(tmp_path, "sample.txt", "1 0 0\n1 1 0\n"), put(tmp_path, "names.csv", "NA\n007\n")
    for cohort in (
        read_cohort(tmp_path),
        read_cohort([names, matrix]),
        read_cohort(matrix, annotation=names),
    ):
        assert (cohort.genes, cohort.numbered) == (("NA", "007"), False)
    assert read_cohort(matrix).genes == ("0", "1")

    put(tmp_path, "names.csv", "A\nB\nC\n")
    put(tmp_path, "nodes.txt", "0 2\n1\n")
    assert read_cohort(tmp_path).values.tolist() == [[1, 0, 0], [1, 1, 0], [1, 0, 0]]


COUNTS = (FPKM * np.linspace(10, 40, len(SAMPLES))).round().astype(int)


def feature_counts(folder):
    table = COUNTS[[]].assign(Chr="1;1", Start=5, End="9;12", Strand="+", Length=7)
    table = pd.concat([table, COUNTS.rename(columns="/runs/{}.bam".format)], axis=1)
    return with_sheet(
        folder, "x.txt", '# Program:featureCounts; "-p"\n' + table.to_csv(sep="\t", index_label="Geneid")
    )


def htseq(folder):
    for sample in SAMPLES:
        put(
            folder,
            f"{sample}.htseq.counts.gz",
            rows(COUNTS[[sample]]) + "__no_feature\t99999\n__ambiguous\t5\n",
        )
    return {"data": folder, "samples": SHEET}


def plain_counts(folder):
    return with_sheet(folder, "x.csv", COUNTS.to_csv(), scale="counts")


@pytest.mark.parametrize("writer", [feature_counts, htseq, plain_counts])
def test_counts_give_the_network_of_their_normalised_table(writer, tmp_path):
    everywhere = COUNTS[(COUNTS > 0).all(axis=1)].astype(float)
    factors = np.exp(np.log(everywhere.div(everywhere.prod(axis=1) ** (1 / len(SAMPLES)), axis=0)).median())
    normalised = COUNTS / factors / np.exp(np.log(COUNTS.sum()).mean()) * 1e6
    cohort = read_cohort(**writer(tmp_path))
    assert cohort.scale == "counts"
    np.testing.assert_allclose(np.sort(cohort.values, axis=1), np.sort(normalised, axis=1), rtol=1e-12)
    assert arcs(cohort) == arcs(Cohort.from_array(normalised, genes=GENES, groups=GROUPS))
