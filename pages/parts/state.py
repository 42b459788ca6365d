"""What one browser tab is working on: its data, its settings and every choice made on a page."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, Self

import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.formats.examples import EXAMPLES, load_example
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.settings import DEFAULTS, THESIS, Settings
from pages.parts.cache import Job, Ticket

KEY = "session"
INSPECTOR_TAB = "inspector"
_CARRIED = ("metric", "threshold", "skip")
_UNDONE = ("cohort", "options", "settings", "pair", "centre")


@dataclass(frozen=True)
class Upload:
    """A file that the user has sent. No other upload has its `id`."""

    name: str
    content: bytes = field(repr=False, compare=False)
    id: str

    def open(self) -> BytesIO:
        """Return the file with a position of its own, since a cancelled job may still be reading it."""
        file = BytesIO(self.content)
        file.name = self.name
        return file


@dataclass(frozen=True)
class PendingFiles:
    """Uploaded files that wait to be read, and the options given so far, in which files go by their names.

    If the options name no data, the files are to be added to the data in use.
    """

    options: DataOptions
    uploads: tuple[tuple[str, Upload], ...] = ()

    @classmethod
    def named(cls, options: DataOptions, **files: Upload | tuple[Upload, ...] | None) -> Self:
        """Take the files for each keyword of `read_cohort`, and put their names in the options."""
        names: dict[str, Any] = {}
        uploads: list[tuple[str, Upload]] = []
        for keyword, given in files.items():
            several = isinstance(given, tuple)
            uploads += [(keyword, one) for one in (given if isinstance(given, tuple) else [given]) if one]
            listed = [upload.name for name, upload in uploads if name == keyword]
            names[keyword] = listed if several else next(iter(listed), None)
        return cls(replace(options, **names), tuple(uploads))

    def of(self, keyword: str) -> tuple[Upload, ...]:
        """Return the files for one keyword."""
        return tuple(upload for name, upload in self.uploads if name == keyword)


@dataclass
class HeldJob:
    """A tab's job of one kind, whether it works on a network, and the finished job that it will replace."""

    ticket: Ticket
    on_network: bool
    cancelled: bool = False
    previous: Job | None = None


@dataclass(eq=False)
class Session:
    """All that a tab keeps across pages and reloads.

    Attributes
    ----------
    options
        How the data was read, if a command could read it too.
    pair, centre
        The ids of the genes in the inspector, and of the one at the centre of the subgraph.
    choices
        Whatever else the user has chosen or uploaded, by the key of its control. See `ask`.
    patience
        The seconds that a page waits for a new job before it shows progress instead.
    pending
        The upload that will replace the data, once it has been read.
    replaced
        The data and settings that `undo` would bring back.
    """

    cohort: Cohort
    options: DataOptions | None = None
    settings: Settings = DEFAULTS
    pair: tuple[str | None, str | None] = (None, None)
    centre: str | None = None
    choices: dict[str, Any] = field(default_factory=dict)
    patience: float = 0.7
    pending: PendingFiles | None = None
    id: str = field(default_factory=secrets.token_urlsafe, init=False)
    jobs: dict[str, HeldJob] = field(default_factory=dict, init=False)
    replaced: "Session | None" = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.settings = self.cohort.settle(self.settings)

    @property
    def regrouped(self) -> bool:
        """Whether the groups differ from those that were read."""
        return bool(self.cohort.groups_as_read)

    @property
    def example_name(self) -> str | None:
        """The bundled example that the data is, if any."""
        return next((name for name, known in EXAMPLES.items() if known.options == self.options), None)

    @property
    def teaching_settings(self) -> Settings:
        """The thesis's method, with the metric, threshold and stages in force: for made-up matrices."""
        return THESIS.replace(**{name: getattr(self.settings, name) for name in _CARRIED})

    def change(self, **changes: Any) -> None:
        """Change some of the settings."""
        self.settings = self.cohort.settle(self.settings.replace(**changes))
        # A result may point at its network, so each page visited could hold on to another large one.
        for kind, held in list(self.jobs.items()):
            if held.on_network and held.ticket.job.ended.is_set() and held.previous is None:
                self.release(kind)

    def load(
        self, cohort: Cohort, options: DataOptions | None = None, settings: Settings | None = None
    ) -> None:
        """Turn to other data, in a way that `undo` takes back.

        Without `settings` the data gets its own preset. The metric, threshold and stages carry over from one
        set of expression data to the next.
        """
        carried = () if cohort.binary or self.cohort.binary else _CARRIED
        settings = settings or Settings(**{name: getattr(self.settings, name) for name in carried})
        # A look at one example after another must not push out the user's own data.
        if not (self.example_name and self.replaced and not self.replaced.example_name):
            self.replaced = self.copy()
        self._take_data(Session(cohort, options, settings))

    def undo(self) -> None:
        """Swap the data and its settings for those that they replaced."""
        if earlier := self.replaced:
            self.replaced = self.copy()
            self._take_data(earlier)

    def copy(self) -> "Session":
        """Return a session with the same data and settings, and no choices or jobs."""
        other = Session(self.cohort)
        other._take_data(self)
        return other

    def release(self, *kinds: str) -> None:
        """Give up the jobs of these kinds."""
        for kind in kinds:
            if held := self.jobs.pop(kind, None):
                held.ticket.release()

    def _take_data(self, other: "Session") -> None:
        for name in _UNDONE:
            setattr(self, name, getattr(other, name))
        self.pending = None
        self.release(*self.jobs)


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


def go_to(name: str, choices: Mapping[str, Any]) -> None:
    """Go to a page, with these choices made on it."""
    session().choices.update(choices)
    st.switch_page(page_path(name))


def inspect(cause: str, effect: str | None = None) -> None:
    """Open a pair of genes, or one gene, on the first tab of the inspector."""
    session().pair = (cause, effect)
    go_to("inspector", {INSPECTOR_TAB: None})
