"""The files of a batch run: all are checked before it starts, and none appears unless all of it succeeds."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cchains_core.cli.staging import install, locked, staging_folder
from cchains_core.errors import InputError
from cchains_core.formats.original.parameters import SIMPLIFYING, Parameters

_SIMPLIFIER_INPUTS = ("graph_simplifier_in", "graph_simplifier_sample_in", "graph_simplifier_frequencies_in")
_READS = {
    "sample_compressor": ("sample_compressor_in",),
    "build": ("graph_builder_in",),
    **dict.fromkeys(SIMPLIFYING, _SIMPLIFIER_INPUTS),
    "test": (),
}
_WRITES = {
    "sample_compressor": ("sample_compressor_out", "sample_compressor_nodes_out"),
    "build": ("graph_builder_out", "graph_builder_frequencies_out"),
    **{mode: (f"{mode}_out", "graph_simplifier_out") for mode in SIMPLIFYING},
    "test": ("magnitudes_to_check_out",),
}
# The output that an input may name: the data is then passed on, not read.
_PASSED_ON = {
    "graph_builder_in": "sample_compressor_out",
    "graph_simplifier_sample_in": "sample_compressor_out",
    "graph_simplifier_in": "graph_builder_out",
    "graph_simplifier_frequencies_in": "graph_builder_frequencies_out",
}


def same_file(first: Path, second: Path) -> bool:
    """Return whether two paths name one file, which need not exist yet."""
    both_exist = first.exists() and second.exists()
    return first.samefile(second) if both_exist else first.resolve() == second.resolve()


def files_of(parameters: Parameters) -> tuple[dict[str, Path], dict[str, Path]]:
    """Return the files that the run reads and those that it writes, by key."""

    def named(table: Mapping[str, tuple[str, ...]], *more: str) -> dict[str, Path]:
        keys = [*(key for mode in parameters.modes for key in table[mode]), *more]
        return {key: parameters.file(key) for key in keys if key in parameters.values}

    outputs, inputs = named(_WRITES, "run_summary"), {}
    for key, path in named(_READS).items():
        if (maker := _PASSED_ON.get(key)) not in outputs or not same_file(path, outputs[maker]):
            if not path.is_file() and key != "graph_simplifier_frequencies_in":
                raise InputError(f"{key}: there is no file {path}; paths start from the current folder.")
            inputs[key] = path
    taken = inputs | {"the parameter file": parameters.path}
    for key, path in outputs.items():
        if path.exists() and not path.is_file():
            raise InputError(f"{key}: {path} is not a plain file; name a file to write.")
        for other in taken:
            if same_file(path, taken[other]):
                raise InputError(f"{key} would overwrite {path}, which is {other}; give it another name.")
        taken[key] = path
    return inputs, outputs


@contextmanager
def staged(outputs: dict[str, Path]) -> Iterator[dict[str, Path]]:
    """Yield a scratch path for each output. The files move into place only if the block succeeds."""
    targets = {key: path.resolve() for key, path in outputs.items()}
    for key, target in targets.items():
        nearest = next(folder for folder in target.parents if folder.exists())
        if not nearest.is_dir() or not set(target.parents).isdisjoint(targets.values()):
            raise InputError(f"{key}: cannot write {outputs[key]}, as its folder is a file.")
    folders = sorted({target.parent for target in targets.values()})  # one order, so no two runs deadlock
    with ExitStack() as stack:
        staging = {folder: stack.enter_context(staging_folder(folder)) for folder in folders}
        yield {key: staging[target.parent] / target.name for key, target in targets.items()}
        for folder in folders:
            stack.enter_context(locked(folder))
        outdated = [target for target in targets.values() if target.exists()]
        install({staging[at]: [file for file in outdated if file.parent == at] for at in folders})
