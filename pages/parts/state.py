"""What one browser tab is looking at."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from cchains_core.cohort.cohort import Cohort
from cchains_core.formats.examples import EXAMPLES, load_example
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.settings import DEFAULTS, Settings
from pages.parts.jobs import Job, Ticket

KEY = "session"


@dataclass
class Slot:
    """A tab's hold on one kind of job, whether it works on a network, and its last finished job."""

    ticket: Ticket
    on_network: bool
    cancelled: bool = False
    previous: Job | None = None


@dataclass(frozen=True)
class Reading:
    """Uploaded files that wait to be read, and the options given so far, in which files go by their names."""

    options: DataOptions
    data: tuple[UploadedFile, ...]
    samples: UploadedFile | None = None
    annotation: UploadedFile | None = None

    @property
    def file_ids(self) -> tuple[str | None, ...]:
        """An id for each file, which no other upload has."""
        return tuple(file.file_id if file else None for file in (*self.data, self.samples, self.annotation))


@dataclass(eq=False)
class Session:
    """The data, the settings and the choices that hold across pages.

    Attributes
    ----------
    options
        How the data was read, if a command could read it too.
    pair, centre
        The ids of the genes in the inspector, and of the one at the centre of the subgraph.
    patience
        The seconds that a page waits for a new job before it shows progress instead.
    reading
        The upload that will replace the data, once it has been read.
    as_read
        The cohort before any group was edited.
    """

    cohort: Cohort
    options: DataOptions | None = None
    settings: Settings = DEFAULTS
    pair: tuple[str | None, str | None] = (None, None)
    centre: str | None = None
    patience: float = 0.7
    reading: Reading | None = None
    slots: dict[str, Slot] = field(default_factory=dict, init=False)
    as_read: Cohort = field(init=False)

    def __post_init__(self) -> None:
        self.as_read = self.cohort
        self.settings = self.settings.for_data(binary=self.cohort.binary)

    @property
    def regrouped(self) -> bool:
        """Whether the groups differ from those that were read."""
        return self.cohort.groups != self.as_read.groups

    def change(self, **changes: Any) -> None:
        """Change some of the settings."""
        self.settings = self.settings.replace(**changes)
        # A result may point at its network, so each page visited could hold on to another large one.
        for name, slot in list(self.slots.items()):
            if slot.on_network and slot.ticket.job.ended.is_set() and slot.previous is None:
                self.drop(name)

    def load(
        self, cohort: Cohort, options: DataOptions | None = None, settings: Settings | None = None
    ) -> None:
        """Turn to other data. Without `settings`, only the metric, threshold and stages carry over."""
        method = {name: getattr(self.settings, name) for name in ("metric", "threshold", "skip")}
        self.cohort, self.as_read, self.options = cohort, cohort, options
        self.settings = (settings or Settings(**method)).for_data(binary=cohort.binary)
        self.pair, self.centre, self.reading = (None, None), None, None
        self.drop(*self.slots)

    def drop(self, *slots: str) -> None:
        """Give up the jobs in these slots."""
        for slot in slots:
            if held := self.slots.pop(slot, None):
                held.ticket.release()


def session() -> Session:
    """Return this tab's state."""
    return st.session_state[KEY]


@cache
def example(name: str = "bladder") -> tuple[Cohort, DataOptions]:
    """Return a bundled example, read once, and how it was read."""
    return load_example(name), EXAMPLES[name].options


def page_path(name: str) -> Path:
    """Return the script of a page, for `st.Page`, `st.page_link` and `st.switch_page`."""
    return Path(__file__).resolve().parents[1] / f"{name}.py"


def inspect(cause: str, effect: str | None = None) -> None:
    """Open a pair of genes, or one gene, in the inspector."""
    session().pair = (cause, effect)
    st.switch_page(page_path("inspector"))
