"""Every control of the dashboard. What the user chooses is kept in their session, never in a widget.

So a choice outlasts a change of tab or page, and a reload. All controls take these keywords:

key
    The name of the choice in ``session().choices``, as ``page.what``.
default
    The value until the user chooses one, and while their choice is not on offer.
store
    For a value that is kept elsewhere, such as a setting: `default` is the value, and this takes a new one.

Other keywords go to Streamlit's widget. Options may be a mapping from each value to its words.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from cchains_core.wording import counted, quoted
from pages.parts.internals import free_uploads
from pages.parts.state import Upload, session
from pages.parts.widgets import plain

Value = TypeVar("Value")
Store = Callable[[Any], None] | None

_FILES_LISTED = 5


def chosen(key: str, default: Any = None) -> Any:
    """Return a choice without drawing its control."""
    return session().choices.get(key, default)


def choose(key: str, value: Any) -> None:
    """Make a choice on the user's behalf. Its control follows."""
    session().choices[key] = value


def setting(name: str, place: str = "page") -> dict[str, Any]:
    """Return the keywords that tie a control to a setting. `place` tells two such controls apart."""
    return {
        "key": f"{place}.{name}",
        "default": getattr(session().settings, name),
        "store": lambda new: session().change(**{name: new}),
    }


def toggle(label: str, *, key: str, default: bool = False, store: Store = None, **more: Any) -> bool:
    value = _value(key, default, store)
    st.toggle(label, value, **_tie(key, value, store), **more)
    return value


def text(
    label: str, *, key: str, default: str = "", store: Store = None, lines: bool = False, **more: Any
) -> str:
    """Ask for a line of text, or for several `lines`."""
    value = _value(key, default, store)
    (st.text_area if lines else st.text_input)(label, value, **_tie(key, value, store), **more)
    return value


def number(
    label: str,
    low: Any = None,
    high: Any = None,
    step: Any = None,
    *,
    key: str,
    default: Any,
    store: Store = None,
    **more: Any,
) -> Any:
    value = _within(_value(key, default, store), low, high)
    st.number_input(label, low, high, value, step, **_tie(key, value, store), **more)
    return value


def optional_number(label: str, low: Any = 0.0, high: Any = None, *, key: str, **more: Any) -> Any:
    """Ask for a number in a box that starts empty, and gives None while it is."""
    value, form = chosen(key), "%g" if isinstance(low, float) else None
    st.number_input(label, low, high, None, format=form, **_tie(key, value, None, clearable=True), **more)
    return value


def slider(
    label: str,
    low: Any,
    high: Any,
    step: Any = None,
    *,
    key: str,
    default: Any,
    store: Store = None,
    **more: Any,
) -> Any:
    """Ask for a number, or for a range if `default` is a pair."""
    value = _within(_value(key, default, store), low, high)
    st.slider(label, low, high, value, step, **_tie(key, value, store), **more)
    return value


def steps(
    label: str, options: Iterable[Any], *, key: str, default: Any, store: Store = None, **more: Any
) -> Any:
    """Ask for one of the options on a slider, or for a range of them if `default` is a pair."""
    offered, value = list(options), _value(key, default, store)
    if any(end not in offered for end in (value if isinstance(value, tuple) else [value])):
        value = default
    st.select_slider(label, offered, value, **_tie_options(key, value, store, options, more))
    return value


def select(
    label: str, options: Iterable[Value], *, key: str, default: Any = None, store: Store = None, **more: Any
) -> Value:
    """Ask for one of the options in a list. The default is the first."""
    offered, value = _one_of(options, key, default, store)
    st.selectbox(label, offered, offered.index(value), **_tie_options(key, value, store, options, more))
    return value


def select_or_none(
    label: str, options: Iterable[Value], *, key: str, default: Any = None, store: Store = None, **more: Any
) -> Value | None:
    """Ask for one of the options in a list that can be emptied."""
    offered, value = _one_of(options, key, default, store, optional=True)
    st.selectbox(label, offered, None, **_tie_options(key, value, store, options, more, clearable=True))
    return value


def buttons(
    label: str,
    options: Iterable[Value],
    *,
    key: str,
    default: Any = None,
    store: Store = None,
    optional: bool = False,
    **more: Any,
) -> Value:
    """Ask for one of a few options in a row. The default is the first, or None if it is `optional`."""
    offered, value = _one_of(options, key, default, store, optional)
    more = _tie_options(key, value, store, options, more)
    st.segmented_control(label, offered, default=value, required=not optional, **more)
    return value


def radio(
    label: str,
    options: Iterable[Value],
    *,
    key: str,
    default: Any = None,
    store: Store = None,
    optional: bool = False,
    **more: Any,
) -> Value:
    """Ask for one of a few options in a column. The default is the first, or None if it is `optional`."""
    offered, value = _one_of(options, key, default, store, optional)
    index = None if value is None else offered.index(value)
    st.radio(label, offered, index, **_tie_options(key, value, store, options, more))
    return value


def several(
    label: str,
    options: Iterable[Value],
    *,
    key: str,
    default: Iterable[Value] = (),
    store: Store = None,
    pills: bool = False,
    **more: Any,
) -> list[Value]:
    """Ask for any number of the options, in a list or as `pills`."""
    offered = list(options)
    value = [one for one in _value(key, default, store) if one in offered]
    widget: Any = partial(st.pills, selection_mode="multi") if pills else st.multiselect
    widget(label, offered, default=value, **_tie_options(key, value, store, options, more))
    return value


