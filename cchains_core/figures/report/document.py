"""The report: one HTML file with no script, which loads nothing from anywhere."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from cchains_core.analysis.arcs.structure import stage_counts
from cchains_core.analysis.rankings.pagerank import RANKINGS, ranking_table
from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.figures import theme
from cchains_core.figures.graphs.drawing import to_svg
from cchains_core.figures.graphs.network import draw_subgraph
from cchains_core.figures.report.methods import METRIC_NAMES, methods_paragraph
from cchains_core.formats.exports.recipe import recipe
from cchains_core.method.network import Network
from cchains_core.parallel import Progress, silent
from cchains_core.sensitivity.null_models.chance import burden_chance, plain_chance
from cchains_core.wording import counted, quoted

_RANKED = 10


def report_html(network: Network, *, command: str = "", progress: Progress = silent, **view: Any) -> str:
    """Return the report: data, settings, stage counts, chance, subgraph, rankings and a methods paragraph.

    Parameters
    ----------
    command
        A command line that repeats the analysis.
    **view
        The fields of `SubgraphOptions`.
    """
    vertices, cohort = network.vertex_set, network.alterations.cohort
    shown = subgraph(network, **view)
    plain = plain_chance(vertices, network.rule)
    burden = burden_chance(vertices, network.rule, progress=progress)
    rankings = {ranking: ranking_table(network, ranking) for ranking in RANKINGS}
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"number": "{:,.0f}".format, "counted": counted, "quoted": quoted}
    return environment.from_string((files(__package__) / "report.html").read_text("utf-8")).render(
        network=network,
        cohort=cohort,
        settings=network.settings,
        vertices=vertices,
        metric=METRIC_NAMES[network.settings.metric],
        stages=stage_counts(network),
        plain=plain,
        burden=burden,
        subgraph=shown,
        picture=to_svg(replace(draw_subgraph(shown), title="")),
        rankings={name: (table.head(_RANKED), len(table)) for name, table in rankings.items() if len(table)},
        methods=methods_paragraph(network, plain, burden, shown),
        recipe=recipe(cohort=cohort),
        command=command,
        theme=theme,
    )


def write_report(network: Network, path: str | Path, **options: Any) -> None:
    """Write `report_html` to a file."""
    Path(path).write_text(report_html(network, **options), encoding="utf-8")
