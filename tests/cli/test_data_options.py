import click
from click.testing import CliRunner
from layouts import LAYOUTS

from cchains_core.cli.data_options import data_options, read_data
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.settings import DEFAULTS


@click.command()
@data_options(required=False)
def command(data):
    return data


def test_options_give_back_their_own_arguments(tmp_path):
    files = {key: str(path) for key, path in LAYOUTS["tsv"](tmp_path).items()}
    options = DataOptions(
        **files, scale="log2", log_offset=0.001, floor=0, decimal=",", genes_in="rows", normal=["a b", "-1"]
    )
    assert command(options.arguments(), standalone_mode=False) == options
    assert command([], standalone_mode=False) == DataOptions()


def test_options_without_data_are_refused():
    assert "--scale needs DATA" in CliRunner().invoke(command, ["--scale", "log2"]).output


def test_the_report_says_what_was_taken(tmp_path, capsys):
    read_data(DataOptions(str(LAYOUTS["xena_toil"](tmp_path)["data"])), DEFAULTS)
    assert capsys.readouterr().err.splitlines() == [
        "Read 60 genes and 36 samples (12 normal, 24 tumour) from tpm.gz.",
        "Scale: log2(x + 0.001), judged from the values.",
        "Groups: TCGA barcodes.",
    ]
