"""``cchains run``: from data to the network's tables."""

import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from cchains_core.cli.data_options import data_options, read_data
from cchains_core.cli.output import out_option, output_folder, progress_bar
from cchains_core.cli.setting_options import ExactDecimal, setting_arguments, setting_options
from cchains_core.cohort.alterations import discretize
from cchains_core.errors import InputError
from cchains_core.formats.exports.arcs import write_arcs
from cchains_core.formats.exports.graphml import write_graphml
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.formats.exports.tables import TABLE_FORMATS, TableFormat, write_table
from cchains_core.formats.exports.vertex_tables import matrix_table, vertex_table
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.saved import SUFFIX, is_saved, save_analysis
from cchains_core.method.discovery import discover
from cchains_core.method.graph import Graph
from cchains_core.method.network import Network
from cchains_core.method.vertices import compress
from cchains_core.parallel import Progress
from cchains_core.settings import Settings
from cchains_core.wording import counted

_SUBGRAPH_OPTIONS = ("centre", "contrast", "radius", "reading", "side")


@click.command()
@data_options()
@setting_options()
@out_option
@click.option("--format", "form", type=click.Choice(TABLE_FORMATS), default="tsv", help="The tables' format.")
@click.option("--chance", is_flag=True, help="Give each arc a Fisher p-value and a q-value from shuffles.")
@click.option(
    "--max-q",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="Q",
    help="As --chance, and write only the arcs whose q is at most Q.",
)
@click.option("--graphml", is_flag=True, help="Also write the network as GraphML.")
@click.option("--matrix", is_flag=True, help="Also write the 0/1 matrix.")
@click.option("--save", is_flag=True, help="Also write the data and the settings as one file, to reopen.")
@click.option("--report", is_flag=True, help="Also write a self-contained HTML report.")
@click.option("--centre", metavar="GENE", help="The centre of the report's subgraph, if not cancer.")
@click.option("--contrast", type=ExactDecimal(), default=0.05, help="That subgraph's contrast.")
@click.option("--radius", type=click.IntRange(0), default=2, help="Its radius.")
@click.option("--reading", type=click.Choice(["rings", "literal"]), default="rings", help="Its definition.")
@click.option("--side", type=click.Choice(["causes", "effects"]), default="causes", help="What it shows.")
def command(data: DataOptions, settings: Settings, out: Path, form: TableFormat, **wanted: Any) -> None:
    """Find the network of DATA, and write its stages, arcs and vertices.

    DATA is a table, several tables, a folder, an archive, a 0/1 matrix or a saved analysis.
    """
    source = click.get_current_context().get_parameter_source
    view = {name: wanted[name] for name in _SUBGRAPH_OPTIONS if source(name) != ParameterSource.DEFAULT}
    if view and not wanted["report"]:
        raise InputError(f"--{next(iter(view))} shapes the report's subgraph; add --report.")
    with output_folder(out) as folder, ThreadPoolExecutor(1) as aside:
        cohort = read_data(data, settings)
        aside.submit(lambda: cohort.digest)  # the next steps leave a core idle
        vertices = compress(discretize(cohort, settings))
        if "centre" in view:
            vertices.find(view["centre"])
        with progress_bar() as progress:
            network = discover(vertices, progress=progress)
            judged = wanted["chance"] or wanted["max_q"]
            chosen, chance = judge_arcs(network, wanted["max_q"], progress) if judged else ({}, {})
            table = aside.submit(vertex_table, network)
            write_arcs(network, folder / f"arcs.{form}", progress=progress, **chosen)
            write_table(table.result(), folder / f"vertices.{form}")
            write_table(network.stages, folder / f"stages.{form}")
            if wanted["graphml"]:
                path = folder / "network.graphml"
                write_graphml(network, path, vertices=table.result(), progress=progress, **chosen)
            if wanted["matrix"]:
                write_table(matrix_table(network.alterations), folder / f"matrix.{form}")
            if wanted["save"]:
                save_analysis(folder / f"analysis{SUFFIX}", cohort, settings)
            if wanted["report"]:
                from cchains_core.figures.report.document import write_report

                repeat = command_line(data, settings, "--report", *subgraph_arguments(view))
                write_report(network, folder / "report.html", command=repeat, progress=progress, **view)
        write_recipe(folder, settings, cohort, arguments=_arguments(data, settings), **chance)
        names = sorted(file.name for file in folder.iterdir())
    click.echo(_summary(network))
    if "graph" in chosen:
        click.echo(_row(f"q <= {wanted['max_q']:g}", chosen["graph"]))
    click.echo(f"Wrote {', '.join(names)} to {out}.")


def command_line(data: DataOptions, settings: Settings, *more: str) -> str:
    """Return the ``cchains run`` that gives this network, quoted for the shell."""
    words = ["cchains", "run", *_arguments(data, settings), *more, "--out", "results"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def subgraph_arguments(view: dict[str, Any]) -> list[str]:
    """Return the options that give the report the subgraph with these keywords."""
    return [word for name, value in view.items() for word in (f"--{name}", str(value))]


def _arguments(data: DataOptions, settings: Settings) -> list[str]:
    # A saved analysis brings settings of its own, so only a full list is sure to replace them.
    return data.arguments() + setting_arguments(settings, full=any(map(is_saved, data.data)))


def judge_arcs(
    network: Network, max_q: float | None, progress: Progress
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the writers' keywords for p, q and the filter on q, and the recipe's entries for them."""
    from cchains_core.sensitivity.null_models.significance import significance

    seed = 0
    found = significance(network, seed=seed, progress=progress)
    passing = {"graph": found.passing(network.graph, max_q)} if max_q else {}
    return {"columns": found.columns, **passing}, {"seed": seed, "shuffles": found.shuffles, "max_q": max_q}


def _summary(network: Network) -> str:
    vertices, settings = network.vertex_set, network.settings
    lines = [
        f"{len(vertices):,} {'vertex' if len(vertices) == 1 else 'vertices'} from "
        f"{counted(len(vertices.of_row), 'row')} in "
        f"{counted(vertices.n_samples, 'sample')}, at {settings.metric} > {settings.threshold}:",
        f"{'stage':<12}{'arcs':>12}{'undirected':>12}",
    ]
    for stage, graph in network.graphs.items():
        lines.append(_row(stage, graph) + "  (switched off)" * (stage in settings.skip))
    return "\n".join(lines)


def _row(name: str, graph: Graph) -> str:
    return f"{name:<12}{graph.n_arcs:>12,}{graph.n_undirected:>12,}"
