"""The arguments with which a command reads a cohort."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from cchains_core.cli.output import progress_bar
from cchains_core.cohort.cohort import SCALES, Cohort
from cchains_core.cohort.gene_search import find_listed
from cchains_core.cohort.units import UNITS
from cchains_core.formats.expression.gct import CLS_READERS
from cchains_core.formats.expression.orientation import ORIENTATIONS
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.grids.numbers import DECIMALS
from cchains_core.formats.reading import read_cohort
from cchains_core.formats.tcga import is_tcga
from cchains_core.settings import Settings
from cchains_core.wording import counted, quoted

Command = Callable[..., Any]

_FILE = click.Path(exists=True, dir_okay=False)
_OPTIONS = (
    click.option(
        "--samples", type=_FILE, help="Sheet with the columns sample and group; a GDC sheet; or CLS."
    ),
    click.option(
        "--annotation", type=_FILE, help="Gene ids and symbols; transcripts and genes; or row names."
    ),
    click.option(
        "--mutations", type=click.Path(exists=True), multiple=True, help="A MAF, or a 0/1 table of mutations."
    ),
    click.option("--clinical", type=_FILE, multiple=True, help="Variables of each sample or patient."),
    click.option("--time", metavar="NAME", help="The clinical variable with the time of an outcome."),
    click.option("--event", metavar="NAME", help="The one that says whether an event ended that time."),
    click.option("--pathways", type=_FILE, help="A GMT file, in place of Hallmark and Reactome."),
    click.option("--scale", type=click.Choice(SCALES), help="The values' log, if any, where it is in doubt."),
    click.option("--log-offset", type=float, metavar="X", help="The values are log(x + X)."),
    click.option("--unit", type=click.Choice(UNITS), help="Counts are corrected for sequencing depth."),
    click.option("--floor", type=float, metavar="X", help="Raise linear values below X to X."),
    click.option("--genes-in", type=click.Choice(ORIENTATIONS), help="Which way round the table is."),
    click.option(
        "--decimal", type=click.Choice(DECIMALS), help="The decimal mark, if 1,234 could be either."
    ),
    click.option("--worksheet", metavar="NAME", help="The worksheet that holds the data."),
    click.option("--group-column", metavar="NAME", help="The column that holds the groups."),
    click.option("--normal", multiple=True, metavar="LABEL", help="A group label that means normal."),
    click.option("--tumour", multiple=True, metavar="LABEL", help="A group label that means tumour."),
    click.option(
        "--neither", multiple=True, metavar="LABEL", help="A group label whose samples are left out."
    ),
    click.option("--cls", type=click.Choice(CLS_READERS), help="Whose rule the CLS file follows."),
    click.option("--drop", multiple=True, metavar="SAMPLE", help="A sample, or other column, not to read."),
)


class DataPath(click.Path):
    """A file or folder that exists, or a TCGA cohort such as tcga:PRAD."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if is_tcga(value) else super().convert(value, param, ctx)


def data_options(required: bool = True) -> Callable[[Command], Command]:
    """Give a command DATA and the reading options, which it receives as one `DataOptions` called ``data``."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(*args: Any, **given: Any) -> Any:
            given["data"] = given["data"] or given["mutations"]
            if required and not given["data"]:
                raise click.MissingParameter(param_hint="'DATA...'", param_type="argument")
            data = DataOptions(**{field.name: given.pop(field.name) for field in fields(DataOptions)})
            if not data.data and data != DataOptions():
                raise click.UsageError(f"{data.arguments()[0]} needs DATA; name the files to read.")
            return command(*args, data=data, **given)

        decorated: Command = gather
        for option in reversed(_OPTIONS):
            decorated = option(decorated)
        return click.argument("data", nargs=-1, type=DataPath(exists=True))(decorated)

    return decorate


def read_data(data: DataOptions, settings: Settings) -> Cohort:
    """Read the cohort, and print what was taken, left out or not found to standard error."""
    with progress_bar() as progress:
        cohort = read_cohort(**vars(data), settings=settings, progress=progress)
    sizes = f"{counted(len(cohort.genes), 'gene')} and {counted(len(cohort.samples), 'sample')}"
    groups = f" ({cohort.groups.count('normal'):,} normal, {cohort.groups.count('tumour'):,} tumour)"
    click.echo(f"Read {sizes}{groups if any(cohort.groups) else ''} from {cohort.name}.", err=True)
    for note in cohort.notes:
        items = f" ({quoted(note.items, 10)})" if note.items else ""
        click.echo(f"{'Warning: ' if note.warning else ''}{note.text.removesuffix('.')}{items}.", err=True)
    listed = find_listed(cohort, settings.genes) if settings.subset == "list" else {}
    if unknown := [gene for gene, rows in listed.items() if not len(rows)]:
        lacking = f"{counted(len(unknown), 'listed gene')} ({quoted(unknown, 10)})"
        click.echo(f"Warning: The data lacks {lacking}.", err=True)
    return cohort
