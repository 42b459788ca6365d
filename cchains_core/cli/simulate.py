"""``cchains simulate``: make data with a known truth, and score the method on it."""

from pathlib import Path
from typing import Any

import click
import pandas as pd
from click.core import ParameterSource

from cchains_core.cli.output import out_option, output_folder, progress_bar, write_tables
from cchains_core.cli.typed_values import ExactDecimal
from cchains_core.errors import InputError
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.method.discovery import discover
from cchains_core.parallel import Progress
from cchains_core.settings import DEFAULTS
from cchains_core.simulation import comparison
from cchains_core.simulation.magnitudes import magnitudes
from cchains_core.simulation.planted import planted_tables
from cchains_core.simulation.scenario import MODELS, Scenario, simulate
from cchains_core.simulation.scoring import gene_arcs, score_stages, verdicts

Tables = dict[str, pd.DataFrame]


@click.command()
@click.option("--model", type=click.Choice(MODELS), default=Scenario.model, help="A scale or a cascade.")
@click.option("--genes", default=Scenario.genes, help="Number of genes, with the hidden ones.")
@click.option("--samples", default=Scenario.samples, help="Number of samples.")
@click.option("--noise", default=Scenario.noise, help="Chance that a cell is misread.")
@click.option(
    "--transmission", default=Scenario.transmission, help="Chance that a parent switches a child on."
)
@click.option(
    "--spontaneous", default=Scenario.spontaneous, help="Chance that a child switches on by itself."
)
@click.option("--root", default=Scenario.root, help="The same chance for a gene with no parent.")
@click.option("--hidden", default=Scenario.hidden, help="Genes of a cascade to leave out of the data.")
@click.option("--discrimination", default=Scenario.discrimination, help="Steepness of a Mokken scale.")
@click.option(
    "--seed", type=click.IntRange(0), default=Scenario.seed, help="The same seed gives the same data."
)
@click.option(
    "--threshold", type=ExactDecimal(), default=DEFAULTS.threshold, help="An arc needs H above this."
)
@click.option("--compare", is_flag=True, help="Also score PC and co-expression, with every method tuned.")
@click.option(
    "--curve", type=click.Choice(comparison.AXES), multiple=True, help="Also compare along this axis."
)
@click.option("--repeats", default=comparison.REPEATS, help="Data sets to tune on, and as many to judge on.")
@click.option("--accuracy", is_flag=True, help="Instead, compare the methods on the standard scenarios.")
@click.option("--cohort", is_flag=True, help="Instead, write an expression cohort with planted cascades.")
@out_option
def command(
    threshold: float,
    compare: bool,
    curve: tuple[comparison.Axis, ...],
    repeats: int,
    accuracy: bool,
    cohort: bool,
    out: Path,
    **fields: Any,
) -> None:
    """Simulate data with a known truth, and score the method on it."""
    settings, seed = None, fields["seed"]
    with output_folder(out) as folder, progress_bar() as progress:
        if cohort:
            used = _options_in_use("--cohort", "cohort", "seed")
            tables, summary = planted_tables(seed), "A simulated cohort; truth.tsv holds its true arcs."
        elif accuracy:
            used = _options_in_use("--accuracy", "accuracy", "repeats", "seed")
            tables = {"accuracy": comparison.accuracy(repeats, seed, progress)}
            brief = comparison.headline(tables["accuracy"]).rename_axis(None).to_string()
            summary = f"Simulated data, mean link F1 / arc F1:\n{brief}"
        else:
            scenario, settings = Scenario(**fields), DEFAULTS.replace(threshold=threshold)
            extras = ("compare", "curve", "repeats") if compare or curve else ()
            used = _options_in_use(f"--model {scenario.model}", *scenario.parameters, "threshold", *extras)
            tables = _comparisons(scenario, compare, curve, repeats, progress)
            tables |= _one_run(scenario, threshold, progress)
            summary = _summary(tables)
        names = write_tables(folder, **tables)
        write_recipe(folder, settings, None, simulated=used)
    click.echo(f"{summary}\nWrote {names} to {out}.")


def _options_in_use(mode: str, *names: str) -> dict[str, Any]:
    """Return the values of these options, and refuse any other that was typed, since it would be ignored."""
    context = click.get_current_context()
    for name in sorted(context.params.keys() - {*names, "out"}):
        if context.get_parameter_source(name) != ParameterSource.DEFAULT:
            where = (
                "without --compare or --curve" if name == "repeats" and "model" in names else f"with {mode}"
            )
            raise InputError(f"--{name} has no effect {where}; leave it out.")
    return {name: context.params[name] for name in names}


def _one_run(scenario: Scenario, threshold: float, progress: Progress) -> Tables:
    simulated = simulate(scenario)
    network = discover(simulated.vertices, threshold=threshold, progress=progress)
    return {
        "simulated_matrix": network.alterations.to_frame().reset_index(),
        "truth": simulated.arcs,
        "links": verdicts(gene_arcs(network.graph), simulated.truth, simulated.cohort.genes),
        "scores": score_stages(network, simulated.truth),
        "magnitudes": pd.DataFrame([magnitudes(simulated, network)]),
    }


def _comparisons(
    scenario: Scenario, compare: bool, axes: tuple[comparison.Axis, ...], repeats: int, progress: Progress
) -> Tables:
    tables = {"comparison": comparison.compare(scenario, repeats, progress)} if compare else {}
    return tables | {f"curve_{axis}": comparison.curve(scenario, axis, repeats, progress) for axis in axes}


def _summary(tables: Tables) -> str:
    titles = {
        "scores": f"Simulated data with {len(tables['truth']):,} true arcs. After each stage:",
        "magnitudes": "The thesis's measures:",
        "comparison": "Means over fresh data sets:",
    }
    parts = []
    for name, title in titles.items():
        if name in tables:
            table = tables[name].drop(columns=["link_f1_se", "arc_f1_se"], errors="ignore")
            parts.append(
                f"{title}\n{table.to_string(index=False, float_format='{:.3g}'.format, na_rep='-')}\n"
            )
    return "\n".join(parts)
