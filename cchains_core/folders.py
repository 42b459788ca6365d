"""Where the dashboard and the examples are: inside the package once installed, and beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

DASHBOARD = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent
SAMPLE_DATA = DASHBOARD / "sample_data"
