import io
import json
import zipfile
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cchains_core import Cohort, InputError, Settings, discover, discretize, enrich, read_cohort
from cchains_core.formats import saved
from cchains_core.formats.saved import open_analysis, save_analysis

VERSION_1 = Path(__file__).with_name("version-1.cchains")
VERSION_2 = Path(__file__).with_name("version-2.cchains")


def as_bytes(cohort, settings):
    file = io.BytesIO()
    save_analysis(file, cohort, settings)
    return file.getvalue()


def edited(change=None, values=None, source=VERSION_1):
    with zipfile.ZipFile(source) as archive:
        others = {name: archive.read(name) for name in archive.namelist()[2:]}
        contents, array = json.loads(archive.read("analysis.json")), io.BytesIO(archive.read("values.npy"))
    if change:
        change(contents)
    if values is not None:
        np.save(array := io.BytesIO(), values)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("analysis.json", json.dumps(contents))
        for name, content in {"values.npy": array.getvalue(), **others}.items():
            archive.writestr(name, content)
    return file


def test_a_file_of_version_1_still_opens():
    cohort, settings = open_analysis(VERSION_1)
    assert settings == Settings(
        preset="thesis", threshold=0.6, cutoff=1.5, excluded=["N4"], skip=["robustness"]
    )
    assert (cohort.name, cohort.symbols[0], cohort.patients[4]) == ("made-up chain", "α", "P1")  # noqa: RUF001
    assert cohort.notes[0].items == ("A", "B")
    arcs = discover(discretize(cohort, settings)).arcs
    assert set(zip(arcs.cause, arcs.effect, strict=True)) == {
        ("A", "B"),
        ("B", "C"),
        ("C", "Cancer"),
        ("=D", "Cancer"),
    }


def test_a_version_1_list_of_genes_means_the_same_rows_once_they_have_symbols():
    def by_ensembl_id(contents):
        contents["cohort"]["genes"][1:3] = ["ENSG00000141510", "ENSG00000157554"]
        contents["cohort"]["symbols"][1:3] = ["", ""]
        contents["settings"].update(subset="list", genes=["A", "TP53", "ENSG00000157554"])

    cohort, settings = open_analysis(edited(by_ensembl_id))
    assert cohort.symbols[1:3] == ("TP53", "ERG")
    assert discretize(cohort, settings).ids == ("A", "ENSG00000157554", "Cancer")


def test_a_list_with_labels_reopens_with_the_rows_that_it_had():
    older = edited(lambda contents: contents["settings"].update(subset="list", genes=["A", "B up"]))
    cohort, settings = open_analysis(older)
    assert discretize(cohort, settings).ids == ("A", "Cancer")
    settings = settings.replace(genes=["A", "B up"])
    reopened = open_analysis(io.BytesIO(as_bytes(cohort, settings)))
    assert discretize(*reopened).ids == discretize(cohort, settings).ids == ("A", "B", "Cancer")


def with_everything():
    """Return made-up counts with every field of a cohort in use. version-2.cchains was saved from them."""
    names = [f"TCGA-AA-{n:04}-{'11' if n < 4 else '06' if n == 5 else '01'}A" for n in range(32)]
    counts = pd.DataFrame(100 * (1 + np.arange(32) % 3) * np.ones((12, 1), int), columns=names)
    counts.iloc[0, 4:24] *= 5
    counts.index = ["ENSG00000157554", *(f"G{n}" for n in range(11))]
    maf = {"Hugo_Symbol": "SPOP", "Tumor_Sample_Barcode": names[5:], "Variant_Classification": "Silent"}
    maf = pd.DataFrame(maf)
    maf.loc[:11, "Variant_Classification"] = "Missense_Mutation"
    clinical = {"sample": names, "days": np.arange(32) / 3, "dead": ["yes", "no", "no", ""] * 8}
    cohort = read_cohort(
        counts,
        scale="counts",
        drop=names[-1:],
        mutations=maf,
        clinical=pd.DataFrame(clinical),
        time="days",
        event="dead",
        pathways={"ETS": ["ERG", "G1"]},
    )
    return cohort.with_groups({names[-2]: ""}), Settings(threshold=0.3, sex_chromosomes=False)


def test_every_field_of_a_cohort_is_saved():
    cohort, settings = with_everything()
    again = open_analysis(io.BytesIO(as_bytes(cohort, settings)))[0]
    for field in fields(Cohort):
        given, kept = getattr(cohort, field.name), getattr(again, field.name)
        assert field.name == "numbered" or (given is not None and np.size(given) > 0), field.name
        if isinstance(given, pd.DataFrame):
            pd.testing.assert_frame_equal(kept, given)
        elif field.name in ("mutations", "pathways"):
            np.testing.assert_equal(asdict(kept), asdict(given))
        else:
            assert np.array_equal(kept, given), field.name
    assert again.digest == cohort.digest


