"""Driving the dashboard's pages with Streamlit's AppTest."""

import re

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest, local_script_runner

from cchains_core.settings import DEFAULTS
from pages.parts.state import KEY, Session, example, page_path

PATIENCE = 120  # seconds; a page waits for its jobs, so one run gives the finished page


def _join_and_check(runner, timeout, check=local_script_runner.require_widgets_deltas):
    runner._script_thread.join(timeout)
    check(runner, 1)


# AppTest would look at a running script every millisecond, which slows it.
local_script_runner.require_widgets_deltas = _join_and_check


def open_page(name, cohort=None, settings=None, **fields):
    """Run a page on a cohort, by default the example. `fields` are those of the session, such as `pair`."""
    # AppTest.from_file("app.py") would define main() and draw nothing.
    at = AppTest.from_string("from app import main\nmain()", default_timeout=2 * PATIENCE)
    at._bidi_component_manager = BidiComponentManager()  # or it searches all installed packages for some
    cohort, options = example() if cohort is None else (cohort, None)
    usual = {"cohort": cohort, "options": options, "settings": settings or DEFAULTS, "patience": PATIENCE}
    at.session_state[KEY] = Session(**usual | fields)
    at.switch_page(str(page_path(name))).run()
    assert not at.exception, [*at.exception[0].stack_trace, at.exception[0].message]
    assert at.title
    return at


def state(at):
    return at.session_state[KEY]


def labelled(widgets, label):
    """Return the first of the widgets whose label starts so."""
    found = [widget for widget in widgets if widget.label.startswith(label)]
    assert found, f"no {label!r} among {[widget.label for widget in widgets]}"
    return found[0]


def open_tab(at, key, name):
    return choose(at, key, name)


def choose(at, key, value):
    """Make the choice that the control with this key would make, and run the page."""
    state(at).choices[key] = value
    at.run()
    assert not at.exception, [*at.exception[0].stack_trace, at.exception[0].message]
    return at


def pick_gene(at, label, gene):
    return labelled(at.selectbox, label).set_value(gene).run()


def shown_text(at):
    """Return the page's words and figures, with Markdown's escapes undone."""
    kinds = (
        "title",
        "header",
        "subheader",
        "markdown",
        "caption",
        "text",
        "info",
        "success",
        "warning",
        "error",
    )
    lines = [element.value for kind in (*kinds, "html") for element in getattr(at, kind)]
    lines = [re.sub(r"(?s)<style>.*?</style>", "", line) for line in lines]
    lines += [f"{metric.label} {metric.value}" for metric in at.metric]
    return re.sub(r"\\(.)", r"\1", "\n".join(lines)).replace("\u2060", "")
