"""``cchains sweep``: the method at many thresholds, cut-offs or choices of samples."""

from itertools import pairwise
from pathlib import Path

import click
import pandas as pd

from cchains_core.cli.data_options import DataOptions, data_options, read_data
from cchains_core.cli.output import out_option, output_folder, progress_bar, write_tables
from cchains_core.cli.setting_options import setting_options
from cchains_core.cli.task_options import scheduler_option, seed_option, top_option
from cchains_core.cli.typed_values import exact_decimal, split_list
from cchains_core.cohort.alterations import discretize
from cchains_core.errors import InputError
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.method.merging import compress
from cchains_core.sensitivity.sweeps.results import AXES
from cchains_core.sensitivity.sweeps.sweep import USUAL_VALUES, default_values, sweep
from cchains_core.settings import STAGES, Settings


@click.command()
@data_options()
@setting_options()
@click.option(
    "--thresholds",
    metavar="LIST",
    help="Such as 0.3,0.5,0.7. By default 0.05 to 0.95 by 0.05, less the lowest on large data.",
)
@click.option("--cutoffs", metavar="LIST", help="Sweep the fold-change cut-off instead.")
@click.option("--tumour-shares", metavar="LIST", help="Sweep the share of tumours among the samples instead.")
@click.option(
    "--patient-shares", metavar="LIST", help="Check convergence on nested sets of patients instead."
)
@click.option("--arc", nargs=2, metavar="CAUSE EFFECT", help="Write the fate of this arc to arc.tsv.")
@click.option("--chain", metavar="'A > B > C'", help="Write the fate of each of its arcs to chain.tsv.")
@seed_option
@top_option
@scheduler_option
@out_option
def command(
    data: DataOptions,
    settings: Settings,
    arc: tuple[str, str] | None,
    chain: str | None,
    seed: int,
    top: int,
    scheduler: str | None,
    out: Path,
    **lists: str | None,
) -> None:
    """Run every stage at many values of the threshold, or of one other choice.

    Writes sweep.tsv (arcs after each stage), sweep_summary.tsv (sizes and chance arcs), overlap.tsv and
    sweep_ranks.tsv.
    """
    given = {
        axis: list(map(exact_decimal, split_list([text])))
        for axis in AXES
        if (text := lists[f"{axis}s"]) is not None
    }
    if len(given) > 1:
        raise InputError("Give only one of --thresholds, --cutoffs, --tumour-shares and --patient-shares.")
    over = next(iter(given), AXES[0])
    steps = [gene.strip() for gene in chain.split(">")] if chain else []
    if len(steps) == 1:
        raise InputError("Give --chain two genes or more, joined by '>' as in chains.tsv.")
    with output_folder(out) as folder:
        cohort = read_data(data, settings)
        vertices = compress(discretize(cohort, settings))
        for gene in (*(arc or ()), *steps):
            vertices.find(gene)  # refuse an unknown gene before the work
        if not given and (lowest := default_values(over, vertices)[0]) > USUAL_VALUES[over][0]:
            why = f"with {len(vertices):,} vertices, lower ones can take hours"
            click.echo(f"Sweeping thresholds from {lowest:g}: {why}. Give --thresholds to choose.", err=True)
        with progress_bar() as progress:
            result = sweep(
                vertices, over=over, values=given.get(over), seed=seed, scheduler=scheduler, progress=progress
            )
            ranks = result.ranks(top=top)
        tables = {
            "sweep": result.stages,
            "sweep_summary": result.summary,
            "overlap": result.overlap,
            "sweep_ranks": ranks,
        }
        if arc:
            tables["arc"] = result.fates(*arc)
        if steps:
            links = [
                result.fates(cause, effect).assign(cause=cause, effect=effect)
                for cause, effect in pairwise(steps)
            ]
            tables["chain"] = pd.concat(links)
        if over == "patient_share":
            tables["convergence"] = result.convergence
        names = write_tables(folder, **tables)
        write_recipe(
            folder,
            settings,
            cohort,
            over=over,
            values=result.values,
            seed=seed,
            top=top,
            arc=arc,
            chain=chain,
        )

    for value, reason in result.left_out.items():
        click.echo(f"Left out {value:g}: {reason}", err=True)
    shown = result.stages.pivot(index=over, columns="stage", values="arcs")[list(STAGES)]
    shown["chance"] = result.summary["burden_aware"].round().astype(int).to_numpy()
    click.echo("Arcs after each stage, and arcs built by chance (burden-aware):")
    click.echo(shown.map("{:,}".format).reset_index().to_string(index=False))
    for genes in filter(None, (arc, steps)):
        click.echo(result.verdict(*genes))
    click.echo(f"Wrote {names} to {out}.")
