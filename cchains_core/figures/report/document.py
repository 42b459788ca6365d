"""The report: one HTML file with no script, which loads nothing from anywhere, and its pictures as files."""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any, BinaryIO

import jinja2
import plotly.graph_objects as go

from cchains_core.analysis.arcs.structure import stage_counts
from cchains_core.analysis.chains.finding import Chains
from cchains_core.analysis.panels.validation import Panels
from cchains_core.analysis.rankings.pagerank import RANKINGS, ranking_table
from cchains_core.analysis.tracing.subgraph import SubgraphOptions, subgraph
from cchains_core.errors import InputError
from cchains_core.figures import theme
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.subgraph import draw_subgraph
from cchains_core.figures.overview.summary import ARC_MEANING, headlines, module_network, quick_replications
from cchains_core.figures.printing.files import picture_bytes
from cchains_core.figures.report import sections
from cchains_core.figures.report.methods import METRIC_NAMES, methods_paragraph, modules_sentence
from cchains_core.formats.exports.recipe import recipe
from cchains_core.method.network import Network, require_network
from cchains_core.parallel import Progress, silent
from cchains_core.sensitivity.null_models.chance import burden_chance, plain_chance
from cchains_core.sensitivity.replication.halves import Replication
from cchains_core.sensitivity.resampling.stability import Bootstrap
from cchains_core.wording import counted, quoted

Further = Replication | Chains | Panels | Bootstrap
"""A result that the report takes in if it has been worked out."""

_RANKED = 10
_SECTIONS: dict[type, Callable[[Any], sections.Section]] = {
    Replication: sections.replication_section,
    Chains: sections.chain_section,
    Panels: sections.panel_section,
    Bootstrap: sections.bootstrap_section,
}


def report_html(
    network: Network,
    *,
    include: Sequence[Further] = (),
    command: str = "",
    progress: Progress = silent,
    **view: Any,
) -> str:
    """Return what `write_report` writes."""
    vertices, cohort = require_network(network).vertex_set, network.alterations.cohort
    further, shown = _further_sections(include), subgraph(network, **view)
    replication: Replication | InputError
    try:
        held = list(quick_replications(vertices, network.settings, progress))
    except InputError as refusal:
        held, replication = [], refusal
    else:
        given = [result for result in include if isinstance(result, Replication)]
        if not given:
            further.insert(0, sections.replication_section(held[0]))
        # The headline must agree with the section, which may rest on more splits.
        held = [next((one for one in given if one.settings == quick.settings), quick) for quick in held]
        replication = held[0]
    modules = _modules_or_why_not(network, progress)
    if isinstance(modules, InputError):
        leading, mapping = [sections.Section("The map", str(modules))], ""
    else:
        leading = list(sections.module_sections(modules, held[-1] if held else None))
        source = "the modules preset" if network.settings.preset == "thesis" else "the same settings"
        mapping = (
            ""
            if network.settings.modules
            else f"The map repeats the method on modules, with {source}. {modules_sentence(modules)}"
        )
    parts = [*leading, sections.gene_section(network), *_patient_sections(network, modules, view), *further]
    plain = plain_chance(network)
    burden = burden_chance(network, progress=progress)
    methods = [methods_paragraph(network, plain, burden, shown), mapping, *(part.method for part in parts)]
    rankings = {ranking: ranking_table(network, ranking) for ranking in RANKINGS}
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"number": "{:,.0f}".format, "counted": counted, "quoted": quoted, "svg": _inline}
    environment.tests["figures"] = lambda column: column.str.fullmatch(r"[-+\d,.e%–]*").all()
    return environment.from_string((files(__package__) / "report.html").read_text("utf-8")).render(
        network=network,
        cohort=cohort,
        settings=network.settings,
        vertices=vertices,
        headlines=headlines(network, replication),
        arc_meaning=ARC_MEANING,
        sections=parts,
        metric=METRIC_NAMES[network.settings.metric],
        stages=stage_counts(network),
        plain=plain,
        burden=burden,
        subgraph=shown,
        picture=draw_subgraph(shown),
        rankings={name: (table.head(_RANKED), len(table)) for name, table in rankings.items() if len(table)},
        methods=" ".join(filter(None, methods)),
        recipe=recipe(cohort=cohort),
        command=command,
        theme=theme,
    )


def write_report(network: Network, path: str | Path, **options: Any) -> None:
    """Write one web page to publish from, which works offline.

    It leads with the overview: what was found, how much comes back, the map and the top genes. The subgraph,
    the stages, the rankings and a methods paragraph follow.

    Parameters
    ----------
    **options
        `include` lists further results to show, from `replicate`, `find_chains`, `find_panels` and
        `bootstrap`. `command` is a command line that repeats the analysis.
        The keywords of `subgraph` shape its picture.

    Returns
    -------
    None

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> network = discover(Cohort.from_array([[1, 0, 0], [1, 1, 0]], binary=True))
    >>> write_report(network, path := getfixture("tmp_path") / "report.html")
    >>> "Methods" in path.read_text("utf-8")
    True
    """
    Path(path).write_text(report_html(network, **options), encoding="utf-8")


def write_pictures(
    network: Network,
    file: BinaryIO,
    *,
    include: Sequence[Further] = (),
    progress: Progress = silent,
    **view: Any,
) -> None:
    """Write each picture of the report as PNG, PDF and SVG, in one zip archive."""
    modules, parts = _modules_or_why_not(network, progress), _further_sections(include)
    if isinstance(modules, Network):
        parts += sections.module_sections(modules, None)
    parts += _patient_sections(network, modules, view)
    pictures = {name: picture for part in parts for name, picture in part.pictures.items()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, picture in (pictures | {"subgraph": draw_subgraph(subgraph(network, **view))}).items():
            for form in ("png", "pdf", "svg"):
                archive.writestr(zipfile.ZipInfo(f"{name}.{form}"), picture_bytes(picture, form))


def _patient_sections(
    network: Network, modules: Network | InputError, view: dict[str, Any]
) -> list[sections.Section]:
    """Clinical variables are tested against the modules, where there are any."""
    tested = modules if isinstance(modules, Network) else network
    drawn = [vertex for gene in SubgraphOptions(**view).draw for vertex in network.vertex_set.search(gene)]
    return list(sections.patient_sections(network, tested, drawn))


def _further_sections(include: Sequence[Further]) -> list[sections.Section]:
    if wrong := {type(result) for result in include} - _SECTIONS.keys():
        raise InputError(
            f"A report can include replication, chains, panels or a bootstrap, not a {wrong.pop().__name__}."
        )
    return [
        make(result) for kind, make in _SECTIONS.items() for result in include if isinstance(result, kind)
    ]


def _modules_or_why_not(network: Network, progress: Progress) -> Network | InputError:
    try:
        return module_network(network.vertex_set, network.settings, progress)
    except InputError as refusal:
        return refusal


def _inline(picture: Drawing | go.Figure) -> str:
    """Return a picture as an SVG element. A section has its own title."""
    svg = picture_bytes(
        replace(picture, title="") if isinstance(picture, Drawing) else picture, "svg"
    ).decode()
    return svg[svg.index("<svg") :]
