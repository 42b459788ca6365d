"""What every command shows and leaves: a progress bar, and an output folder that is never half written."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from tqdm import tqdm

from cchains_core.cli.ownership import earlier_results, hand_over
from cchains_core.errors import InputError
from cchains_core.parallel import Progress

out_option = click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="Folder for the results."
)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a progress callback that draws a bar, if a terminal is watching."""
    with tqdm(total=1.0, disable=None, leave=False, bar_format="{desc:<12}{percentage:3.0f}% {bar}") as bar:

        def show(step: str, done: float) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(done - bar.n)

        bar.miniters = 0
        yield show


@contextmanager
def output_folder(out: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files, a recipe among them, move into `out` if the block succeeds."""
    nearest = next(folder for folder in (out.absolute(), *out.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write to {out}: {nearest} is a file, not a folder.")
    earlier_results(out)  # refuse a folder before the work, not after it
    with tempfile.TemporaryDirectory(prefix=".cchains-", dir=nearest) as scratch:
        yield Path(scratch)
        hand_over(Path(scratch), out)
