"""Telling whether a table has its genes in rows or in columns."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Literal

from cchains_core.cohort.cohort import MAX_SAMPLES
from cchains_core.cohort.questions import Question
from cchains_core.cohort.sample_names import barcode, file_key
from cchains_core.formats.expression import headings
from cchains_core.formats.grids.grid import heading
from cchains_core.genes.catalogue import identify
from cchains_core.wording import quoted

GenesIn = Literal["rows", "columns"]
ORIENTATIONS: tuple[GenesIn, ...] = ("rows", "columns")

_SAMPLE = re.compile(
    r"TCGA\W|GTEX\W|(GSM|[SED]RR)\d|sample|patient|subject|donor|tumou?r|normal|control", re.I
)
_GENE = re.compile(r"ENS[A-Z]*[GT]\d{6}|ILMN_|.*_at$|.*\|\d+$|gene", re.IGNORECASE)
_SHORT_SAMPLE = re.compile(r"([sp]|pt|case|ctrl)[-_ ]?\d+$", re.IGNORECASE)
_SHORT_GENE = re.compile(r"g_?\d+$", re.IGNORECASE)
# Nearly any table of alterations in cancer has some of these, and no sample is called so.
_FAMOUS = re.compile(r"TP53|[KNH]RAS|PIK3CA|PTEN|APC|BRAF|EGFR|MYC|BRCA[12]|RB1|CDKN2A|ERBB2|IDH1|VHL|SMAD4")


def find_orientation(
    name: str,
    corner: str,
    rows: Sequence[str],
    columns: Sequence[str],
    listed: Collection[str],
    *,
    binary: bool,
    grouped: bool,
) -> GenesIn:
    """Return where the genes are, from the strongest evidence that there is.

    `corner` heads the names of the `rows`, and `listed` holds the `file_key` and `barcode` of everything in
    the sample sheet. The table is `grouped` if a column holds words such as normal and tumour.
    """

    def more_in_columns(test: Callable[[str], object]) -> float:
        """How much more the columns' names pass a test than the rows', unless many of both do."""
        down, across = (names[:: 1 + len(names) // 500] for names in (rows, columns))
        shares = [sum(bool(test(name)) for name in names) / max(len(names), 1) for names in (down, across)]
        return shares[1] - shares[0] if min(shares) < 0.25 else 0

    def in_sheet(name: str) -> bool:
        """Whether the sheet has a name. Numbers do not count, as its ages would match Entrez ids."""
        return not name.isdigit() and (file_key(name) in listed or barcode(name) in listed)

    named = heading(corner) in headings.GENE
    short = more_in_columns(_SHORT_SAMPLE.match) - more_in_columns(_SHORT_GENE.match)
    # Genes P1 and P2 under the heading "gene" look just like patients in a table that was turned round whole.
    in_doubt = named and -1 <= short < -0.25
    for evidence in (  # that the columns are samples, the strongest first
        more_in_columns(in_sheet),
        more_in_columns(_SAMPLE.match) - more_in_columns(_GENE.match),
        any(map(_FAMOUS.fullmatch, rows)) - any(map(_FAMOUS.fullmatch, columns)),
        _normals_and_tumours(columns) - _normals_and_tumours(rows),
        0 if in_doubt else short,
        more_in_columns(lambda name: name in listed),
    ):
        if abs(evidence) > 0.25:
            return "rows" if evidence > 0 else "columns"
    if not named and abs(human := _share_of_genes(rows) - _share_of_genes(columns)) > 0.5:
        return "rows" if human > 0 else "columns"
    if (named and not (in_doubt and (binary or grouped))) or len(rows) > MAX_SAMPLES:
        return "rows"
    if grouped or len(columns) > MAX_SAMPLES:
        return "columns"
    # Where the sheet fits both ways, as with numbers for names, a wrong guess would find groups and run.
    if not all(4 * sum(name in listed for name in names) > len(names) for names in (rows, columns)):
        # UCSC Xena heads its column of genes "sample".
        # Cell lines look like symbols too, which leaves a 0/1 table in doubt.
        xena = _like_symbols(rows)
        if not binary:
            xena = len(rows) >= 1000 or (xena and not _like_symbols(columns))
        if heading(corner) in (*headings.SAMPLE, *headings.PATIENT) and not xena:
            return "columns"
        # Expression read the wrong way round has no groups and stops there, but a 0/1 table would run.
        if len(rows) >= len(columns) and not binary:
            return "rows"
    if all(list(names) == list(map(str, range(len(names)))) for names in (rows, columns)):
        return "rows"  # pandas's numbers name nothing, so this is the thesis's matrix
    raise Question(
        f"It is not clear whether the columns of {name} ({quoted(columns)}) are samples or genes",
        "give --genes-in rows or --genes-in columns",
        "genes_in",
        ORIENTATIONS,
        "rows" if rows else "columns",
    )


def _share_of_genes(names: Sequence[str]) -> float:
    """Return the share of names that are human genes' symbols. Short ones, such as C1, name samples too."""
    some = [name for name in names[:: 1 + len(names) // 200] if len(name) > 2 and name.isupper()]
    return int((identify(some) >= 0).sum()) / len(names[:: 1 + len(names) // 200]) if len(some) > 2 else 0


def _like_symbols(names: Sequence[str]) -> bool:
    """Whether most names are in capitals and have letters of their own, where samples share theirs."""
    return 2 * len({re.sub(r"\d", "", name) for name in names if name.isupper()}) > max(len(names), 2)


def _normals_and_tumours(names: Sequence[str]) -> bool:
    """Whether the names are like N1, N2 and T1, or 1N and 1T."""
    letters = (name.upper().strip("0123456789-_ ") for name in names)
    return len(names) <= MAX_SAMPLES and set(letters) == {"N", "T"}
