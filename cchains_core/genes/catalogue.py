"""The bundled table of human genes, and finding a data set's genes in it."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

TABLES = Path(__file__).with_name("tables")
PROTEIN_CODING = "protein-coding"

Entries = NDArray[np.int64]  # rows of the bundled table, with -1 for a gene that it lacks

_ENSEMBL = r"(?i)^(?P<id>ENSG\d{11})(?:$|\D)"
_REPEAT = r" \(\d+\)$"
_NUMBER = rf"^(?:\?\|)?(?P<id>\d{{1,10}})(?:$|{_REPEAT})"  # Firehose writes ?|ID where it had no symbol
_KNOWN_SHARE = 0.98  # of real human Entrez ids
_PICKED, _ANY_NUMBER = 0.3, 0.025  # the share of cancer genes in such a list, and among small numbers
_LEAST_ODDS = 100


@lru_cache(maxsize=4)
def with_known_symbols(genes: tuple[str, ...], symbols: tuple[str, ...]) -> tuple[str, ...]:
    """Return the symbols, with the gaps filled for human Ensembl and Entrez ids.

    A name that the data already uses is never given to a further gene.

    >>> with_known_symbols(("ENSG00000157554.19", "ENSG00000141510", "ENSMUSG00000059552"), ("", "p53", ""))
    ('ERG', 'p53', '')
    """
    ids, own = pa.array(genes, pa.string()), pa.array(symbols, pa.string())
    # The rows of a repeated id have that id as a stand-in symbol.
    given = pc.and_(pc.not_equal(own, ""), pc.not_equal(own, pc.replace_substring_regex(ids, _REPEAT, "")))
    if pc.all(given).as_py() or (entries := _by_id(ids)).max() < 0:
        return symbols
    known = _column("symbol", entries)
    taken = pc.is_in(pc.ascii_upper(known), pc.ascii_upper(pa.concat_arrays([ids, own])))
    kept = pc.or_(pc.or_(given, taken), pc.equal(known, ""))
    return tuple(pc.if_else(kept, own, known).to_pylist())


def identify(genes: Sequence[str], symbols: Sequence[str] = ()) -> Entries:
    """Return each gene's row in the bundled table: by id, or else by symbol, or else by an old symbol."""
    ids = pa.array(genes, pa.string())
    entries = _by_id(ids)
    names = [pa.array(symbols, pa.string()), ids] if len(symbols) else [ids]
    for column in ("symbol", "old_symbols"):
        for given in names:
            if len(unknown := np.flatnonzero(entries < 0)):
                entries[unknown] = _look_up(column, given.take(unknown))
    return entries


@lru_cache(maxsize=4)
def gene_facts(genes: tuple[str, ...], symbols: tuple[str, ...] = ()) -> pd.DataFrame:
    """Return each gene's ``entry`` in the bundled table, ``type``, ``chromosome`` and ``cancer_gene``.

    The last is "oncogene", "suppressor" or, where the role is unclear, "driver". Unknown facts are empty.

    >>> gene_facts(("ENSG00000141510", "XIST")).drop(columns="entry").to_numpy().tolist()
    [['protein-coding', '17', 'suppressor'], ['non-coding RNA', 'X', '']]
    """
    entries = identify(genes, symbols)
    facts = {name: _column(name, entries).to_pandas() for name in ("type", "chromosome", "cancer_gene")}
    return pd.DataFrame({"entry": entries} | facts)


def entrez_entries(ids: Sequence[str] | pa.StringArray) -> Entries:
    """Return the rows in the bundled table of what are known to be Entrez ids."""
    names = pa.array(ids, pa.string())
    return np.maximum(_look_up("entrez", names), _look_up("other_entrez", names))


def entrez_symbols(ids: pa.StringArray) -> pa.StringArray:
    """Return the symbols of what are known to be Entrez ids. No two species share one, so others get none."""
    return _column("symbol", entrez_entries(ids))


def _by_id(ids: pa.StringArray) -> Entries:
    entries = np.full(len(ids), -1)
    ensembl, numbers = (pc.struct_field(pc.extract_regex(ids, form), 0) for form in (_ENSEMBL, _NUMBER))
    if ensembl.null_count < len(ids):
        entries = _look_up("ensembl", pc.ascii_upper(ensembl))
    if numbers.null_count < len(ids) and _are_entrez(np.unique(numbers.drop_null().cast(pa.int64()))):
        entries = np.maximum(entries, entrez_entries(numbers))
    return entries


def _are_entrez(numbers: NDArray[np.int64]) -> bool:
    """Return whether distinct numbers are human Entrez ids, and not row numbers or another species' ids.

    Most small numbers are some gene's id, so they must hit ids clearly more often than their neighbours do.
    Retired ids count neither way.
    """
    if np.ptp(numbers) < 2 * len(numbers):
        return False
    known, retired = (np.sort(_spellings(name)[0].cast(pa.int64())) for name in ("entrez", "other_entrez"))
    numbers = numbers[~np.isin(numbers, retired)]
    low, high = np.maximum(numbers - 100, 0), numbers + 100
    nearby, void = (np.searchsorted(ids, high) - np.searchsorted(ids, low) for ids in (known, retired))
    chance = np.clip(nearby / (high - low - void), 0.05, _KNOWN_SHARE)
    hit = np.isin(numbers, known)
    odds = np.where(hit, _KNOWN_SHARE / chance, (1 - _KNOWN_SHARE) / (1 - chance))
    # A short list is often picked by hand, and then rich in cancer genes.
    cancer = _column("cancer_gene", entrez_entries(numbers.astype(str))).to_numpy(zero_copy_only=False) != ""
    picked = max(0.0, np.log(np.where(cancer, _PICKED / _ANY_NUMBER, 1 - _PICKED)).sum())
    return bool(np.log(odds).sum() + picked > np.log(_LEAST_ODDS))


def _look_up(column: str, names: pa.StringArray) -> Entries:
    spellings, entries = _spellings(column)
    return np.append(entries, -1)[pc.index_in(names, spellings, skip_nulls=True).fill_null(-1).to_numpy()]


@cache
def _spellings(column: str) -> tuple[pa.StringArray, Entries]:
    """Return every name in a column, and the row of each."""
    cells = _read(column)
    if pa.types.is_list(cells.type):
        return cells.flatten().cast(pa.string()), pc.list_parent_indices(cells).to_numpy()
    return cells.cast(pa.string()), np.arange(len(cells))


def _column(name: str, entries: Entries) -> pa.StringArray:
    return _read(name).take(pa.array(entries, mask=entries < 0)).cast(pa.string()).fill_null("")


@cache
def _read(column: str) -> pa.Array:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(TABLES / "genes.parquet") as file:
        return file.read([column], use_threads=False).column(0).combine_chunks()
