"""The text that a table holds about its own samples: their groups, their patients and the rest."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from cchains_core.cohort.groups import usual_group
from cchains_core.formats.expression import headings
from cchains_core.formats.expression.layout import find_column
from cchains_core.formats.expression.measurements import SampleEntry
from cchains_core.formats.expression.own_groups import with_distinct_names
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.grids.grid import heading

Columns = Mapping[str, pa.StringArray]


def entries_from(
    samples: list[str], about: Columns, file: str, options: DataOptions
) -> tuple[list[SampleEntry], list[str]]:
    """Return an entry for each sample, and the headings in `about` other than that of the groups."""
    cells = {name: column.to_pylist() for name, column in about.items()}
    labelling, blank = group_column(about, options.group_column), [""] * len(samples)
    labels = blank if labelling is None else cells.pop(labelling)
    others = list(cells)
    patient_column = find_column(others, headings.PATIENT)
    patients = blank if patient_column is None else cells.pop(others[patient_column])
    entries = [
        SampleEntry(name, labels[n], patients[n], further={k: v[n] for k, v in cells.items() if k}, file=file)
        for n, name in enumerate(samples)
    ]
    return with_distinct_names(entries, file, options.labels()), others


def group_column(about: Columns, chosen: str | None) -> str | None:
    """Return the column that is asked for, or that holds the usual words for groups, or is named for them."""
    names = list(about)
    if (asked := find_column(names, [heading(chosen)] if chosen else ["group"])) is not None:
        return names[asked]
    if chosen:
        return None
    labels = {name: distinct.to_pylist() for name in names if len(distinct := about[name].unique()) <= 12}
    worded = [name for name in labels if any(usual_group(x) for x in labels[name] if x[1:])]
    pool = worded or names
    column = find_column(pool, headings.GROUP)
    return pool[column] if column is not None else worded[0] if len(worded) == 1 else None


def column_called(about: Columns, wanted: Sequence[str]) -> pa.StringArray | None:
    """Return the column that has the earliest of the `wanted` headings."""
    column = find_column(list(about), wanted)
    return None if column is None else list(about.values())[column]
