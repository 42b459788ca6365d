"""`Settings` as command-line options."""

import functools
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from cchains_core.cli.data_options import Command
from cchains_core.cli.typed_values import ExactDecimal, list_of, split_list
from cchains_core.errors import InputError
from cchains_core.formats.grids.sources import open_one
from cchains_core.formats.saved import is_saved, saved_settings
from cchains_core.outputs.command import setting_flag, unused_settings
from cchains_core.settings import DEFAULTS, DIRECTIONS, METRICS, PRESETS, STAGES, SUBSETS, Settings

_OPTIONS: dict[str, dict[str, Any]] = {
    "preset": {
        "type": click.Choice(list(PRESETS)),
        "help": "Fills in the other settings. By default replicable, or thesis for a 0/1 matrix.",
    },
    "metric": {
        "type": click.Choice(METRICS),
        "help": "Loevinger's H, Pearson's r, or a probabilistic measure.",
    },
    "threshold": {"type": ExactDecimal(), "help": "An arc needs a metric above this."},
    "confidence": {
        "metavar": "LEVEL",
        "type": lambda text: None if text == "auto" else float(text),
        "help": "How sure an arc must be, such as 0.99; auto follows the number of tumours; 0 is off.",
    },
    "tolerant": {"help": "Allow for sampling error when removing redundant arcs."},
    "skip": list_of("STAGE", f"Stages to switch off: {', '.join(STAGES[1:])}."),
    "cutoff": {"type": float, "help": "A gene is altered beyond this log2 fold change."},
    "offset": {"type": float, "help": "Added to linear expression before ratios are taken."},
    "direction": {"type": click.Choice(DIRECTIONS), "help": "Which changes count."},
    "tumours_only": {"help": "Use the normals as the reference alone; there is then no cancer vertex."},
    "min_altered": {"type": int, "help": "Drop genes altered in fewer samples."},
    "min_share": {"type": float, "help": "Drop genes altered in a smaller share of tumours."},
    "min_expression": {"type": float, "help": "Drop genes that seldom reach this level."},
    "min_mutated": {"type": float, "help": "Drop mutations in a smaller share of tumours."},
    "protein_coding": {"help": "Use only protein-coding genes."},
    "sex_chromosomes": {"help": "Use the genes on the X and Y chromosomes."},
    "modules": {"help": "Merge genes that change together into modules."},
    "likeness": {"type": float, "help": "The correlation that joins a gene to a module."},
    "excluded": list_of("SAMPLE", "Samples to leave out."),
    "repeats": {"help": "Use every sample of a tumour that has several."},
    "subset": {
        "type": click.Choice(SUBSETS),
        "help": "All genes, the most variable or tumour-specific, or a list.",
    },
    "subset_size": {"type": int, "help": "How many variable or specific genes."},
    "genes": list_of("GENE", "Use only these ids or symbols."),
}


def setting_options(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command an option for each field of `Settings` but those `without`, and pass it ``settings``."""
    names = [name for name in _OPTIONS if name not in without]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_settings(*arguments: Any, genes_file: Path | None, **options: Any) -> Any:
            context = click.get_current_context()
            values = {name: options.pop(name) for name in names}
            typed = {
                n: values[n] for n in names if context.get_parameter_source(n) != ParameterSource.DEFAULT
            }
            if genes_file:
                with open_one(genes_file) as source:
                    typed["genes"] = [*values["genes"], *split_list(source.lines())]
            return command(*arguments, settings=_apply(typed, _defaults(context)), **options)

        decorated = click.option(
            "--genes-file",
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="Use only the genes in this text file, one on each line.",
        )(with_settings)
        for name in reversed(names):
            usual = None if name in PRESETS["thesis"] else getattr(DEFAULTS, name)
            decorated = click.option(setting_flag(name), name, default=usual, **_OPTIONS[name])(decorated)
        return decorated

    return decorate


def _defaults(context: click.Context) -> Settings:
    """Return the settings of DATA if it is a saved analysis, and else the usual ones."""
    return next((saved_settings(path) for path in context.params.get("data", ()) if is_saved(path)), DEFAULTS)


def _apply(typed: dict[str, Any], base: Settings) -> Settings:
    """Return `base` with the typed options, and refuse one that would be ignored."""
    settings = base.replace(**({"subset": "list"} if "genes" in typed else {}) | typed)
    if "subset_size" in typed and "subset_size" in unused_settings(settings):
        raise InputError("--subset-size needs --subset variable or --subset specific.")
    if "genes" in typed and "genes" in unused_settings(settings):
        raise InputError(f"A list of genes cannot go with --subset {settings.subset}; give one of the two.")
    if settings.subset == "list" and not settings.genes:
        raise InputError("The list of genes is empty; give ids or symbols with --genes or --genes-file.")
    return settings
