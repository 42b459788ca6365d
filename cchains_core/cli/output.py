"""What every command shows and leaves: a progress bar, and an output folder that is never half written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from tqdm import tqdm

from cchains_core.cli.ownership import earlier_results, hand_over
from cchains_core.cli.staging import locked, staging_folder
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
    """Yield an empty folder whose files, a recipe among them, move into `out` if the block succeeds."""
    with staging_folder(out) as staging:
        with locked(out):
            earlier_results(out)  # refuse a folder before the work, not after it
        yield staging
        with locked(out):
            hand_over(staging, out)
