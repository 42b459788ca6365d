"""Rows that are transcripts, and their sums for each gene."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cchains_core.cohort.notes import Note
from cchains_core.errors import InputError
from cchains_core.formats.expression.measurements import Measurements
from cchains_core.wording import counted, quoted

MAX_TRANSCRIPTS = 600_000

_ENSEMBL = re.compile(r"ENS[A-Z]*T\d{6}")
# RefSeq ids also name the genes of microarrays, so they count only in a quantifier's file.
_OTHER = re.compile(r"[NX][MR]_\d|uc\d{3}[a-z]{3}|M?STRG\.\d+\.\d")


def are_transcripts(ids: Sequence[str], quantified: bool = False) -> bool:
    """Whether most ids are those of transcripts.

    >>> are_transcripts(["ENST00000269305.9"]), are_transcripts(["NM_000546"])
    (True, False)
    """
    return 2 * sum(bool(_ENSEMBL.match(x) or (quantified and _OTHER.match(x))) for x in ids) > len(ids)


def needs_gene_map(table: Measurements) -> bool:
    """Whether the rows are plainly transcripts, and nothing has said which gene each belongs to."""
    some = table.genes[:: 1 + len(table.genes) // 200].to_pylist()
    return table.parent_genes is None and are_transcripts(some, bool(table.measure))


def summed_to_genes(table: Measurements) -> Measurements:
    """Return a table of linear values with each gene's transcripts added up, if its rows are transcripts."""
    if table.values.dtype == bool:
        return table
    if needs_gene_map(table):
        # GENCODE's own transcript names go on with the gene's id and, sixth, its symbol.
        fields = [name.split("|") for name in table.genes.to_pylist()]
        if not any(len(parts) > 1 and parts[1].startswith("ENS") for parts in fields[:200]):
            raise InputError(
                f"The rows of {table.name} are transcripts ({quoted(table.genes[:1].to_pylist())}); "
                "to sum them to genes, give a map of transcripts to genes as the annotation (--annotation)."
            )
        parent_genes, symbols = (pa.array(["".join(parts[n : n + 1]) for parts in fields]) for n in (1, 5))
        table = replace(table, parent_genes=parent_genes, symbols=symbols)
    if table.parent_genes is None:
        return table
    known = np.asarray(pc.not_equal(table.parent_genes, ""))
    table = table.keep_genes(
        known, f"Left out {counted(int((~known).sum()), 'transcript')} of no known gene."
    )
    assert table.parent_genes is not None
    codes = table.parent_genes.dictionary_encode().indices.to_numpy()
    order = np.argsort(codes, kind="stable")
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    summed = table.take_genes(order[starts], np.add.reduceat(table.values[order], starts))
    note = Note(f"Summed {counted(len(codes), 'transcript')} to {counted(len(starts), 'gene')}.")
    return replace(summed, genes=summed.parent_genes, parent_genes=None).noting(note)
