"""A saved analysis: the data and the settings in one file.

Version 1 is a zip archive of ``analysis.json``, with the settings and every label, and ``values.npy``, a
plain NumPy array. Neither can hold code. The network is not stored, as the data and settings determine it.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import SCALES, Cohort, Note
from cchains_core.cohort.gene_ids import find_genes
from cchains_core.errors import InputError
from cchains_core.settings import Settings

SUFFIX = ".cchains"
VERSION = 1

_FORMAT = "cchains-analysis"
_CONTENTS, _VALUES = "analysis.json", "values.npy"
_LABELS = ("genes", "symbols", "samples", "groups", "patients")
_MOST_BYTES = {_CONTENTS: 200 * 10**6, _VALUES: 4 * 10**9}

File = str | Path | IO[bytes]


def is_saved(name: str | Path) -> bool:
    """Return whether a file's name is that of a saved analysis."""
    return str(name).lower().endswith(SUFFIX)


def save_analysis(target: File, cohort: Cohort, settings: Settings) -> None:
    """Write the cohort and the settings to a path or a binary file. Equal analyses give equal bytes."""
    _require_size(_VALUES, cohort.values.nbytes)
    labels = {field: getattr(cohort, field) for field in ("name", "scale", "numbered", *_LABELS)}
    contents = {
        "format": _FORMAT,
        "version": VERSION,
        "settings": asdict(cohort.settle(settings)),
        "cohort": labels | {"notes": [asdict(note) for note in cohort.notes]},
    }
    values = zipfile.ZipInfo(_VALUES)
    # Deflating expression values takes twenty times as long as writing them, and saves under half.
    values.compress_type = zipfile.ZIP_DEFLATED if cohort.binary else zipfile.ZIP_STORED
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_CONTENTS), json.dumps(contents), zipfile.ZIP_DEFLATED)
        with archive.open(values, "w", force_zip64=True) as member:
            np.save(member, np.ascontiguousarray(cohort.values), allow_pickle=False)


def open_analysis(source: File) -> tuple[Cohort, Settings]:
    """Return the cohort and the settings in a saved analysis, from a path or a binary file."""
    with _reading(source) as (archive, contents):
        settings, entries = _settings(contents["settings"]), contents["cohort"]
        labels: dict[str, Any] = {field: _texts(entries[field], field) for field in _LABELS}
        if entries["scale"] not in SCALES:
            raise ValueError(f"its scale is {entries['scale']!r}")
        shape = len(labels["genes"]), len(labels["samples"])
        cohort = Cohort(
            values=_values(archive, shape, np.dtype(bool if entries["scale"] == "binary" else "<f8")),
            scale=entries["scale"],
            numbered=_typed(entries["numbered"], bool, "numbered"),
            name=_typed(entries["name"], str, "name"),
            notes=tuple(
                Note(
                    _typed(note["text"], str, "notes"), _texts(note["items"], "notes"), bool(note["warning"])
                )
                for note in entries["notes"]
            ),
            **labels,
        )
        return cohort, _keeping_genes(settings, cohort, labels["symbols"])


def saved_settings(source: File) -> Settings:
    """Return the settings in a saved analysis, without reading its data."""
    with _reading(source) as (_, contents):
        return _settings(contents["settings"])


@contextmanager
def _reading(source: File) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """Yield the archive and its parsed contents, and turn whatever is wrong with them into one message."""
    name = Path(source if isinstance(source, str | Path) else getattr(source, "name", "The file")).name
    if isinstance(source, str | Path):
        Path(source).stat()
    try:
        if not zipfile.is_zipfile(source):
            raise ValueError("it is cut short, or is another kind of file")
        with zipfile.ZipFile(source) as archive:
            for member in _MOST_BYTES:
                if member not in archive.namelist():
                    raise ValueError(f"it has no {member}")
                _require_size(member, archive.getinfo(member).file_size)
            contents = json.loads(archive.read(_CONTENTS))
            if contents["format"] != _FORMAT:
                raise ValueError(f"its format is {contents['format']!r}")
            if (version := contents["version"]) == VERSION:
                yield archive, contents
                return
    except (
        ValueError, TypeError, KeyError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error
    ) as error:  # fmt: skip
        cause = f"it lacks the entry {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{name} cannot be opened as a saved analysis: {cause}; save it again.") from error
    raise InputError(
        f"{name} has format version {version!r}, and this CChains reads {VERSION}; upgrade CChains."
    )


def _require_size(member: str, size: int) -> None:
    if size > _MOST_BYTES[member]:
        raise InputError(
            f"{member} takes {size / 1e9:.1f} GB, and the limit is {_MOST_BYTES[member] / 1e9:g} GB."
        )


def _settings(entries: dict[str, Any]) -> Settings:
    """Return the saved settings. Any that the file is too old to have take the thesis's values."""
    return Settings(**{"preset": "thesis"} | _typed(entries, dict, "settings"))


def _keeping_genes(settings: Settings, cohort: Cohort, symbols: tuple[str, ...]) -> Settings:
    """Return settings whose list of genes means the rows that it meant with the saved `symbols`."""
    if settings.subset != "list" or symbols == cohort.symbols:
        return settings
    then = find_genes(SimpleNamespace(genes=cohort.genes, symbols=symbols), settings.genes)
    if then == find_genes(cohort, settings.genes):
        return settings
    return settings.replace(genes=[cohort.genes[row] for rows in then.values() for row in rows])


def _values(archive: zipfile.ZipFile, shape: tuple[int, int], dtype: np.dtype[Any]) -> NDArray[Any]:
    with archive.open(_VALUES) as member:
        np.lib.format.read_magic(member)
        if np.lib.format.read_array_header_1_0(member) != (shape, False, dtype):
            raise ValueError(f"its values are not {dtype} for {shape[0]:,} genes and {shape[1]:,} samples")
        if member.tell() + shape[0] * shape[1] * dtype.itemsize != archive.getinfo(_VALUES).file_size:
            raise ValueError("its values are cut short or run on")
        member.seek(0)
        values = np.load(member, allow_pickle=False)
    numbers, limit = (values.view(np.uint8), 2) if dtype.kind == "b" else (values, np.inf)
    if not (numbers.min(initial=0) >= 0 and numbers.max(initial=0) < limit):
        raise ValueError("some of its values are missing or out of range")
    return values


def _texts(value: Any, field: str) -> tuple[str, ...]:
    return tuple(_typed(item, str, field) for item in _typed(value, list, field))


def _typed(value: Any, kind: type, field: str) -> Any:
    if type(value) is not kind:
        raise ValueError(f"its entry {field!r} holds {str(value)[:40]!r}")
    return value
