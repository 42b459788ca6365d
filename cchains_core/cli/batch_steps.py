"""The steps that a parameter file can chain (thesis 3.2 to 3.4)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cchains_core.cli.batch_files import same_file
from cchains_core.cli.typed_values import exact_decimal
from cchains_core.errors import InputError
from cchains_core.formats.exports.tables import write_table
from cchains_core.formats.expression.zero_one import read_zero_one
from cchains_core.formats.original.graph_file import count_lines, read_graph_file, write_graph_file
from cchains_core.formats.original.parameters import SIMPLIFYING, Parameters
from cchains_core.formats.original.thesis_files import (
    file_order,
    vertices_of,
    write_frequencies,
    write_matrix,
    write_nodes,
)
from cchains_core.memory import require_memory
from cchains_core.method.build import build
from cchains_core.method.discovery import SIMPLIFIERS, memory_needed
from cchains_core.method.graph import Graph
from cchains_core.method.merging import compress
from cchains_core.method.metrics import Rule
from cchains_core.method.vertices import VertexSet
from cchains_core.parallel import Progress
from cchains_core.settings import METRICS, Settings
from cchains_core.wording import counted


@dataclass
class Batch:
    """A run of a parameter file. `inputs` has the files to read, and `outputs` those to write, by key."""

    parameters: Parameters
    inputs: dict[str, Path]
    outputs: dict[str, Path]
    warn: Callable[[str], None]
    progress: Progress

    def run(self) -> Iterator[str]:
        """Run the steps, and yield the lines of the summary."""
        modes, compressed, graph = self.parameters.modes, None, None
        if modes != ("sample_compressor",):
            settings = self._settings()
            rule = Rule(settings.metric, settings.threshold)
            yield f"metric={rule.metric} threshold={rule.threshold}"
        if "sample_compressor" in modes:
            compressed = vertices_of(read_zero_one(self.parameters.file("sample_compressor_in")), merge=True)
            self._write("sample_compressor_out", write_matrix, compressed)
            self._write("sample_compressor_nodes_out", write_nodes, compressed)
            yield f"sample_compressor: {len(compressed.of_row)} rows before; {len(compressed)} rows after"
        if "build" in modes:
            vertices = self._vertices("graph_builder_in", compressed)
            graph = build(vertices, rule, progress=self.progress)
            self._write("graph_builder_out", write_graph_file, graph, self.progress)
            self._write("graph_builder_frequencies_out", write_frequencies, vertices)
            yield f"build: {len(vertices)} vertices, {vertices.n_samples} samples; {_size(graph)} after"
        if simplifying := [mode for mode in modes if mode in SIMPLIFYING]:
            graph = self._graph_to_simplify(graph, compressed, rule)
            for mode in simplifying:
                before = _size(graph)
                graph = SIMPLIFIERS[SIMPLIFYING[mode]](graph, rule, progress=self.progress)
                self._write(f"{mode}_out", write_graph_file, graph, self.progress)
                yield f"{mode}: {before} before; {_size(graph)} after"
            self._write("graph_simplifier_out", write_graph_file, graph, self.progress)
        if "test" in modes:
            yield from self._test(settings)

    def _settings(self) -> Settings:
        metric = self.parameters.text("metric")
        spelled: Any = next((known for known in METRICS if known.lower() == metric.lower()), metric)
        return Settings(metric=spelled, threshold=self._number("threshold"))

    def _number(self, key: str) -> float:
        text = self.parameters.text(key)
        try:
            return exact_decimal(text)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None

    def _write(self, key: str, writer: Callable[..., None], *arguments: Any) -> None:
        if key in self.outputs:
            writer(self.outputs[key], *arguments)

    def _vertices(self, key: str, compressed: VertexSet | None) -> VertexSet:
        """Return the matrix that `key` names. Once compressed, a matrix stays so (section 3.2.1)."""
        if compressed and (
            key not in self.inputs or same_file(self.inputs[key], self.inputs["sample_compressor_in"])
        ):
            vertices = compressed
        else:
            vertices = vertices_of(read_zero_one(self.parameters.file(key)), merge=False)
        require_memory(memory_needed(vertices), f"A network of {len(vertices):,} vertices")
        return vertices

    def _graph_to_simplify(self, built: Graph | None, compressed: VertexSet | None, rule: Rule) -> Graph:
        key = "graph_simplifier_sample_in"
        if built and "graph_simplifier_in" not in self.inputs:
            if key in self.inputs and not _same_rows(built.vertices, self._vertices(key, compressed)):
                raise InputError(f"{key} is not the matrix that the graph is built from; name that one.")
            return built
        path, vertices = self.parameters.file("graph_simplifier_in"), self._vertices(key, compressed)
        lines = count_lines(path)
        if lines < len(vertices) and lines == len(merged := compress(vertices.alterations)):
            self.warn(f"{path} has a line for each distinct row, so equal rows are merged.")
            vertices = merged
        graph = read_graph_file(path, vertices, warn=self.warn, progress=self.progress)
        # Empty lines at the end are easily lost. That is harmless if those vertices can have no children.
        if lines < len(vertices) and build(vertices, rule).out_degree[file_order(vertices)[lines:]].any():
            raise InputError(
                f"{path} has {counted(lines, 'line')} and the matrix has {len(vertices):,} rows, so it is "
                "cut short or of another matrix; a vertex with no children needs an empty line."
            )
        return graph

    def _test(self, settings: Settings) -> Iterator[str]:
        from cchains_core.simulation.magnitudes import check_scales

        rows, columns, cases = (self._whole(f"test_{size}") for size in ("rows", "columns", "cases"))
        perturbation = self._number("test_perturbation")
        table = check_scales(rows, columns, perturbation, cases, settings, progress=self.progress)
        self._write("magnitudes_to_check_out", lambda path: write_table(table, path, "tsv"))
        for kind, means in table.drop(columns="case").groupby("matrix", sort=False).mean().iterrows():
            figures = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
            yield f"test, mean of {counted(cases, 'case')} of simulated {kind} scales: {figures}"

    def _whole(self, key: str) -> int:
        if not (number := self._number(key)).is_integer():
            raise InputError(f"{key} must be a whole number, not {number}.")
        return int(number)


def _size(graph: Graph) -> str:
    return f"{graph.n_arcs} arcs and {graph.n_undirected} undirected edges"


def _same_rows(first: VertexSet, second: VertexSet) -> bool:
    """Return whether two matrices are one, compressed or not."""
    one, other = (compress(vertices.alterations) for vertices in (first, second))
    return np.array_equal(one.matrix(file_order(one)), other.matrix(file_order(other)))
