"""Sample sheets: the group and patient of each sample, joined to the data by name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from cchains_core.cohort.cohort import Note
from cchains_core.cohort.groups import usual_group
from cchains_core.cohort.questions import Question
from cchains_core.cohort.sample_names import barcode, file_key, match_names, patient_of
from cchains_core.errors import InputError
from cchains_core.formats.expression import gct, headings
from cchains_core.formats.expression.layout import find_column
from cchains_core.formats.grids.cells import Tabular, grid_cells, open_grids
from cchains_core.formats.grids.grid import heading
from cchains_core.formats.grids.sources import InputFile, open_one
from cchains_core.wording import counted, quoted

_NAMING = (*headings.FILE, *headings.SAMPLE, "id", "name")
_Match = tuple[pd.DataFrame, int, dict[int, list[int]]]


@dataclass(frozen=True)
class SampleSheet:
    """The cells of each worksheet of a sample sheet, or the labels of a CLS file."""

    name: str
    pages: list[pd.DataFrame] = field(default_factory=list)
    by_position: list[str] = field(default_factory=list)

    def keys(self) -> set[str]:
        """Return the `file_key` and `barcode` of every cell."""
        cells = {cell for page in self.pages for cell in page.to_numpy().ravel()}
        return {key(cell) for cell in cells for key in (file_key, barcode)} - {""}


@dataclass(frozen=True)
class SheetEntries:
    """What a sheet says of each sample of the data. One that it does not list has a blank label."""

    samples: list[str]
    labels: list[str]
    patients: list[str]
    notes: list[Note]


def read_sheet(file: Tabular | InputFile) -> SampleSheet:
    """Read a sample sheet in any format that holds a table, or a CLS file."""
    if not isinstance(file, pd.DataFrame | InputFile):
        with open_one(file) as source:
            return read_sheet(source)
    if isinstance(file, InputFile) and gct.is_cls(file):
        return SampleSheet(file.name, by_position=gct.read_cls(file))
    with open_grids(file) as grids:
        tables = [grid for grid in grids.values() if sum(row.filled > 1 for row in grid.head) > 1]
        tables = tables or list(grids.values())[:1]
        name = file.name if isinstance(file, InputFile) else "the sample sheet"
        return SampleSheet(name, [grid_cells(grid, {*_NAMING, "group"}) for grid in tables])


def join_sheet(sheet: SampleSheet, samples: list[str], group_column: str | None) -> SheetEntries:
    """Look up each sample. One that is named after its file takes the sheet's name for it."""
    if sheet.by_position:
        if len(sheet.by_position) != len(samples):
            raise InputError(
                f"{sheet.name} labels {len(sheet.by_position):,} samples but the data has {len(samples):,}; "
                "a CLS file needs one label for each column."
            )
        return SheetEntries(
            samples, sheet.by_position, [""] * len(samples), [Note(f"Groups: {sheet.name}, by position.")]
        )

    page, key, matches = _best_match(sheet, samples)
    names, listed = list(page.columns), page.iloc[:, key].tolist()
    if samples[0] == "0" and 0 not in matches and str(len(samples)) in listed:
        raise InputError(f"{sheet.name} numbers the samples from 1; a matrix's columns are numbered from 0.")
    group = _group_column(sheet.name, page, key, group_column)

    def look_up(column: int | None) -> list[str]:
        found, cells = [""] * len(samples), [] if column is None else page.iloc[:, column].tolist()
        for position, rows in matches.items() if cells else ():
            if len({usual_group(cells[row]) or cells[row].casefold() for row in rows}) > 1:
                raise InputError(
                    f"{sheet.name} lists {samples[position]!r} as {quoted([cells[row] for row in rows])} "
                    f"(lines {', '.join(str(page.index[row]) for row in rows[:3])}); keep one."
                )
            found[position] = cells[rows[0]]
        return found

    labels = look_up(group)
    patients = look_up(find_column(names, headings.PATIENT))
    notes = [Note(f"Groups: column {quoted([names[group] or str(group + 1)])} of {sheet.name}.")]
    matched = {row for rows in matches.values() for row in rows}
    if spare := tuple(name for row, name in enumerate(listed) if row not in matched):
        notes.append(Note(f"No data for {counted(len(spare), 'row')} of {sheet.name}.", spare, True))
    if heading(names[key]) in headings.FILE:
        given = look_up(find_column(names, headings.SAMPLE))
        used = Counter(given)
        if shared := tuple(sorted(name for name, n in used.items() if name and n > 1)):
            notes.append(
                Note(f"Kept all the files of {counted(len(shared), 'sample')} with several.", shared, True)
            )
        patients = [p or patient_of(name) for p, name in zip(patients, given, strict=True)]
        samples = [
            name if name and used[name] == 1 else f"{name} ({file})" if name else file
            for name, file in zip(given, samples, strict=True)
        ]
    return SheetEntries(samples, labels, patients, notes)


