"""A table that says how much of it is shown, downloads in full and leads to the inspector."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from cchains_core.formats.exports.tables import table_bytes
from pages.parts.state import inspect
from pages.parts.widgets import download


def table(
    frame: pd.DataFrame,
    key: str,
    *,
    limit: int = 500,
    rule: str = "",
    total: int | None = None,
    everything: Callable[[], pd.DataFrame] | None = None,
    opens: Sequence[str] = (),
    **options: Any,
) -> None:
    """Show the first rows of `frame`.

    Parameters
    ----------
    key
        Names the widget and the downloaded file.
    limit, rule, total
        The most rows to show, how they were chosen, and how many there are if `frame` is already cut.
    everything
        Makes the table to download. By default that is all of `frame`.
    opens
        The id columns, of a cause and an effect or of one gene, that a click opens in the inspector.
    **options
        Passed to `st.dataframe`.
    """
    shown, total = frame.head(limit), len(frame) if total is None else total
    # A categorical column would send the browser every name in the network.
    shown = shown.astype(dict.fromkeys(shown.select_dtypes("category").columns, str))

    def open_row() -> None:
        for row, _ in st.session_state[key].selection.cells:
            inspect(*(str(shown[column].iloc[row]) for column in opens))

    if opens:
        options |= {"on_select": open_row, "selection_mode": "single-cell"}
    options["column_config"] = _columns(shown, options.get("column_config", {}))
    st.dataframe(shown, key=key, **{"hide_index": True, "placeholder": "", **options})
    count = (
        f"{len(shown):,} of {total:,} shown" if len(shown) < total else f"{total:,} row{'s' * (total != 1)}"
    )
    hint = " Click a row to open it in the Inspector." if opens and len(shown) else ""
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.caption(f"{count}{', ' * bool(rule)}{rule}.{hint}", width="stretch")
        download(
            "Download",
            lambda: table_bytes(everything() if everything else frame, "csv"),
            f"{key}.csv",
            type="tertiary",
        )


def _columns(frame: pd.DataFrame, given: Mapping[str, Any]) -> dict[str, Any]:
    """Head the columns alike, and group the digits of counts, wherever no more than a title is `given`."""
    columns = dict(given)
    for name in frame.columns:
        if isinstance(title := given.get(name, name.replace("_", " ")), str):
            title = title[0].upper() + title[1:] if len(title) > 1 else title  # p and q stay small
            counts = pd.api.types.is_integer_dtype(frame[name])
            columns[name] = st.column_config.NumberColumn(title, format="localized") if counts else title
    return columns
