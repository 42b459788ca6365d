"""The one list of result files. ``cchains run`` writes them, and the Save and export page offers them."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

import pandas as pd

from cchains_core.analysis.rankings.genes import gene_table
from cchains_core.analysis.rankings.pagerank import vertex_table
from cchains_core.analysis.tracing.subgraph import SubgraphOptions
from cchains_core.formats.exports.arcs import write_arcs
from cchains_core.formats.exports.graphml import write_graphml
from cchains_core.formats.exports.recipe import RECIPE, recipe, recipe_text
from cchains_core.formats.exports.tables import TableFormat, write_table
from cchains_core.formats.saved import SUFFIX, save_analysis
from cchains_core.interpretation.clinical import associations
from cchains_core.interpretation.pathways import module_table
from cchains_core.method.exclusion import find_exclusions, reports_exclusions
from cchains_core.method.graph import Graph
from cchains_core.method.network import Network
from cchains_core.parallel import Progress, silent

if TYPE_CHECKING:
    from cchains_core.sensitivity.null_models.significance import Significance

CHANCE_SEED = 0


@dataclass(frozen=True, eq=False)
class Results:
    """A network, with the choices that shape its files.

    Attributes
    ----------
    chance, max_q, passing
        Set by `judged`: the arcs' p- and q-values, the limit on q, and the final arcs within it.
    view
        The subgraph that the report draws.
    include
        Further results for the report: replication, chains, panels or a bootstrap.
    arguments, command
        The arguments that give this network, for the recipe, and the whole command, for the report.
    """

    network: Network
    form: TableFormat = "tsv"
    chance: "Significance | None" = None
    max_q: float | None = None
    passing: Graph | None = None
    view: SubgraphOptions = field(default_factory=SubgraphOptions)
    include: Sequence[Any] = ()
    arguments: Sequence[str] = ()
    command: str = ""
    progress: Progress = silent

    def judged(self, max_q: float | None, progress: Progress = silent) -> Self:
        """Return these results with p- and q-values on the arcs, and only those with q at most `max_q`."""
        from cchains_core.sensitivity.null_models.significance import significance

        chance = significance(self.network, seed=CHANCE_SEED, progress=progress)
        passing = chance.passing(self.network.graph, max_q) if max_q else None
        return replace(self, chance=chance, max_q=max_q, passing=passing)


@dataclass(frozen=True)
class Output:
    """One result file.

    Attributes
    ----------
    name
        The file's name. A table's has no suffix, and takes that of the format.
    title, about
        Its button, and the words beside it.
    flag
        The flag of ``cchains run`` that asks for it, without dashes. With none it is always written.
    applies
        Whether a network has this file at all.
    """

    name: str
    title: str
    about: str
    write: Callable[[Results, BinaryIO], object]
    flag: str = ""
    applies: Callable[[Network], bool] = lambda network: True

    def file_name(self, results: Results) -> str:
        return self.name if "." in self.name else f"{self.name}.{results.form}"

    def save(self, results: Results, folder: Path) -> None:
        with (folder / self.file_name(results)).open("wb") as file:
            self.write(results, file)

    def content(self, results: Results) -> bytes:
        file = io.BytesIO()
        self.write(results, file)
        return file.getvalue()


def table(make: Callable[[Network], pd.DataFrame]) -> Callable[[Results, BinaryIO], None]:
    """Return the writer of the table that `make` gives."""
    return lambda results, file: write_table(make(results.network), file, results.form)


def _chosen_arcs(results: Results) -> dict[str, Any]:
    columns = results.chance.columns if results.chance else None
    return {"graph": results.passing, "columns": columns, "progress": results.progress}


def _arcs(results: Results, file: BinaryIO) -> None:
    write_arcs(results.network, file, results.form, **_chosen_arcs(results))


def _graphml(results: Results, file: BinaryIO) -> None:
    write_graphml(results.network, file, **_chosen_arcs(results))


def matrix_table(network: Network) -> pd.DataFrame:
    matrix = network.alterations.to_frame()
    return matrix.rename_axis("gene id" if "gene" in matrix else "gene").reset_index()


def _report(results: Results, file: BinaryIO) -> None:
    from cchains_core.figures.report.document import report_html

    page = report_html(
        results.network,
        include=results.include,
        command=results.command,
        progress=results.progress,
        **vars(results.view),
    )
    file.write(page.encode())


def _pictures(results: Results, file: BinaryIO) -> None:
    from cchains_core.figures.report.document import write_pictures

    write_pictures(
        results.network, file, include=results.include, progress=results.progress, **vars(results.view)
    )


def _saved(results: Results, file: BinaryIO) -> None:
    save_analysis(file, results.network.alterations.cohort, results.network.settings)


def _recipe(results: Results, file: BinaryIO) -> None:
    extra: dict[str, Any] = {"arguments": results.arguments} if results.arguments else {}
    if results.chance:
        extra |= {"seed": CHANCE_SEED, "shuffles": results.chance.shuffles, "max_q": results.max_q}
    entries = recipe(results.network.settings, results.network.alterations.cohort, **extra)
    file.write(recipe_text(entries).encode())


ARCS = Output("arcs", "Arcs", "Each arc of the final graph, with its counts", _arcs)
GRAPHML = Output(
    "network.graphml", "GraphML", "The network, for Cytoscape, Gephi or igraph", _graphml, "graphml"
)
REPORT = Output("report.html", "Report", "One web page with the results and the methods", _report, "report")
PICTURES = Output(
    "pictures.zip", "Pictures", "The report's pictures as PNG, PDF and SVG", _pictures, "pictures"
)
SAVED = Output(f"analysis{SUFFIX}", "Analysis", "The data and the settings, to reopen", _saved, "save")
OUTPUTS = (
    Output("genes", "Genes", "The genes that best tell tumours from normal samples", table(gene_table)),
    Output(
        "modules",
        "Modules",
        "Each module, with its name, leading genes and pathway",
        table(module_table),
        applies=lambda network: network.settings.modules,
    ),
    ARCS,
    Output(
        "exclusions",
        "Exclusions",
        "The alterations that tumours seldom have together",
        table(find_exclusions),
        applies=reports_exclusions,
    ),
    Output(
        "associations",
        "Associations",
        "Each vertex against each clinical variable, and the outcome",
        table(associations),
        applies=lambda network: network.alterations.cohort.clinical is not None,
    ),
    Output("vertices", "Vertices", "Each vertex, with its genes, degrees and rankings", table(vertex_table)),
    Output("stages", "Stages", "The arcs after each stage", table(lambda network: network.stages)),
    GRAPHML,
    Output("matrix", "0/1 matrix", "Which gene is altered in which sample", table(matrix_table), "matrix"),
    REPORT,
    PICTURES,
    SAVED,
    Output(RECIPE, "Recipe", "The settings, the data's digest and the versions", _recipe),
)


def outputs_of(network: Network) -> list[Output]:
    """Return the files that this network has."""
    return [output for output in OUTPUTS if output.applies(network)]
