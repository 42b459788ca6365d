"""A saved analysis: the data and the settings in one file.

It is a zip archive of ``analysis.json``, with the settings and every label, and the plain NumPy arrays
``values.npy`` and ``mutations.npy``. None can hold code. The network is not stored, as the data and settings
determine it. Version 1 lacks the mutations, clinical variables and gene sets, and the fields in `_LISTS`.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.cohort.cohort import MAX_GENES, MAX_SAMPLES, SCALES, Cohort
from cchains_core.cohort.gene_ids import find_genes
from cchains_core.cohort.gene_search import find_listed, mutated_symbols
from cchains_core.cohort.mutations import KINDS, Mutations
from cchains_core.cohort.notes import Note
from cchains_core.cohort.outcome import follow_up
from cchains_core.errors import InputError
from cchains_core.genes.pathways import Pathways
from cchains_core.memory import NoRoom, require_memory
from cchains_core.settings import Settings

SUFFIX = ".cchains"
VERSION = 2

_FORMAT = "cchains-analysis"
_CONTENTS, _VALUES, _MUTATIONS = "analysis.json", "values.npy", "mutations.npy"
_LABELS = ("genes", "symbols", "samples", "groups", "patients")
_SINGLE = {"name": str, "scale": str, "numbered": bool, "written_as": str}
_LISTS = {
    "groups_as_read": str,
    "tumour_kinds": str,
    "depths": float,
    "normalised_on": str,
    "dropped": str,
    "outcome": str,
}
_BOUNDS = {"b": 2, "u": len(KINDS), "f": np.inf}
_MOST_LABELS = 8 * 10**6
_MOST_BYTES = {_CONTENTS: 200 * 10**6, _VALUES: 4 * 10**9}

File = str | Path | IO[bytes]


class _TooLarge(ValueError):
    """The file is past a limit, so saving it again would not help."""


def is_saved(name: str | Path) -> bool:
    """Return whether a file's name is that of a saved analysis."""
    return str(name).lower().endswith(SUFFIX)


