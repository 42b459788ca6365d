import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of real data that is not part of the project."""
    folder = os.environ.get("CCHAINS_SHARED")
    if not folder:
        pytest.skip("needs the outside data: set CCHAINS_SHARED to its folder")
    return Path(folder).resolve() / "data"


@pytest.fixture(scope="session")
def prad(shared, tmp_path_factory):
    """Return a function that writes every Nth gene of the prostate cohort and returns the folder."""

    @cache
    def write(every, form="table"):
        folder = tmp_path_factory.mktemp(f"prad-{every}-{form}")
        script = shared / "prad" / "write_prad.py"
        subprocess.run([sys.executable, script, folder, "--every", str(every), "--form", form], check=True)
        return folder

    return write
