"""What every page shows in the same way. The controls are in `ask`."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer
from streamlit.delta_generator import DeltaGenerator

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from cchains_core.figures.graphs.drawing import Drawing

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
    """Show a plotly figure, with buttons in its corner that save it."""
    config = {"displaylogo": False, "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d"]]}
    with st.container(key=f"chart-frame-{key}", gap=None):
        selection = st.plotly_chart(figure, key=key, config=config, **options)
        with st.container(key=f"chart-files-{key}", horizontal=True, width="content", gap="xsmall"):
            for form in ("png", "pdf", "svg"):
                download(
                    form.upper(), partial(printed, figure, form), f"{key}.{form}", type="tertiary", icon=None
                )
    return selection


def printed(picture: "Drawing | Figure", form: str) -> bytes:
    """Return a picture as a file. Matplotlib is loaded only when one is asked for."""
    from cchains_core.figures.printing.files import picture_bytes

    return picture_bytes(picture, form)


def download(label: str, make: Callable[[], str | bytes], file_name: str, **options: Any) -> None:
    """Offer a file that is made only when it is asked for."""
    options = {"key": f"download.{file_name}", "icon": ":material/download:"} | options
    st.download_button(label, make, file_name, on_click="ignore", **options)


def component(path: Path) -> ComponentRenderer:
    """Declare a component from the HTML, CSS and JavaScript files that are named like `path`."""
    files = {kind: path.with_suffix(f".{kind}") for kind in ("html", "css", "js")}
    parts: dict[str, Any] = {kind: file.read_text("utf-8") for kind, file in files.items() if file.exists()}
    return st.components.v2.component(path.stem, **parts)