def save_analysis(target: File, cohort: Cohort, settings: Settings) -> None:
    """Write the cohort and the settings to a path or a binary file. Equal analyses give equal bytes.

    The file holds the data itself, with any mutations, clinical variables and gene sets.

    Returns
    -------
    None

    Examples
    --------
    >>> import io
    >>> save_analysis(file := io.BytesIO(), Cohort.from_array([[1, 0]], binary=True), Settings(threshold=0.6))
    >>> open_analysis(file)[1].threshold
    0.6
    """
    entries = {field: getattr(cohort, field) for field in (*_LABELS, *_SINGLE, *_LISTS)}
    entries["notes"], arrays = [asdict(note) for note in cohort.notes], {_VALUES: cohort.values}
    if mutations := cohort.mutations:
        arrays[_MUTATIONS], sequenced = mutations.kinds, mutations.sequenced.tolist()
        entries["mutations"] = {"genes": mutations.genes, "sequenced": sequenced, "alone": mutations.alone}
        if not np.array_equal(mutations.burden, np.count_nonzero(mutations.kinds, axis=0)):  # genes were cut
            entries["mutations"]["burden"] = mutations.burden.tolist()
    if (clinical := cohort.clinical) is not None:
        entries["clinical"] = clinical.astype(object).where(clinical.notna(), None).to_dict("list")
    if pathways := cohort.pathways:
        entries["pathways"] = asdict(pathways)
    settled = asdict(_with_ids_of_labels(cohort.settle(settings), cohort))
    text = json.dumps(
        {"format": _FORMAT, "version": VERSION, "settings": settled, "cohort": entries}
    ).encode()
    _require_size(_VALUES, cohort.values.nbytes)
    _require_few_labels(text)
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_CONTENTS), text, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            about = zipfile.ZipInfo(name)
            # Deflating expression values takes twenty times as long as writing them, and saves under half.
            about.compress_type = zipfile.ZIP_DEFLATED if array.itemsize == 1 else zipfile.ZIP_STORED
            with archive.open(about, "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)


def open_analysis(source: File) -> tuple[Cohort, Settings]:
    """Reopen a file that `save_analysis` wrote, from a path or a binary file.

    Returns
    -------
    tuple of Cohort and Settings
        ``discover(*open_analysis(path))`` gives the network again.

    Examples
    --------
    >>> import io
    >>> save_analysis(file := io.BytesIO(), Cohort.from_array([[1, 0]], genes=["A"], binary=True), Settings())
    >>> cohort, settings = open_analysis(file)
    >>> cohort.genes, settings.preset
    (('A',), 'thesis')
    """
    with _reading(source) as (archive, contents):
        settings, entries = _settings(contents["settings"]), _typed(contents["cohort"], dict, "cohort")
        fields: dict[str, Any] = {field: _listed(entries[field], field) for field in _LABELS}
        fields |= {field: _typed(entries.get(field, kind()), kind, field) for field, kind in _SINGLE.items()}
        fields |= {field: _listed(entries.get(field, []), field, kind) for field, kind in _LISTS.items()}
        if fields["scale"] not in SCALES:
            raise ValueError(f"its scale is {fields['scale']!r}")
        if not all(0 < depth < np.inf for depth in fields["depths"]):
            raise ValueError("some of its depths are out of range")
        samples, dtype = fields["samples"], np.dtype(bool if fields["scale"] == "binary" else "<f8")
        cohort = Cohort(
            values=_array(archive, _VALUES, (len(fields["genes"]), len(samples)), dtype),
            notes=tuple(map(_note, entries["notes"])),
            mutations=_mutations(archive, entries["mutations"], samples) if "mutations" in entries else None,
            clinical=_clinical(entries["clinical"], samples) if "clinical" in entries else None,
            pathways=_pathways(entries["pathways"]) if "pathways" in entries else None,
            **fields,
        )
        if cohort.mutations and cohort.mutations.alone and cohort.mutations.genes != cohort.genes:
            raise ValueError("its mutations are not those of its genes")
        follow_up(cohort)  # refuses an outcome that the clinical variables do not give
        return cohort, _keeping_genes(settings, cohort, fields["symbols"])


def saved_settings(source: File) -> Settings:
    """Return the settings in a saved analysis, without reading its data."""
    with _reading(source) as (_, contents):
        return _settings(contents["settings"])


@contextmanager
def _reading(source: File) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """Yield the archive and its parsed contents, and turn whatever is wrong with them into one message."""
    name = Path(source if isinstance(source, str | PathLike) else getattr(source, "name", "The file")).name
    if isinstance(source, str | PathLike):
        Path(source).stat()
    try:
        if not zipfile.is_zipfile(source):
            raise ValueError("it is cut short, or is another kind of file")
        with zipfile.ZipFile(source) as archive:
            for member in _MOST_BYTES:
                if member not in archive.namelist():
                    raise ValueError(f"it has no {member}")
                _require_size(member, archive.getinfo(member).file_size)
            contents = json.loads(_require_few_labels(archive.read(_CONTENTS)))
            if contents["format"] != _FORMAT:
                raise ValueError(f"its format is {contents['format']!r}")
            if (version := contents["version"]) in (1, VERSION):
                yield archive, contents
                return
    except NoRoom:
        raise
    except _TooLarge as error:
        raise InputError(f"{name} is too large to open: {error}.") from error
    except (
        ValueError, TypeError, KeyError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error
    ) as error:  # fmt: skip
        cause = f"it lacks the entry {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{name} cannot be opened as a saved analysis: {cause}; save it again.") from error
    raise InputError(
        f"{name} has format version {version!r}, and this CChains reads up to {VERSION}; upgrade CChains."
    )


def _require_size(member: str, size: int) -> None:
    if size > _MOST_BYTES[member]:
        raise InputError(
            f"{member} takes {size / 1e9:.1f} GB, and the limit is {_MOST_BYTES[member] / 1e9:g} GB."
        )


def _require_few_labels(text: bytes) -> bytes:
    """Return JSON that will not take gigabytes once it is parsed."""
    _require_size(_CONTENTS, len(text))
    if sum(map(text.count, b",[{")) > _MOST_LABELS:
        raise InputError(f"A saved analysis holds up to {_MOST_LABELS:,} labels and clinical values.")
    return text


def _settings(entries: dict[str, Any]) -> Settings:
    """Return the saved settings. Any that the file is too old to have take the thesis's values."""
    return Settings(**{"preset": "thesis"} | _typed(entries, dict, "settings"))


