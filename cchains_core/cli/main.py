"""The ``cchains`` entry point: it finds the subcommand and turns failures into one line."""

import atexit
import gc
import signal
import sys
from importlib import import_module
from typing import Any

import click

from cchains_core.errors import InputError

# Each is the attribute `command` of the module of that name, imported only when it is used.
COMMANDS = (
    "app",
    "run",
    "replicate",
    "sweep",
    "bootstrap",
    "compare",
    "chains",
    "panel",
    "simulate",
    "intervene",
    "batch",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"cchains_core.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from error  # without the usage lines
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error
        except MemoryError as error:
            raise click.ClickException("Out of memory; use fewer genes or a higher threshold.") from error


def start() -> None:
    """Run the command as a program."""
    # Imports make many objects and little garbage: searching them for cycles would be a third of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] != ["app"]:
        _stop_tidily()
    if sys.argv[1:] and sys.argv[1] in set(COMMANDS) - {"app", "intervene"}:
        _load_numba_without_blas()
    main()


def _stop_tidily() -> None:
    """Treat ``kill``, a scheduler's time limit and a closed terminal like Ctrl-C, which tidies up."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, frame: sys.exit(128 + number))


def _load_numba_without_blas() -> None:
    """Spare numba's import of all of scipy.linalg, which only tells it whether np.correlate may use BLAS."""
    probe = "scipy.linalg.cython_blas"
    sys.modules[probe] = None  # type: ignore[assignment]
    import_module("numba.np.arraymath")
    del sys.modules[probe]


@click.group(cls=_Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cchains")
def main() -> None:
    """Find cause-and-effect chains among gene alterations in cancer."""