@contextmanager
def tabs(names: Sequence[str], *, key: str) -> Iterator[str]:
    """Draw tabs, and enter the open one with its name."""
    offered, name = _one_of(names, key, None, None)
    tie = _tie(key, name, None)
    # Another default would make new tabs, and redraw all that they hold.
    drawn_with, first = st.session_state.get(f"{key}.drawn", (None, None))
    if tie["key"] not in st.session_state or drawn_with != offered:
        first = name
    st.session_state[f"{key}.drawn"] = offered, first
    with st.tabs(offered, default=first, **tie)[offered.index(name)]:
        yield name


def file(label: str, *, key: str, store: Store = None, **more: Any) -> Upload | None:
    """Ask for a file. It is kept until it is removed or replaced, or else handed to `store`."""
    _uploader(label, key, lambda new: (store or partial(choose, key))(new[0]), **more)
    if upload := chosen(key):
        _kept_files([upload], key, partial(choose, key, None))
    return upload


def files(label: str, *, key: str, **more: Any) -> tuple[Upload, ...]:
    """Ask for any number of files. They are kept until they are removed."""

    def add(new: Sequence[Upload]) -> None:
        names = {upload.name for upload in new}
        choose(key, (*(old for old in chosen(key, ()) if old.name not in names), *new))

    def remove(gone: Sequence[Upload]) -> None:
        choose(key, tuple(old for old in chosen(key, ()) if old not in gone))

    _uploader(label, key, add, accept_multiple_files=True, **more)
    kept: tuple[Upload, ...] = chosen(key, ())
    for place, group in enumerate([kept] if len(kept) > _FILES_LISTED else [(one,) for one in kept]):
        _kept_files(group, f"{key}.{place}", partial(remove, group))
    return kept


def reported(key: str) -> Any:
    """Return what a table, chart or component has last sent, for its callback to put in the session."""
    return st.session_state.get(key) or {}


def deselect(key: str) -> None:
    """Clear the selection of a table, from its callback, so that the same click counts again."""
    st.session_state[key] = {"selection": {"rows": [], "columns": [], "cells": []}}


def _value(key: str, default: Any, store: Store) -> Any:
    return default if store else chosen(key, default)


def _within(value: Any, low: Any, high: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_within(end, low, high) for end in value)
    if value is not None and low is not None and value < low:
        return low
    return high if value is not None and high is not None and value > high else value


def _one_of(
    options: Iterable[Any], key: str, default: Any, store: Store, optional: bool = False
) -> tuple[list[Any], Any]:
    offered = list(options)
    allowed = [None, *offered] if optional else offered
    return offered, next(
        (one for one in (_value(key, default, store), default) if one in allowed), allowed[0]
    )


def _tie_options(
    key: str,
    value: Any,
    store: Store,
    options: Iterable[Any],
    more: dict[str, Any],
    *,
    clearable: bool = False,
) -> dict[str, Any]:
    """Return the keywords of `_tie` and `more`, with the words for the options."""
    more = {"format_func": options.__getitem__ if isinstance(options, Mapping) else str} | more
    picked = value if isinstance(value, list | tuple) and value not in list(options) else [value]
    # The browser knows a choice by its words, and would go on showing old ones.
    words = [more["format_func"](one) for one in picked if one is not None]
    old_value, old_words = st.session_state.get(f"{key}.words", (value, words))
    st.session_state[f"{key}.words"] = value, words
    _widget_key(key, replace=old_value == value and old_words != words)
    return _tie(key, value, store, clearable=clearable) | more


def _widget_key(key: str, *, replace: bool = False) -> str:
    """Return the key of the widget that now stands for a choice, after putting a new one in its place."""
    count = st.session_state[f"{key}.replaced"] = st.session_state.get(f"{key}.replaced", 0) + replace
    return f"{key}.{count}" if count else key


def _tie(key: str, value: Any, store: Store, *, clearable: bool = False) -> dict[str, Any]:
    """Return the keywords that make a widget, whose default is `value`, report its changes.

    When something else has changed the value, the widget is replaced. Writing to its state would race with
    the browser, whose next message still holds the old value and would pass for an edit.
    """
    name = _widget_key(key, replace=st.session_state.get(_widget_key(key), value) != value)
    if clearable and name not in st.session_state:  # only a widget with no default can be emptied
        st.session_state[name] = value

    def changed() -> None:
        # A late message can hold a widget that has gone. Streamlit takes even its old value for an edit.
        nonlocal value
        if st.session_state[name] != value:
            value = st.session_state[name]
            (store or partial(choose, key))(value)

    return {"key": name, "on_change": changed}


def _uploader(label: str, key: str, take: Callable[[list[Upload]], object], **more: Any) -> None:
    """Draw an uploader that hands over its files and is empty again."""
    name = _widget_key(key)

    def arrived() -> None:
        if sent := st.session_state[name]:
            sent = sent if isinstance(sent, list) else [sent]
            uploads = [Upload(one.name, one.getvalue(), one.file_id) for one in sent]
            free_uploads(upload.id for upload in uploads)
            _widget_key(key, replace=True)
            take(uploads)

    st.file_uploader(label, key=name, on_change=arrived, **more)


def _kept_files(uploads: Sequence[Upload], key: str, remove: Callable[[], None]) -> None:
    names = [upload.name for upload in uploads]
    words = names[0] if len(names) == 1 else f"{counted(len(names), 'file')}: {quoted(names, 2)}"
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(f":material/description: {plain(words)}", width="stretch")
        st.button("Remove", f"{key}.remove", type="tertiary", on_click=remove)
