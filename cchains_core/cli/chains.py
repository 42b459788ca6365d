"""``cchains chains``: the best causal chains into cancer, or between two genes."""

from pathlib import Path
from typing import Any

import click

from cchains_core.analysis.chains.finding import MAX_CHAINS, MAX_LENGTH, chain_ends, find_chains
from cchains_core.analysis.chains.steps import CHAIN_KINDS
from cchains_core.cli.data_options import DataOptions, data_options, read_data
from cchains_core.cli.output import out_option, output_folder, progress_bar, write_tables
from cchains_core.cli.setting_options import setting_options
from cchains_core.cohort.alterations import discretize
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.method.discovery import discover
from cchains_core.method.merging import compress
from cchains_core.settings import Settings

SHOWN = 10


@click.command()
@data_options()
@setting_options()
@click.option("--from", "start", metavar="GENE", help="The first gene of every chain.  [default: any]")
@click.option("--to", "end", metavar="GENE", help="The last gene.  [default: the cancer vertex]")
@click.option(
    "--kind",
    type=click.Choice(CHAIN_KINDS),
    default="all",
    help="Transitive: every earlier vertex holds with every later one. Error-free: H = 1 throughout.",
)
@click.option(
    "--sure-order/--any-order",
    default=None,
    help="Use only links whose cause is surely the rarer.  [default: sure, but any under the thesis preset]",
)
@click.option(
    "--min-genes", type=click.IntRange(1, MAX_LENGTH), default=3, help="Least length, not counting cancer."
)
@click.option(
    "--min-carriers", type=click.IntRange(1), default=10, help="Least samples with the whole chain."
)
@click.option("--top", type=click.IntRange(1, MAX_CHAINS), default=100, help="How many chains to list.")
@click.option(
    "--effort",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    help="Scales the work that the search may do to prove its list best.",
)
@out_option
def command(data: DataOptions, settings: Settings, out: Path, **question: Any) -> None:
    """List the best chains of the network of DATA, in chains.tsv.

    Chains rank by the samples that carry all of their vertices, then by their weakest link. A chain that is
    part of a listed one is folded away.
    """
    with output_folder(out) as folder:
        cohort = read_data(data, settings)
        vertices = compress(discretize(cohort, settings))
        chain_ends(vertices, question["start"], question["end"])  # a misspelt gene need not wait for the run
        with progress_bar() as progress:
            chains = find_chains(discover(vertices, progress=progress), progress=progress, **question)
        write_tables(folder, chains=chains.table)
        write_recipe(
            folder,
            settings,
            cohort,
            **question | {"sure_order": chains.sure_order},
            proved_best=chains.proved,
        )
    click.echo(chains.verdict)
    if chains:
        click.echo(f"{'carriers':>8}  {'weakest ' + settings.metric:>11}  chain")
    for row in chains.table.head(SHOWN).to_dict("records"):
        click.echo(f"{row['carriers']:>8,}  {row['weakest_link']:>11.2f}  {row['labels']}")
    shown = f"{SHOWN} of {len(chains):,} shown. " if len(chains) > SHOWN else ""
    click.echo(f"{shown}Wrote chains.tsv to {out}.")
