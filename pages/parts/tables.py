"""A table and its download, which are one frame: the same columns, headings and order."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from cchains_core.formats.exports.tables import table_bytes
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background
from pages.parts.state import inspect
from pages.parts.widgets import download

_ROW_PIXELS = 35


@dataclass(frozen=True)
class LongTable:
    """A table that is too long to make on every visit.

    Attributes
    ----------
    first, total
        Makes its first so many rows, without Streamlit; and how many it has.
    inputs
        All that the rows depend on, as for `background`.
    most
        The most rows that can be made at all.
    head
        Its first rows, if they are already known.
    """

    first: Callable[[int], pd.DataFrame]
    total: int
    inputs: Hashable
    most: int = 10_000_000
    head: pd.DataFrame | None = None


def table(
    rows: pd.DataFrame | LongTable,
    key: str,
    *,
    columns: Mapping[str, Any] | None = None,
    only: bool = False,
    limit: int = 500,
    rule: str = "",
    opens: Sequence[str] = (),
    picks: Sequence[str] = (),
    in_view: int = 10,
    **options: Any,
) -> Any:
    """Show the first rows of a table, and offer all of them as a file. A click on a heading sorts them all.

    Parameters
    ----------
    key
        Names the table's choices and its file.
    columns, only
        For each column a title, a `st.column_config` column, or None to leave it out; and whether to have
        `only` these columns, in this order.
    limit, rule
        The most rows to show, and how the rows are ordered.
    opens
        The id columns, of a cause and an effect or of one gene, that a click opens in the inspector.
    picks
        The columns that tell rows apart, if a click is to pick a row.
    in_view
        The most rows to show without scrolling.
    **options
        Passed to `st.dataframe`.

    Returns
    -------
    pandas.Series or None
        With `picks`, the row that was picked, or else the first.
    """
    long = rows if isinstance(rows, LongTable) else LongTable(rows.head, len(rows), None, len(rows))
    size = min(long.total, long.most)
    head = long.first(min(limit, size)) if long.head is None else long.head
    headings = _headings(head, columns or {}, only)
    by, rising = ask.chosen(f"{key}.sort") or ("", True)

    whole: pd.DataFrame | None = None
    if by in headings and long.total == size:
        whole = long.first(size) if long is not rows or len(head) == size else _made(long, key)
    if whole is not None:
        whole = whole.sort_values(by, ascending=rising, kind="stable", key=_sort_key)
        head, rule = whole, f"by {headings[by]['label']}, {'smallest' if rising else 'largest'} first"
    shown = head.head(limit)

    def clicked() -> None:
        selection = ask.reported(f"{key}.grid")["selection"]
        if names := selection["columns"]:
            if long.total > size:
                st.toast(f"Narrow the table to {size:,} rows or fewer to sort it by a heading.")
            else:  # rising, then falling, then as it came
                turned = (names[0], names[0] != by) if names[0] != by or rising else None
                ask.choose(f"{key}.sort", turned)
        if names or opens:
            ask.deselect(f"{key}.grid")
        for row, _ in () if names else selection["cells"]:
            if picks:
                ask.choose(f"{key}.row", shown[list(picks)].iloc[row].tolist())
            elif opens:
                inspect(*(str(shown[column].iloc[row]) for column in opens))

    marked = dict(headings)
    if whole is not None:
        marked[by] = headings[by] | {"label": f"{headings[by]['label']} {'↑' if rising else '↓'}"}
    grid = shown[list(headings)]
    height = "content" if len(grid) <= in_view else _ROW_PIXELS * (in_view + 1)
    st.container(key=f"{'part' if len(shown) < long.total else 'all'}-of-{key}").dataframe(
        # A categorical column would send the browser every name in the network.
        grid.astype(dict.fromkeys(grid.select_dtypes("category").columns, str)),
        key=f"{key}.grid",
        column_config=marked,  # type: ignore[arg-type]
        on_select=clicked,
        # With columns to select, the browser leaves sorting to us. It could sort only the rows that it has.
        selection_mode=["single-cell", "single-column"],
        **{"hide_index": True, "placeholder": "", "height": height, **options},
    )

    def file() -> bytes:
        frame = (long.first(size) if whole is None else whole)[list(headings)]
        return table_bytes(frame.set_axis([one["label"] for one in headings.values()], axis=1), "csv")

    count = (
        f"{len(shown):,} of {long.total:,} shown" if len(shown) < long.total else counted(len(shown), "row")
    )
    sentences = [f"{count}, {rule}." if rule else f"{count}."]
    if size < long.total:
        sentences.append(f"The download holds the first {size:,}.")
    if len(shown) and (opens or picks):
        sentences.append("Click a row to draw it." if picks else "Click a row to open it in the Inspector.")
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.caption(" ".join(sentences), width="stretch")
        download("Download", file, f"{key}.csv", type="tertiary")
    return _picked(shown, picks, ask.chosen(f"{key}.row")) if picks and len(shown) else None


def _made(long: LongTable, key: str) -> pd.DataFrame | None:
    return background(f"all-{key}", long.inputs, lambda job: long.first(long.total), label="Sorting").result


def _sort_key(column: pd.Series) -> pd.Series:
    return column if pd.api.types.is_numeric_dtype(column) else column.astype(str).str.casefold()


def _picked(shown: pd.DataFrame, picks: Sequence[str], values: list[Any] | None) -> pd.Series:
    rows = shown[list(picks)].to_numpy().tolist()
    return shown.iloc[rows.index(values) if values in rows else 0]


def _headings(frame: pd.DataFrame, given: Mapping[str, Any], only: bool) -> dict[str, dict[str, Any]]:
    """Return how to head each column that is shown. Counts get their digits grouped."""
    headings = {}
    for name in (name for name in given if name in frame) if only else frame.columns:
        usual = name.replace("_", " ")
        heading = given.get(name, usual)
        if heading is None:
            continue
        if isinstance(heading, str):
            counts = pd.api.types.is_integer_dtype(frame[name])
            heading = (
                st.column_config.NumberColumn(heading, format="localized") if counts else {"label": heading}
            )
        title = heading.get("label") or usual
        if len(title.split()[0]) > 1 and not title.startswith("pc"):  # p, q, r and pc1 stay small
            title = title[0].upper() + title[1:]
        headings[name] = {**heading, "label": title}
    return headings
