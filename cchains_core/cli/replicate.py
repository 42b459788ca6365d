"""``cchains replicate``: how much of the network comes back in other patients."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from cchains_core.cli.data_options import DataOptions, DataPath, data_options, read_data
from cchains_core.cli.output import out_option, output_folder, print_measures, progress_bar, write_tables
from cchains_core.cli.setting_options import setting_options
from cchains_core.cli.task_options import scheduler_option, seed_option
from cchains_core.errors import InputError
from cchains_core.formats.exports.recipe import recipe, write_recipe
from cchains_core.method.discovery import discover
from cchains_core.parallel import Function
from cchains_core.sensitivity.replication.halves import MAX_SPLITS, SPLITS, replicate
from cchains_core.sensitivity.replication.second_cohort import replicate_in
from cchains_core.settings import DEFAULTS, Settings


def _other_options(command: Function) -> Function:
    """Add ``--other-NAME`` for each reading option. The help lists ``--other-samples`` alone."""
    for option in click.command()(data_options()(lambda: None)).params:
        if isinstance(option, click.Option):
            command = click.option(
                option.opts[0].replace("--", "--other-"),
                type=option.type,
                multiple=option.multiple,
                hidden=option.name != "samples",
                help="The second cohort's sheet. Every reading option has such a form, as in --other-scale.",
            )(command)
    return command


@click.command()
@data_options()
@setting_options()
@click.option(
    "--other",
    "other_data",
    multiple=True,
    type=DataPath(exists=True),
    help="Test the whole cohort's network in this second cohort, in place of halves.",
)
@_other_options
@click.option(
    "--splits", type=click.IntRange(1, MAX_SPLITS), default=SPLITS, help="Times to deal the patients."
)
@click.option(
    "--top", type=click.IntRange(1), help="Genes of each ranking to follow: 50, or 10 if there are few."
)
@seed_option
@scheduler_option
@out_option
def command(
    data: DataOptions, settings: Settings, splits: int, top: int | None, seed: int, scheduler: str | None,
    out: Path, **reading: Any,
) -> None:  # fmt: skip
    """Find the network in half of the patients, and test it in the other half or in a second cohort.

    Writes replication.tsv, which sets each measure beside chance. With --other, further files say which arcs,
    modules and top genes hold.
    """
    second = DataOptions(**{name.removeprefix("other_"): value for name, value in reading.items()})
    if not second.data and second != DataOptions():
        raise click.UsageError("The --other-... options need --other; name the second cohort's data.")
    with output_folder(out) as folder:
        cohort = read_data(data, settings)
        with _about_the_other("In the second cohort: "):
            other = read_data(second, DEFAULTS) if second.data else None
        with progress_bar() as progress:
            if other:
                network = discover(cohort, settings, progress=progress)
                with _about_the_other():
                    found = replicate_in(network, other, top=top or 50, seed=seed, progress=progress)
                parts = {
                    f"other_{name}": getattr(found, name) for name in ("arcs", "modules", "genes", "panel")
                }
                table, words = found.table, f"{found.sentence} {found.why_no_panel}"
                choices = {"other": recipe(cohort=other)["input"], "top": top or 50}
            else:
                result = replicate(
                    cohort,
                    settings,
                    splits=splits,
                    seed=seed,
                    top=top,
                    scheduler=scheduler,
                    progress=progress,
                )
                table, words, parts = result.table, result.sentence, {"replication_splits": result.by_split}
                choices = {"splits": splits, "top": result.top}
        names = write_tables(
            folder, replication=table, **{name: part for name, part in parts.items() if len(part)}
        )
        write_recipe(folder, settings, cohort, seed=seed, **choices)
    print_measures(table)
    click.echo(f"{words.strip()}\nWrote {names} to {out}.")


@contextmanager
def _about_the_other(opening: str = "") -> Iterator[None]:
    """Make an error's remedy name the second cohort's reading options."""
    try:
        yield
    except InputError as error:
        flags = "|".join(field.name.replace("_", "-") for field in fields(DataOptions))
        raise InputError(opening + re.sub(f"--(?=({flags})\\b)", "--other-", str(error))) from error