def _with_ids_of_labels(settings: Settings, cohort: Cohort) -> Settings:
    """Add to a list of genes the ids that its labels stand for, as a saved list counts by ids and symbols."""
    if settings.subset != "list":
        return settings
    plain, found = find_genes(cohort, settings.genes), find_listed(cohort, settings.genes)
    ids = [cohort.genes[row] for text in found if not plain[text] for row in found[text]]
    return settings.replace(genes=[*settings.genes, *ids])


def _keeping_genes(settings: Settings, cohort: Cohort, symbols: tuple[str, ...]) -> Settings:
    """Return settings whose list of genes means the rows that it meant with the saved `symbols`."""
    if settings.subset != "list":
        return settings
    as_saved = SimpleNamespace(genes=cohort.genes, symbols=symbols)
    then = set().union(*find_genes(as_saved, settings.genes).values())
    if then == set().union(*find_listed(cohort, settings.genes).values()):
        return settings
    mutated = [f"{symbol}:mut" for symbol in mutated_symbols(cohort, *settings.genes)]
    return settings.replace(genes=[*(cohort.genes[row] for row in then), *mutated])


def _note(entry: dict[str, Any]) -> Note:
    return Note(_typed(entry["text"], str, "notes"), _listed(entry["items"], "notes"), bool(entry["warning"]))


def _mutations(archive: zipfile.ZipFile, entry: dict[str, Any], samples: tuple[str, ...]) -> Mutations:
    genes, sequenced = _listed(entry["genes"], "mutations"), _listed(entry["sequenced"], "mutations", bool)
    kinds = _array(archive, _MUTATIONS, (len(genes), len(samples)), np.dtype(np.uint8))
    burden = _listed(entry.get("burden", np.count_nonzero(kinds, axis=0).tolist()), "mutations", int)
    if not len(sequenced) == len(burden) == len(samples) or len(set(genes)) < len(genes):
        raise ValueError("its mutations do not fit its samples, or repeat a gene")
    return Mutations(
        genes, kinds, np.array(sequenced), np.array(burden), _typed(entry["alone"], bool, "mutations")
    )


def _clinical(entry: dict[str, Any], samples: tuple[str, ...]) -> pd.DataFrame:
    columns, index = {}, pd.Index(samples, name="sample")
    for name, values in _typed(entry, dict, "clinical").items():
        known = [value for value in _typed(values, list, "clinical") if value is not None]
        kind = str if known and isinstance(known[0], str) else float
        _listed(known, "clinical", kind)
        columns[name] = pd.Series(values, index, dtype=kind)
    return pd.DataFrame(columns, index)


def _pathways(entry: dict[str, Any]) -> Pathways:
    names, sources = (_listed(entry[field], "pathways") for field in ("names", "sources"))
    members = tuple(_listed(genes, "pathways") for genes in entry["members"])
    if not 0 < len(names) == len(sources) == len(members):
        raise ValueError("its gene sets do not fit their names")
    return Pathways(names, sources, members)


def _array(archive: zipfile.ZipFile, name: str, shape: tuple[int, int], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Read an array, but only once it is known to be within the limits, as described, and to fit."""
    sizes, size = f"{shape[0]:,} genes and {shape[1]:,} samples", shape[0] * shape[1] * dtype.itemsize
    if shape[0] > MAX_GENES or shape[1] > MAX_SAMPLES:
        raise _TooLarge(f"it has {sizes}, and CChains takes up to {MAX_GENES:,} and {MAX_SAMPLES:,}")
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        if np.lib.format.read_array_header_1_0(member) != (shape, False, dtype):
            raise ValueError(f"its values are not {dtype} for {sizes}")
        if member.tell() + size != archive.getinfo(name).file_size:
            raise ValueError("its values are cut short or run on")
        require_memory(size, f"Opening {sizes}")
        member.seek(0)
        values = np.load(member, allow_pickle=False)
    numbers = values.view(np.uint8) if dtype.kind == "b" else values
    if not (numbers.min(initial=0) >= 0 and numbers.max(initial=0) < _BOUNDS[dtype.kind]):
        raise ValueError("some of its values are missing or out of range")
    return values


def _listed(value: Any, field: str, kind: type = str) -> tuple[Any, ...]:
    return tuple(_typed(item, kind, field) for item in _typed(value, list, field))


def _typed(value: Any, kind: type, field: str) -> Any:
    if type(value) is not kind:
        raise ValueError(f"its entry {field!r} holds {str(value)[:40]!r}")
    return value
