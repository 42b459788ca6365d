"""``cchains intervene``: tell direct causes from hidden common causes."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click
import pandas as pd
from tqdm import tqdm

from cchains_core.cli.output import out_option, output_folder, progress_bar, write_tables
from cchains_core.cli.typed_values import list_of, split_list
from cchains_core.constraint.design import split_design
from cchains_core.constraint.effects import effect_size
from cchains_core.constraint.findings import Findings
from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.sampling import Simulation
from cchains_core.constraint.source import ALPHA, IndependenceSource
from cchains_core.constraint.statistics import Statistic
from cchains_core.constraint.study import PROCEDURES, Procedure, intervene
from cchains_core.formats.causal.causal_models import EXAMPLE_MODELS, example_model, is_model, read_model
from cchains_core.formats.causal.variables import read_variables
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.formats.grids.numbers import DECIMALS, Decimal


def _pairs(context: click.Context, option: click.Parameter, values: Sequence[str]) -> list[list[str]] | None:
    return [split_list([value]) for value in values] or None


def _targets(context: click.Context, option: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    targets: dict[str, str] = {}
    for entry in split_list(values):
        column, _, variable = map(str.strip, entry.rpartition("="))
        if not (column and variable) or targets.setdefault(column, variable) != variable:
            raise click.BadParameter(
                f"give each label or column one target, as COLUMN=VARIABLE; not {entry!r}."
            )
    return targets


@click.command()
@click.argument("network")
@click.option("--hide", **list_of("NAME", "Nodes or columns to leave unseen."))
@click.option("--procedure", type=click.Choice(PROCEDURES), default="sound", help="literal is the thesis's.")
@click.option("--clamp", is_flag=True, help="Finish by holding several variables fixed at once.")
@click.option("--forbid", **list_of("NAME", "Never intervene on these."))
@click.option("--pair", "pairs", metavar="A,B", multiple=True, callback=_pairs, help="A pair of interest.")
@click.option(
    "--effect", "effects", metavar="A,B", multiple=True, callback=_pairs, help="The effect of A on B."
)
@click.option("--depth", type=click.IntRange(0), help="The most variables held fixed in one test.")
@click.option("--all-triplets", is_flag=True, help="Also flag every two causes of one effect.")
@click.option("--rows", type=click.IntRange(1), help="Network: simulate this many rows, not the oracle.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For simulated rows and literal's choices.")
@click.option("--alpha", type=float, default=ALPHA, help="Significance level of tests on rows.")
@click.option("--test", type=click.Choice(get_args(Statistic)), help="Table: by default, what suits it.")
@click.option("--intervention-column", metavar="NAME", help="Table: the column that names each row's target.")
@click.option(
    "--target", "targets", metavar="LABEL=A", multiple=True, callback=_targets,
    help="Table: a label or 0/1 column acts on A; or LABEL=control, LABEL=omit, COLUMN=measured.",
)  # fmt: skip
@click.option("--drop-rows", **list_of("NAME", "Table: omit rows with a 1 here."))
@click.option("--decimal", type=click.Choice(DECIMALS), help="Table: the decimal mark, if it is unclear.")
@click.option("--worksheet", metavar="NAME", help="Table: the sheet of a workbook that has several.")
@out_option
def command(
    network: str,
    hide: list[str],
    procedure: Procedure,
    clamp: bool,
    forbid: list[str],
    pairs: list[tuple[str, str]] | None,
    effects: list[tuple[str, str]] | None,
    depth: int | None,
    all_triplets: bool,
    rows: int | None,
    seed: int,
    alpha: float,
    test: Statistic | None,
    intervention_column: str | None,
    targets: dict[str, str],
    drop_rows: list[str],
    decimal: Decimal | None,
    worksheet: str | None,
    out: Path,
) -> None:
    """Tell direct causes from hidden ones, by experiment.

    NETWORK is a BIF or Netica .dne file, the example cancer, asia or alarm, or a table with samples in rows
    and variables in columns. Writes edges.tsv and experiments.tsv, and the evidence behind them.
    """
    source: IndependenceSource
    with output_folder(out) as folder, progress_bar() as progress:
        if model := _model(network):
            if test or intervention_column or targets or drop_rows or decimal or worksheet:
                raise click.UsageError(
                    f"{network} is a network; leave out the options that describe a table."
                )
            model = model.hide(hide)
            source = Simulation(model, rows, alpha=alpha, seed=seed) if rows else Oracle(model)
        elif rows:
            raise click.UsageError(f"--rows simulates from a network, and {network} is a table.")
        else:
            table = read_variables(network, decimal=decimal, worksheet=worksheet)
            design = split_design(
                table, column=intervention_column, targets=targets, ignore=hide, drop_rows=drop_rows
            )
            source = Samples.from_design(design, statistic=test, alpha=alpha)
        for ends in effects or ():
            if len(set(source.numbered(ends, "take as the cause or the effect"))) != 2 or len(ends) != 2:
                raise click.UsageError(f"--effect needs a cause and an effect, not {','.join(ends)!r}.")
        for note in source.notes:
            tqdm.write(note, sys.stderr)
        findings = intervene(
            source,
            procedure,
            clamp=clamp,
            forbid=forbid,
            pairs=pairs,
            depth=depth,
            seed=seed,
            progress=progress,
        )
        tables = findings.tables(colliders=all_triplets)
        if effects:
            tables["effects"] = pd.concat(effect_size(findings, *ends) for ends in effects)
        write_tables(folder, **tables)
        options = {name: value for name, value in click.get_current_context().params.items() if name != "out"}
        write_recipe(folder, options=options | {"network": Path(network).name})
    for note in findings.notes[len(source.notes) :]:
        click.echo(note, err=True)
    _summarise(findings, procedure, model)
    if effects:
        click.echo("\n".join(tables["effects"].sentence))


def _model(network: str) -> CausalModel | None:
    if network.lower() in map(str.lower, EXAMPLE_MODELS) and not Path(network).is_file():
        return example_model(network)
    return read_model(network) if is_model(network) else None


def _summarise(findings: Findings, procedure: Procedure, model: CausalModel | None) -> None:
    if procedure == "literal":
        click.echo("The literal procedure can invent edges; it is here to compare and to teach.", err=True)
    if conflicts := list(findings.conflicts.values()):
        click.echo(f"The tests conflict on {len(conflicts)} of the pairs; see conflicts.tsv.", err=True)
    present, unknown = findings.having("present"), findings.having("unknown")
    click.echo(
        f"Edges: {len(present)} present, {len(unknown)} unknown. Experiments: {len(findings.experiments)}."
    )
    if model:
        invented, lost = findings.mistakes(model.projection())
        click.echo(f"Against the true network: {len(invented)} wrongly present, {len(lost)} wrongly absent.")
    if findings.advice:
        click.echo(f"{findings.advice} See next.tsv." if findings.prospects else findings.advice)