def _best_match(sheet: SampleSheet, samples: Sequence[str]) -> _Match:
    """Return the worksheet and column that name the samples, and the rows of each sample that they list."""
    keys = set(map(file_key, samples))

    def rank(match: _Match) -> tuple[int, int, bool]:
        page, column, rows = match
        close = keys.intersection(map(file_key, page.iloc[:, column]))
        return len(rows), len(close), heading(page.columns[column]) in headings.SAMPLE

    pages = [_with_first_row(page, samples) for page in sheet.pages]
    columns = [(page, c, page.iloc[:, c].tolist()) for page in pages for c in range(page.shape[1])]
    named = [(page, c, cells) for page, c, cells in columns if heading(page.columns[c]) in _NAMING]
    # A later column of numbers could match samples that are named by numbers, by accident.
    others = [(page, c, cells) for page, c, cells in columns if not (c and "".join(cells).isdigit())]
    for candidates in (named, others):
        if found := [
            (page, c, rows) for page, c, cells in candidates if (rows := match_names(samples, cells))
        ]:
            return max(found, key=rank)
    page = sheet.pages[0]
    listed = page.iloc[:, find_column(list(page.columns), _NAMING) or 0].tolist()
    raise InputError(
        f"None of the data's samples ({quoted(samples, 2)}) is in {sheet.name} ({quoted(listed, 2)}); "
        "give a sheet whose column 'sample' has the same names."
    )


def _with_first_row(page: pd.DataFrame, samples: Sequence[str]) -> pd.DataFrame:
    """Put back a first row that was taken for a header but names a sample."""
    names = list(page.columns)
    if any(heading(name) in _NAMING for name in names) or not match_names(samples, names):
        return page
    return pd.DataFrame(
        [names, *page.to_numpy().tolist()], [page.index[0] - 1, *page.index], [""] * len(names)
    )


def _group_column(name: str, page: pd.DataFrame, key: int, chosen: str | None) -> int:
    names = list(page.columns)
    others = [
        c for c, text in enumerate(names) if c != key and heading(text) not in (*_NAMING, *headings.PATIENT)
    ]
    if (asked := find_column(names, [heading(chosen)] if chosen else ["group"])) is not None:
        return asked
    if not others:
        raise InputError(f"{name} has no column of groups; add one called 'group', holding normal or tumour.")
    worded = [c for c in others if any(usual_group(x) for x in set(page.iloc[:, c]) if x[1:])]
    pool = worded or others
    named = [c for c in pool if heading(names[c]) in headings.GROUP]
    readings = {tuple(usual_group(x) or x for x in page.iloc[:, c]) for c in named or pool}
    if len(readings) == 1 and not chosen:
        return (named or pool)[0]
    choices = [names[c] for c in others]
    raise Question(
        f"{name} has no column {chosen!r}"
        if chosen
        else f"It is not clear which column of {name} holds the groups",
        f"give one of {quoted(choices, 8)} to --group-column",
        "group_column",
        choices,
        names[(named or pool)[0]],
    )
