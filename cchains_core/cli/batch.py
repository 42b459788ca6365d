"""``cchains batch``: the original program's interface."""

import sys
from pathlib import Path

import click
from tqdm import tqdm

from cchains_core.cli.batch_files import files_of, staged
from cchains_core.cli.batch_steps import Batch
from cchains_core.cli.output import progress_bar
from cchains_core.formats.original.parameters import read_parameters


@click.command()
@click.argument("file", metavar="PARAMETERS", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Run a parameter file of the original program.

    PARAMETERS has key=value lines, as in sections 3.1 to 3.4 of the thesis. Its paths start from the current
    folder. For example:

    \b
      run_mode=sample_compressor&build&Reichenbach&Mokken&Robustness
      metric=H
      threshold=0.5
      sample_compressor_in=sample.txt
      sample_compressor_nodes_out=nodes.txt
      graph_simplifier_out=graph.txt
    """
    parameters = read_parameters(file, _warn)
    inputs, outputs = files_of(parameters)
    with staged(outputs) as scratch, progress_bar() as progress:
        summary = "".join(f"{line}\n" for line in Batch(parameters, inputs, scratch, _warn, progress).run())
        if "run_summary" in scratch:
            scratch["run_summary"].write_text(summary)
    if "run_summary" not in outputs:
        click.echo(summary, nl=False)
    click.echo(f"Wrote {', '.join(map(str, outputs.values())) or 'no file, as no _out key names one'}.")


def _warn(message: str) -> None:
    tqdm.write(f"Warning: {message}", file=sys.stderr)
