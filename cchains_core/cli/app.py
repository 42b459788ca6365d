"""``cchains app``: the dashboard, on the example or on local files."""

import os
import sys
import tomllib
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from cchains_core.cli.data_options import DataOptions, data_options, read_data
from cchains_core.cli.setting_options import setting_options
from cchains_core.errors import InputError
from cchains_core.folders import DASHBOARD
from cchains_core.settings import Settings


@click.command()
@data_options(required=False)
@setting_options()
def command(data: DataOptions, settings: Settings) -> None:
    """Open the dashboard: on the example, on DATA or on a saved analysis.

    Streamlit's own settings apply, such as STREAMLIT_SERVER_PORT.
    """
    cohort = read_data(data, settings) if data.data else None
    config = _defaults()
    sys.path.insert(0, str(DASHBOARD))
    opening = import_module("pages.parts.server").OPENING
    opening.data, opening.settings = cohort and (cohort, data), settings
    import_module("app").app.run(config=config)


def _defaults() -> dict[str, Any]:
    """Return the dashboard's Streamlit options, less those that the user has set in a file or a variable."""
    from streamlit.config import get_config_files
    from streamlit.config_option import ConfigOption

    files = filter(Path.is_file, map(Path, get_config_files("config.toml")))
    ours = _options(DASHBOARD / ".streamlit" / "config.toml")
    theirs = {name: value for file in files for name, value in _options(file).items()}
    theirs |= {name: value for name in ours if (value := os.environ.get(ConfigOption(name).env_var))}
    address = str(theirs.get("server.address") or "").strip()
    if not address:  # which Streamlit would take for every interface
        theirs.pop("server.address", None)
    elif address not in ours["server.allowedHosts"]:
        del ours["server.allowedHosts"]  # they would turn away every visitor to that address
    return {name: value for name, value in ours.items() if name not in theirs}


def _options(file: Path) -> dict[str, Any]:
    try:
        return dict(_flatten(tomllib.loads(file.read_text(encoding="utf-8"))))
    except ValueError as error:
        raise InputError(f"Streamlit's settings in {file} cannot be read: {error}.") from error


def _flatten(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in section.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
