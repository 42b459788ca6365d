import io
import json
import zipfile
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from cchains_core import Cohort, InputError, Settings, discover, discretize
from cchains_core.formats import saved
from cchains_core.formats.saved import open_analysis, save_analysis

VERSION_1 = Path(__file__).with_name("version-1.cchains")


def as_bytes(cohort, settings):
    file = io.BytesIO()
    save_analysis(file, cohort, settings)
    return file.getvalue()


def edited(change=None, values=None):
    with zipfile.ZipFile(VERSION_1) as archive:
        contents, array = json.loads(archive.read("analysis.json")), io.BytesIO(archive.read("values.npy"))
    if change:
        change(contents)
    if values is not None:
        np.save(array := io.BytesIO(), values)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("analysis.json", json.dumps(contents))
        archive.writestr("values.npy", array.getvalue())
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
        (edited(lambda c: c.update(version=2)), "format version 2"),
        (edited(lambda c: c.update(format="other")), "its format is 'other'"),
        (edited(lambda c: c["cohort"].pop("genes")), "lacks the entry 'genes'"),
        (edited(lambda c: c["cohort"]["genes"].pop()), "for 5 genes"),
        (edited(lambda c: c["cohort"].update(scale="z")), "its scale is 'z'"),
        (edited(lambda c: c["settings"].update(threshold=2.0)), "threshold must be"),
        (edited(lambda c: c["settings"].update(tumours_only="no")), "tumours_only must be True or False"),
        (edited(lambda c: c["settings"].update(colour="red")), "no setting called 'colour'"),
        (edited(values=np.full((6, 12), np.nan)), "missing or out of range"),
        (edited(values=np.full((6, 12), None)), "not float64"),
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
