"""A TCGA cohort by name, from a stand-in for the server."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from layouts import FPKM, GROUPS
from xena import stand_in

from cchains_core import Cancelled, InputError, read_cohort
from cchains_core.cli.main import main
from cchains_core.formats import tcga


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr(tcga, "TIMEOUT", 0.3)
    with stand_in(monkeypatch, tmp_path / "cache") as running:
        yield running


def test_a_cohort_is_downloaded_once_and_needs_no_answers(server, capfd):
    steps = []
    cohort = read_cohort("tcga:PRAD", progress=lambda *step: steps.append(step))
    np.testing.assert_allclose(cohort.values, FPKM, rtol=1e-10)
    assert (cohort.name, list(cohort.groups)) == ("TCGA-PRAD", GROUPS)
    assert ("downloading", 1) in steps and not capfd.readouterr().err
    assert read_cohort("TCGA:prad").digest == cohort.digest
    path = "/download/TCGA-PRAD.star_fpkm.tsv.gz"
    assert [asked for asked, _ in server.requests] == [path, f"/bucket{path}"]
    assert set(server.requests[0][1]) <= {"Host", "User-Agent", "Accept", "Accept-Encoding", "Connection"}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("refuse", "answered 403 .*Forbidden;"),
        ("hang", "stopped answering"),
        ("stall", "stopped answering"),
        ("cut", "cut short"),
        ("cut with no length", "cut short"),
        ("page", "not the table"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(fault, cause, server, tmp_path):
    server.fault = fault
    with pytest.raises(InputError, match=cause):
        read_cohort("tcga:LUAD")
    assert not list((tmp_path / "cache").iterdir())
    server.fault = ""
    assert len(read_cohort("tcga:LUAD").samples) == 36


def test_a_download_can_be_cancelled(server, tmp_path):
    def cancel(step, done):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_cohort("tcga:PRAD", progress=cancel)
    assert not list((tmp_path / "cache").iterdir())


def test_an_unknown_cohort_is_refused_unfetched(server):
    for name in ("tcga:OV", "tcga:../x", "tcga:"):
        with pytest.raises(InputError, match="those are BLCA, BRCA"):
            read_cohort(["tcga:PRAD", name])
    assert not server.requests


def test_a_cache_that_cannot_be_written(server, tmp_path):
    (tmp_path / "cache").write_text("")
    with pytest.raises(InputError, match="set CCHAINS_CACHE"):
        read_cohort("tcga:PRAD")


def test_a_command_takes_the_name(server, tmp_path):
    result = CliRunner().invoke(main, ["run", "tcga:PRAD", "--out", str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    assert json.loads((tmp_path / "out" / "recipe.json").read_text())["input"]["name"] == "TCGA-PRAD"