def test_a_file_of_version_2_opens():
    cohort, settings = open_analysis(VERSION_2)
    assert (settings.preset, settings.threshold, settings.sex_chromosomes) == ("replicable", 0.3, False)
    assert cohort.outcome == ("days", "dead") and cohort.clinical.dead.count() == 24
    assert len(cohort.depths) == 31 and len(cohort.usable()) == 29
    network = discover(cohort, settings)
    assert network.arcs[["cause_label", "effect_label"]].to_numpy().tolist() == [["ERG up", "Cancer"]]
    assert network.vertex_set.joint("SPOP", "ERG") == 12
    assert enrich(network, "ERG").pathway.tolist() == ["ETS"]


def test_mutations_alone_reopen_as_such():
    cohort = read_cohort(mutations=pd.DataFrame({"gene": ["A", "B"], "s": [1, 0], "t": [1, 1]}))
    assert discretize(*open_analysis(io.BytesIO(as_bytes(cohort, Settings())))).ids == ("A:mut", "B:mut")


@pytest.mark.parametrize("binary", [False, True])
def test_reopening_gives_the_same_data_and_network(binary):
    values = np.random.default_rng(1).lognormal(size=(60, 30))
    groups = ["normal"] * 10 + ["tumour"] * 19 + [""]
    cohort = Cohort.from_array(values > 1.5 if binary else values, groups=groups, binary=binary)
    settings = Settings(metric="r", threshold=0.1 + 0.2, min_altered=2, subset="variable", subset_size=50)
    again, kept = open_analysis(io.BytesIO(as_bytes(cohort, settings)))
    assert kept == settings.for_data(binary=binary)
    for field in fields(Cohort):
        assert np.array_equal(getattr(again, field.name), getattr(cohort, field.name)), field.name
    assert again.digest == cohort.digest
    assert discover(discretize(again, kept)).arcs.equals(discover(discretize(cohort, settings)).arcs)
    assert as_bytes(again, kept) == as_bytes(cohort, settings)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (io.BytesIO(b""), "cut short"),
        (io.BytesIO(b"gene\tA\n" * 99), "another kind of file"),
        (edited(lambda c: c.update(version=3)), "format version 3"),
        (edited(lambda c: c.update(format="other")), "its format is 'other'"),
        (edited(lambda c: c["cohort"].pop("genes")), "lacks the entry 'genes'"),
        (edited(lambda c: c["cohort"]["genes"].pop()), "for 5 genes"),
        (edited(lambda c: c["cohort"].update(scale="z")), "its scale is 'z'"),
        (edited(lambda c: c["settings"].update(threshold=2.0)), "threshold must be"),
        (edited(lambda c: c["settings"].update(tumours_only="no")), "tumours_only must be True or False"),
        (edited(lambda c: c["settings"].update(colour="red")), "no setting called 'colour'"),
        (edited(values=np.full((6, 12), np.nan)), "missing or out of range"),
        (edited(values=np.full((6, 12), None)), "not float64"),
        (
            edited(lambda c: c["cohort"].update(genes=["g"] * 150_000)),
            "too large to open: it has 150,000 genes",
        ),
        (edited(lambda c: c["cohort"]["mutations"]["sequenced"].pop(), source=VERSION_2), "do not fit"),
        (edited(lambda c: c["cohort"]["clinical"]["days"].pop(), source=VERSION_2), "cannot be opened"),
        (edited(lambda c: c["cohort"]["clinical"].pop("dead"), source=VERSION_2), "called 'dead'"),
        (edited(lambda c: c["cohort"]["pathways"]["names"].pop(), source=VERSION_2), "do not fit"),
    ],
)
def test_a_broken_file_is_refused_for_its_cause(file, cause):
    with pytest.raises(InputError, match=cause):
        open_analysis(file)


def test_an_oversized_file_is_refused_before_it_is_read(monkeypatch):
    monkeypatch.setitem(saved._MOST_BYTES, "values.npy", 100)
    with pytest.raises(InputError, match="the limit is"):
        open_analysis(VERSION_1)


def test_damage_anywhere_is_refused_or_harmless():
    whole, random = VERSION_1.read_bytes(), np.random.default_rng(2)
    cohort, settings = open_analysis(VERSION_1)
    for place in range(len(whole)):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << random.integers(8)
        for damaged in (flipped, whole[:place]):
            try:
                again, kept = open_analysis(io.BytesIO(damaged))
            except InputError as error:
                assert "\n" not in str(error)
            else:
                assert (again.digest, kept) == (cohort.digest, settings)
