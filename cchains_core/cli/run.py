"""``cchains run``: from data to the network's tables."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click

from cchains_core.analysis.tracing.reach import Side
from cchains_core.analysis.tracing.subgraph import ContrastReading, SubgraphOptions
from cchains_core.cli.data_options import data_options, read_data
from cchains_core.cli.output import out_option, output_folder, progress_bar
from cchains_core.cli.setting_options import setting_options
from cchains_core.cli.typed_values import ExactDecimal, list_of
from cchains_core.cohort.alterations import discretize
from cchains_core.errors import InputError
from cchains_core.formats.exports.tables import TABLE_FORMATS, TableFormat
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.method.discovery import discover
from cchains_core.method.graph import Graph
from cchains_core.method.merging import compress
from cchains_core.method.network import Network
from cchains_core.outputs.command import quoted_run, run_arguments
from cchains_core.outputs.files import ARCS, Results, outputs_of
from cchains_core.parallel import Progress, silent
from cchains_core.settings import Settings
from cchains_core.wording import counted

_VIEW = SubgraphOptions()


class _KeepsArguments(click.Command):
    """A command that keeps its arguments as they were typed, for the report to repeat."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["typed"] = tuple(args)
        return super().parse_args(ctx, args)


@click.command(cls=_KeepsArguments)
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
@click.option("--pictures", is_flag=True, help="Also write the report's pictures as PNG, PDF and SVG.")
@click.option(
    "--include",
    multiple=True,
    type=click.Choice(["replication", "chains", "panel", "bootstrap"]),
    help="Run this too, with its defaults, for the report. May be given again.",
)
@click.option("--centre", metavar="GENE", help="The centre of the report's subgraph, if not cancer.")
@click.option("--contrast", type=ExactDecimal(), default=_VIEW.contrast, help="That subgraph's contrast.")
@click.option("--radius", type=click.IntRange(0), default=_VIEW.radius, help="Its radius.")
@click.option(
    "--reading", type=click.Choice(get_args(ContrastReading)), default=_VIEW.reading, help="Its definition."
)
@click.option("--side", type=click.Choice(get_args(Side)), default=_VIEW.side, help="What it shows.")
@click.option("--limit", type=click.IntRange(1), help="The most vertices that it draws.")
@click.option("--draw", **list_of("GENE", "Your own genes for it to draw."))
def command(data: DataOptions, settings: Settings, out: Path, form: TableFormat, **wanted: Any) -> None:
    """Find the network of DATA, and write its stages, arcs and vertices.

    DATA is a table, several tables, a folder, an archive, a 0/1 matrix or a saved analysis.
    """
    view = SubgraphOptions(**{name: wanted[name] for name in vars(_VIEW)})
    if not (wanted["report"] or wanted["pictures"]):
        if view.arguments():
            raise InputError(f"{view.arguments()[0]} shapes the report's subgraph; add --report.")
        if wanted["include"]:
            raise InputError("--include adds to the report; add --report.")
    with output_folder(out) as folder, ThreadPoolExecutor(1) as aside:
        cohort = read_data(data, settings)
        aside.submit(lambda: cohort.digest)  # the next steps leave a core idle
        vertices = compress(discretize(cohort, settings))
        if wanted["centre"]:
            vertices.find(wanted["centre"])  # a misspelt gene need not wait for the run
        with progress_bar() as progress:
            network = discover(vertices, progress=progress)
            results = Results(
                network,
                form,
                view=view,
                include=[_further(name, network, progress) for name in dict.fromkeys(wanted["include"])],
                arguments=run_arguments(data, settings),
                command=quoted_run(*click.get_current_context().meta["typed"]),
                progress=progress,
            )
            if wanted["chance"] or wanted["max_q"]:
                results = results.judged(wanted["max_q"], progress)
            _write(results, folder, wanted, aside)
        names = sorted(file.name for file in folder.iterdir())
    click.echo(_summary(network))
    if results.passing:
        click.echo(_row(f"q <= {results.max_q:g}", results.passing))
    click.echo(f"Wrote {', '.join(names)} to {out}.")


def _further(name: str, network: Network, progress: Progress) -> object:
    """Run one of the analyses that the report can include."""
    from cchains_core.analysis.chains.finding import find_chains
    from cchains_core.analysis.panels.validation import find_panels
    from cchains_core.sensitivity.replication.halves import replicate
    from cchains_core.sensitivity.resampling.bootstrap import bootstrap

    if name == "panel":
        return find_panels(network.alterations.cohort, network.settings, progress=progress)
    analyses: dict[str, Any] = {"replication": replicate, "chains": find_chains, "bootstrap": bootstrap}
    return analyses[name](network, progress=progress)


def _write(results: Results, folder: Path, flags: dict[str, Any], aside: ThreadPoolExecutor) -> None:
    """Write the arcs and the files that `flags` ask for, while the small tables are made `aside`."""
    outputs, quietly = outputs_of(results.network), replace(results, progress=silent)
    small = [output for output in outputs if not output.flag and output is not ARCS]
    writing = aside.map(lambda output: output.save(quietly, folder), small)
    ARCS.save(results, folder)
    list(writing)
    for output in outputs:
        if flags.get(output.flag):
            output.save(results, folder)


def _summary(network: Network) -> str:
    vertices, settings = network.vertex_set, network.settings
    lines = [
        f"{counted(len(vertices), 'vertex')} from {counted(len(vertices.of_row), 'row')} in "
        f"{counted(vertices.n_samples, 'sample')}, at {settings.metric} > {settings.threshold}:",
        f"{'stage':<12}{'arcs':>12}{'undirected':>12}",
    ]
    for stage, graph in network.graphs.items():
        lines.append(_row(stage, graph) + ("  (switched off)" if stage in settings.skip else ""))
    return "\n".join(lines)


def _row(name: str, graph: Graph) -> str:
    return f"{name:<12}{graph.n_arcs:>12,}{graph.n_undirected:>12,}"
