import sys
import webbrowser

import pytest
import streamlit as st
from click.testing import CliRunner

from cchains_core import Cohort
from cchains_core.cli.main import main
from cchains_core.formats.saved import save_analysis
from cchains_core.settings import Settings
from pages.parts import server


@pytest.fixture
def launch(monkeypatch, tmp_path):
    """Return a function that runs the command up to serving, and gives its result and Streamlit's options."""
    config = {}
    monkeypatch.setattr(st.App, "run", lambda app, **given: config.update(given["config"]))
    monkeypatch.setattr(server, "OPENING", server.Opening())
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(st.config, "_main_script_path", None)  # other tests have imported app.py
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (CliRunner().invoke(main, ["app", *arguments], catch_exceptions=False), config)


def test_it_is_private_by_default_from_any_folder(launch):
    config = launch()[1]
    assert (config["server.address"], config["browser.gatherUsageStats"]) == ("127.0.0.1", False)
    assert config["server.maxUploadSize"] > 400
    assert server.OPENING.session().cohort.name == "Bladder cancer"


def test_the_users_own_streamlit_settings_win(launch, tmp_path, monkeypatch):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text("[theme]\nbaseFontSize = 20\n")
    monkeypatch.setenv("STREAMLIT_SERVER_MAX_UPLOAD_SIZE", "10")
    config = launch()[1]
    assert not {"theme.baseFontSize", "server.maxUploadSize", "server.port"} & set(config)
    assert config["server.address"] == "127.0.0.1"


@pytest.mark.parametrize(
    ("variable", "line"), [("", ""), (" ", ""), (None, 'address = ""'), ("", 'address = ""')]
)
def test_an_empty_address_keeps_it_private(launch, tmp_path, monkeypatch, variable, line):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text(f"[server]\n{line}\n")
    if variable is not None:
        monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", variable)
    config = launch()[1]
    assert config["server.allowedHosts"] == ["127.0.0.1", "localhost"]
    monkeypatch.setattr(st.config, "_config_options", None)
    assert st.config.get_config_options(options_from_flags=config)["server.address"].value == "127.0.0.1"


@pytest.mark.parametrize(("headless", "pages"), [(False, ["http://127.0.0.1:8600/"]), (True, [])])
def test_the_browser_opens_where_there_is_a_screen(monkeypatch, headless, pages):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    options = {"headless": headless, "address": "127.0.0.1", "port": 8600, "baseUrlPath": ""}
    monkeypatch.setattr(st, "get_option", lambda name: options.get(name.removeprefix("server.")))
    server.open_browser()
    assert opened == pages


def test_it_opens_a_saved_analysis_with_its_settings(launch):
    cohort = Cohort.from_array([[1, 0], [1, 1]], binary=True)
    save_analysis("a.cchains", cohort, Settings(metric="r", threshold=0.3))
    launch("a.cchains", "--threshold", "0.2")
    opened = server.OPENING.session()
    assert opened.cohort.digest == cohort.digest
    assert opened.settings == Settings(preset="thesis", metric="r", threshold=0.2)


def test_a_bad_file_stops_it_before_it_serves(launch, tmp_path):
    (tmp_path / "empty.tsv").touch()
    result, config = launch("empty.tsv")
    assert (result.exit_code, config) == (1, {})
    assert "empty.tsv" in result.output
