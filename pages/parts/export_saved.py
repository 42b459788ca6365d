"""Saving an analysis, reopening one, and the command line that repeats it."""

import hashlib
import io
import re
from pathlib import Path

import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.formats.examples import EXAMPLES
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.saved import SUFFIX, is_saved, open_analysis, save_analysis
from cchains_core.formats.tcga import is_tcga
from cchains_core.outputs.command import command_line
from cchains_core.settings import Settings
from pages.parts import ask
from pages.parts.state import Upload, session
from pages.parts.widgets import download, plain


def saved_name(cohort: Cohort, settings: Settings) -> str:
    """Return a name that only these data, groups and settings get, so no command takes an old file."""
    stem = "-".join(re.findall(r"[A-Za-z0-9]+", cohort.name.partition(".")[0]))[:40].lower() or "analysis"
    return f"{stem}-{hashlib.sha256(f'{cohort.digest}{settings}'.encode()).hexdigest()[:6]}{SUFFIX}"


def save_button(cohort: Cohort, settings: Settings) -> None:
    """Offer the data and the settings as one file."""

    def make() -> bytes:
        file = io.BytesIO()
        save_analysis(file, cohort, settings)
        return file.getvalue()

    download(
        "Save the analysis", make, saved_name(cohort, settings), key="export.save", icon=":material/save:"
    )


def reopen_panel() -> None:
    """Take a saved analysis. A file that cannot be opened leaves the data in force as it was."""

    def reopen(upload: Upload) -> None:
        try:
            cohort, settings = open_analysis(upload.open())
        except InputError as error:
            ask.choose("reopen.outcome", (False, f"{error} The data in force is unchanged."))
        else:
            session().load(cohort, DataOptions([upload.name]), settings)
            ask.choose("reopen.outcome", (True, f"Reopened {upload.name}."))

    ask.file("Reopen a saved analysis", key="reopen", store=reopen, type=SUFFIX)
    if outcome := session().choices.pop("reopen.outcome", None):
        worked, message = outcome
        (st.success if worked else st.error)(plain(message))


def repeating_command(cohort: Cohort, settings: Settings, *more: str) -> tuple[str, str]:
    """Return the command that gives this network, and one sentence on the files that it needs."""
    state = session()
    options = state.options
    # A command would bring back the genes that were lost to an excluded sample's gaps.
    regains = settings.excluded and any(n.text.endswith("with missing values.") for n in cohort.notes)
    if options and not (state.regrouped or regains) and _names_its_files(options):
        for example in EXAMPLES.values():
            if options in (example.options, example.located()):
                here = Path(example.options.data[0]).resolve() == Path(example.located().data[0])
                command = command_line(example.options if here else example.located(), settings, *more)
                return command, f"Run it in {'the folder that holds sample_data' if here else 'any folder'}."
        where = (
            "any folder" if all(map(is_tcga, options.arguments())) else "the folder that holds these files"
        )
        return command_line(options, settings, *more), f"Run it in {where}."
    reason = "The groups were edited here, so it" if state.regrouped else "It"
    command = command_line(DataOptions([saved_name(cohort, settings)]), settings, *more)
    return command, f"{reason} reads the saved analysis: save that first, and run it in the same folder."


def _names_its_files(options: DataOptions) -> bool:
    """Whether the names tell the files apart. Uploads have bare names, and saved files bring old settings."""
    names = [*options.data, *filter(None, (options.samples, options.annotation))]
    return len(set(names)) == len(names) and not any(map(is_saved, options.data))
