"""Sample sheets: the group and patient of each sample, joined to the data by name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

import pandas as pd

from cchains_core.cohort.groups import usual_group
from cchains_core.cohort.notes import Note
from cchains_core.cohort.questions import Question
from cchains_core.cohort.sample_names import barcode, file_key, match_names, patient_of, spelling_key
from cchains_core.errors import InputError
from cchains_core.formats.expression import gct, headings
from cchains_core.formats.expression.layout import find_column
from cchains_core.formats.expression.measurements import Measurements, SampleEntry
from cchains_core.formats.expression.own_groups import own_labels
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.grids.cells import Tabular, commonest, grid_cells, open_grids
from cchains_core.formats.grids.grid import HEAD_ROWS, Grid, heading
from cchains_core.formats.grids.numbers import MISSING, is_number
from cchains_core.formats.grids.sources import open_one
from cchains_core.wording import counted, quoted

_NAMING = (*headings.FILE, *headings.SAMPLE, "id", "name")
# Where a file was made from several vials, the GDC lists a value for each.
_REPEATED = re.compile(r"^([^,]+)(, ?\1)+$")
_Matches = dict[int, list[int]]
_Match = tuple[pd.DataFrame, int, _Matches]


@dataclass(frozen=True)
class SampleSheet:
    """The cells of each worksheet of a sample sheet, either way round, or the labels of a CLS file."""

    name: str
    pages: list[pd.DataFrame] = field(default_factory=list)
    classes: gct.Classes | None = None

    def keys(self) -> set[str]:
        """Return the `file_key` and `barcode` of every cell."""
        cells = {cell for page in self.pages for cell in page.to_numpy().ravel()}
        return {key(cell) for cell in cells for key in (file_key, barcode)} - {""}


def read_sheet(file: Tabular) -> SampleSheet:
    """Read a sample sheet in any format that holds a table, or a CLS file."""
    if isinstance(file, pd.DataFrame):
        return SampleSheet("the sample sheet", _pages(file))
    with open_one(file) as source:
        if gct.is_cls(source):
            return SampleSheet(source.name, classes=gct.read_cls(source))
        return SampleSheet(source.name, _pages(source))


def _pages(file: Tabular) -> list[pd.DataFrame]:
    with open_grids(file) as grids:
        tables = [grid for grid in grids.values() if grid.is_table]
        tables = tables or list(grids.values())[:1]
        if any(map(_is_expression, tables)):
            name = tables[0].name
            raise InputError(f"{name} is a large table of numbers, not a sample sheet; give it as the data.")
        pages = [grid_cells(grid, {*_NAMING, "group"}) for grid in tables]
        pages += [page for grid in tables if (page := _turned(grid)) is not None]
    return [page.map(_without_repeats) for page in pages]


def _is_expression(grid: Grid) -> bool:
    """Whether a table has over a million cells, nearly all numbers. Read as a sheet, it takes gigabytes."""
    cells = [cell for row in grid.uncommented[1:] for cell in row.cells[1:200] if cell.lower() not in MISSING]
    sizes = accumulate(len(split().cells.values) for split, _ in grid.blocks())
    return sum(map(is_number, cells)) > 0.95 * len(cells) and any(size > 10**6 for size in sizes)


def _turned(grid: Grid) -> pd.DataFrame | None:
    """Return a sheet of a few rows as it would be if its samples ran across."""
    rows = [row for row in grid.uncommented if row.filled > 1]
    if not 1 < len(rows) < HEAD_ROWS - 1 or (width := commonest([row.span for row in rows])) < 3:
        return None
    lines = [row.cells for row in rows]
    if len(lines[0]) == width - 1 and all(len(cells) == width for cells in lines[1:]):
        lines[0] = ["", *lines[0]]  # R writes no name over its row names
    names, *cells = zip(*([*cells, *[""] * width][:width] for cells in lines), strict=True)
    return pd.DataFrame(cells, range(2, width + 1), names, dtype=str)


def _without_repeats(cell: str) -> str:
    return _REPEATED.sub(r"\1", cell) if "," in cell and not cell.replace(",", "").isdigit() else cell


def with_labels(
    table: Measurements, sheet: SampleSheet | None, options: DataOptions
) -> tuple[Measurements, list[Note]]:
    """Give each sample its label and whatever else the sheet says of it. Also return what to report."""
    labels, origin = own_labels(table)
    notes: list[Note] = []
    if sheet and sheet.classes:
        labels, origin = sheet.classes.labels(len(labels), options.cls), f"{sheet.name}, by position"
    entries = [replace(entry, label=label) for entry, label in zip(table.entries, labels, strict=True)]
    if sheet and sheet.pages:
        entries, origin, notes = _join(sheet, entries, origin, options)
    return replace(table, entries=entries), [Note(f"Groups: {origin}."), *notes]


def _join(
    sheet: SampleSheet, entries: list[SampleEntry], own_origin: str, options: DataOptions
) -> tuple[list[SampleEntry], str, list[Note]]:
    """Look up each sample, whose entry holds the label that the data gives it."""
    samples, own = [entry.name for entry in entries], [entry.label for entry in entries]
    by_patient = None if (match := _best_match(sheet, samples)) else _match_patients(sheet, entries)
    page, key, matches = match or by_patient or _refuse(sheet, samples)
    names, listed = list(page.columns), page.iloc[:, key].tolist()
    if samples[0] == "0" and 0 not in matches and str(len(samples)) in listed:
        raise InputError(f"{sheet.name} numbers the samples from 1; a matrix's columns are numbered from 0.")

    def look_up(column: int | None, strict: bool = True) -> list[str]:
        found, cells = [""] * len(samples), [] if column is None else page.iloc[:, column].tolist()
        for position, rows in matches.items() if cells else ():
            if not rows[1:] or len({usual_group(cells[row]) or cells[row].casefold() for row in rows}) == 1:
                found[position] = cells[rows[0]]
            elif strict:
                raise InputError(
                    f"{sheet.name} lists {samples[position]!r} as {quoted([cells[row] for row in rows])} "
                    f"(lines {', '.join(str(page.index[row]) for row in rows[:3])}); keep one."
                )
        return found

    # A row for each patient cannot tell a patient's normal from the tumour.
    group = None if by_patient and any(own) else _group_column(sheet.name, page, key, options, any(own))
    labels, origin = own, own_origin
    if group is not None:
        labels, origin = look_up(group), f"column {quoted([names[group] or str(group + 1)])} of {sheet.name}"
        unlisted = [n for n, label in enumerate(own) if n not in matches and usual_group(label) == "normal"]
        if unlisted and not options.normal and "normal" not in map(usual_group, labels):
            origin += f" for the tumours, and {own_origin} for the normals"
            for position in unlisted:
                labels[position] = own[position]

    notes, matched = [], {row for rows in matches.values() for row in rows}
    if spare := tuple(name for row, name in enumerate(listed) if row not in matched):
        notes.append(Note(f"No data for {counted(len(spare), 'row')} of {sheet.name}.", spare, True))
    patients = look_up(patient_column := find_column(names, headings.PATIENT))
    if heading(names[key]) in headings.FILE:  # a sample named after its file takes the sheet's name for it
        given = look_up(find_column(names, headings.SAMPLE))
        uses = Counter(given)
        if shared := tuple(sorted(name for name, n in uses.items() if name and n > 1)):
            notes.append(
                Note(f"Kept all the files of {counted(len(shared), 'sample')} with several.", shared, True)
            )
        patients = [patient or patient_of(name) for patient, name in zip(patients, given, strict=True)]
        samples = [
            name if name and uses[name] == 1 else f"{name} ({file})" if name else file
            for name, file in zip(given, samples, strict=True)
        ]
    spoken_for = (key, group, patient_column)
    further = {
        name: look_up(c, strict=False)
        for c, name in enumerate(names)
        if name and c not in spoken_for and heading(name) not in _NAMING
    }
    joined = [
        replace(
            entry,
            name=samples[n],
            label=labels[n],
            patient=patients[n] or entry.patient,
            further={**entry.further, **{name: cells[n] for name, cells in further.items()}},
        )
        for n, entry in enumerate(entries)
    ]
    return joined, origin, notes


def _best_match(sheet: SampleSheet, samples: Sequence[str]) -> _Match | None:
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
            return max(found, key=rank) if found[1:] else found[0]
    return None


def _match_patients(sheet: SampleSheet, entries: list[SampleEntry]) -> _Match | None:
    """Return the match for a sheet that has a row for each patient."""
    patients = [spelling_key(entry.patient_id) for entry in entries]
    for page in sheet.pages:
        for column in range(page.shape[1]):
            rows: dict[str, list[int]] = {}
            for row, cell in enumerate(page.iloc[:, column]):
                rows.setdefault(spelling_key(patient_of(cell)), []).append(row)
            matches = {n: rows[patient] for n, patient in enumerate(patients) if patient in rows}
            # Another sample of a patient is not this one, so barcodes count only if the data names patients.
            if any(map(barcode, page.iloc[:, column])) and any(barcode(entry.name) for entry in entries):
                continue
            if matches and (not column or heading(page.columns[column]) in headings.ANY_ID):
                return page, column, matches
    return None


def _refuse(sheet: SampleSheet, samples: list[str]) -> _Match:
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


def _group_column(
    name: str, page: pd.DataFrame, key: int, options: DataOptions, optional: bool
) -> int | None:
    """Return the column of groups. If it is `optional`, the sheet may be one of clinical variables alone."""
    names, chosen = list(page.columns), options.group_column
    others = [
        c for c, text in enumerate(names) if c != key and heading(text) not in (*_NAMING, *headings.PATIENT)
    ]
    if (asked := find_column(names, [heading(chosen)] if chosen else ["group"])) is not None:
        return asked
    worded = [c for c in others if any(usual_group(x) for x in set(page.iloc[:, c]) if x[1:])]
    pool = worded or others
    named = [c for c in pool if heading(names[c]) in headings.GROUP]
    if optional and not (worded or named or chosen or options.labels()):
        return None
    if not others:
        raise InputError(f"{name} has no column of groups; add one called 'group', holding normal or tumour.")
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
