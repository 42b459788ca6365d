"""The small widgets that every page uses."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer
from streamlit.delta_generator import DeltaGenerator

from pages.parts.state import session

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, icons, emoji and arrows after undoing the escapes. An unseen joiner breaks them.
_STILL_MARKUP = re.compile(r":(?=//|[\w+/-]+:)|www(?=\.)|@|(?<!\S)[-<>~](?=[->=]+(?!\S))", re.IGNORECASE)


def plain(text: str) -> str:
    r"""Return Markdown that shows `text` as it is, on one line.

    >>> print(plain("**TP53**"))
    \*\*TP53\*\*
    """
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_MARKUP.sub("\\g<0>\u2060", " ".join(text.split())))


def header(title: str, sentence: str) -> None:
    """Start a page with its name and one sentence on what it shows."""
    with st.container(gap=None):
        st.title(title, anchor=False)
        st.markdown(f":gray[{sentence}]")


def stat(place: DeltaGenerator, label: str, value: int | str, note: str, meaning: str | None = None) -> None:
    """Show a headline figure in a card, with a note under it."""
    shown = value if isinstance(value, str) else f"{value:,}"
    place.metric(label, shown, help=meaning, border=True, delta_description=note)


def chart(figure: "Figure", *, key: str, **options: Any) -> Any:
    """Show a plotly figure. Its toolbar saves it as SVG."""
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
        "toImageButtonOptions": {"format": "svg", "filename": key},
    }
    return st.plotly_chart(figure, key=key, config=config, **options)


def download(label: str, make: Callable[[], str | bytes], file_name: str, **options: Any) -> None:
    """Offer a file that is made only when it is asked for."""
    options = {"key": f"download.{file_name}", "icon": ":material/download:"} | options
    st.download_button(label, make, file_name, on_click="ignore", **options)


@contextmanager
def tabs(names: Sequence[str], *, key: str) -> Iterator[str]:
    """Draw tabs, and enter the open one with its name. The choice holds across pages."""
    drawn_with, first = st.session_state.get(f"{key}.drawn", (None, None))
    if key not in st.session_state or drawn_with != list(names):  # otherwise a new default would reset them
        first = st.session_state.get(f"{key}.last")
    st.session_state[f"{key}.drawn"] = list(names), first
    drawn = st.tabs(names, key=key, default=first if first in names else None, on_change="rerun")
    name, tab = next((pair for pair in zip(names, drawn, strict=True) if pair[1].open), (names[0], drawn[0]))
    st.session_state[f"{key}.last"] = name
    with tab:
        yield name


def component(path: Path) -> ComponentRenderer:
    """Declare a component from the HTML, CSS and JavaScript files that are named like `path`."""
    html, css, js = (path.with_suffix(kind).read_text(encoding="utf-8") for kind in (".html", ".css", ".js"))
    return st.components.v2.component(path.stem, html=html, css=css, js=js)


def kept(key: str) -> dict[str, Any]:
    """Return the keywords that keep a widget's value while its tab or page is closed."""
    return {"key": key, "persist_state": "session"}


def follow(key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Return the keywords that tie a widget, whose default is `value`, to a value kept elsewhere.

    When something else changes the value, the widget is replaced. Writing to its state would race
    with the browser, whose next message still holds the old value and would pass for an edit.
    """
    edition = st.session_state.get(f"{key}.edition", 0)
    if st.session_state.get(f"{key}.{edition}", value) != value:
        edition = st.session_state[f"{key}.edition"] = edition + 1
    name = f"{key}.{edition}"

    def changed() -> None:
        # A late message can hold a widget that has gone. Streamlit takes even its old value for an edit.
        nonlocal value
        if st.session_state[name] != value:
            value = st.session_state[name]
            on_change(value)

    return {"key": name, "on_change": changed}


def setting(name: str, place: str = "page") -> dict[str, Any]:
    """Return the keywords that tie a widget to a setting. `place` tells two such widgets apart."""
    value = getattr(session().settings, name)
    return follow(
        f"{place}.{name}",
        list(value) if isinstance(value, tuple) else value,
        lambda new: session().change(**{name: new}),
    )
