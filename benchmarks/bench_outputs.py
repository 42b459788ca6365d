"""Writing the whole prostate network: ``run``, ``batch``, each export, the report and the saved file."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import CCHAINS, Figure, command, prad, prad_arguments, prad_cohort, process, seconds
from cchains_core import discover
from cchains_core.figures.report.document import write_report
from cchains_core.formats.exports.arcs import write_arcs
from cchains_core.formats.exports.graphml import write_graphml
from cchains_core.formats.exports.tables import write_table
from cchains_core.formats.saved import open_analysis, save_analysis
from cchains_core.outputs.files import matrix_table
from cchains_core.settings import PRESETS

EXTRAS = ("--chance", "--graphml", "--matrix", "--save", "--report")


def measure() -> Iterator[Figure]:
    command("run", *prad_arguments(25), *EXTRAS)  # compiles the kernels
    yield Figure("`run`, every 25th gene", "command", command("run", *prad_arguments(25))[0])
    yield Figure(
        "`run` with every output, every 25th gene", "command", command("run", *prad_arguments(25), *EXTRAS)[0]
    )
    yield from _process(
        "`run`, whole 0/1 matrix", command("run", prad(1, "binary") / "compressed_sample.txt"), 6.5
    )
    runs = [[command("run", *prad_arguments(1), "--preset", name) for name in PRESETS] for _ in range(3)]
    middle = {name: sorted(times)[1] for name, *times in zip(PRESETS, *runs, strict=True)}
    for name, measured in middle.items():
        limit = None if name == "thesis" else round(middle["thesis"][0], 2)
        yield from _process(f"`run --preset {name}`, whole FPKM table", measured, limit)
    with tempfile.TemporaryDirectory() as scratch:
        yield from _batch(Path(scratch))
    with tempfile.TemporaryDirectory() as scratch:
        yield from _exports(Path(scratch))


def _process(what: str, measured: tuple[float, float], target: float | None = None) -> Iterator[Figure]:
    yield Figure(what, "command", measured[0], target=target)
    yield Figure(f"{what}: peak memory", "command", measured[1], "GB", 2)


def _batch(folder: Path) -> Iterator[Figure]:
    binary, parameters = prad(1, "binary"), folder / "parameters.txt"
    keys = {
        "metric": "H",
        "threshold": 0.5,
        "sample_compressor_in": binary / "sample.txt",
        "graph_builder_out": folder / "built.txt",
        "graph_simplifier_in": folder / "built.txt",
        "graph_simplifier_sample_in": binary / "compressed_sample.txt",
        "graph_simplifier_out": folder / "final.txt",
    }
    for what, mode in (
        ("compress, build and write 70 million arcs", "sample_compressor&build"),
        ("read those arcs, simplify and write", "Reichenbach&Mokken&Robustness"),
    ):
        parameters.write_text(
            "".join(f"{key}={value}\n" for key, value in (keys | {"run_mode": mode}).items())
        )
        yield from _process(f"`batch`: {what}", process(CCHAINS, "batch", parameters))


def _exports(folder: Path) -> Iterator[Figure]:
    network, saved = discover(prad_cohort(1), preset="thesis"), folder / "analysis.cchains"
    arcs = f"{network.graph.n_arcs / 1e6:.1f} million arcs"
    writers = {
        f"{arcs} as TSV": (partial(write_arcs, network), "arcs.tsv", 1),
        f"{arcs} as Parquet": (partial(write_arcs, network), "arcs.parquet", None),
        f"{arcs} as GraphML": (partial(write_graphml, network), "network.graphml", None),
        "the 0/1 matrix as TSV": (
            partial(write_table, matrix_table(network)),
            "matrix.tsv",
            None,
        ),
        "the report, with its shuffles": (partial(write_report, network), "report.html", None),
    }
    for what, (write, name, target) in writers.items():
        yield Figure(f"write {what}", "python", seconds(partial(write, folder / name), 1), target=target)
        (folder / name).unlink()
    saving = partial(save_analysis, saved, prad_cohort(1), network.settings)
    yield Figure("save the analysis", "python", seconds(saving, 1))
    yield Figure("reopen it", "python", seconds(partial(open_analysis, saved)))
