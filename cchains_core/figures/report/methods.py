"""The methods paragraph: what was done to these data, in words for a paper."""

from importlib.metadata import version

from cchains_core.analysis.rankings.pagerank import DAMPING
from cchains_core.analysis.tracing.subgraph import Subgraph
from cchains_core.cohort.alterations import Alterations
from cchains_core.method.network import Network
from cchains_core.wording import counted

THESIS = "Nonparametric causal discovery with applications to cancer bioinformatics"
METRIC_NAMES = {
    "H": "Loevinger's coefficient H",
    "r": "Pearson's correlation r",
    "pc1": "P(effect | cause) − P(effect)",
    "pc2": "P(effect | cause) − P(effect | no cause)",
}
_STAGE_SENTENCES = {
    "spurious": "Arcs screened off by a common parent were removed as spurious (Reichenbach's criterion).",
    "redundant": "Arcs explained by a path through a third vertex were removed as redundant (Mokken's "
    "inequalities).",
    "robustness": "Remaining undirected edges were retested at counts estimated from their neighbours, and "
    "oriented or removed where the retest decided.",
}


def methods_paragraph(network: Network, plain: float, burden: float, subgraph: Subgraph) -> str:
    """Return the paragraph, given the two numbers of chance arcs and the subgraph that is shown."""
    settings, vertices = network.settings, network.vertex_set
    built, final = network.graphs["build"], network.graph
    skipped = " and ".join(settings.skip)
    sentences = [
        *_matrix_sentences(network.alterations),
        f"Identical rows were merged, giving {len(vertices):,} vertices.",
        f'A network was inferred with CChains {version("cchains")}, by the method of the thesis "{THESIS}".',
        f"An arc was drawn from the less to the more frequently altered vertex of each pair for which "
        f"{METRIC_NAMES[settings.metric]} was strictly above {settings.threshold}, in exact arithmetic; "
        f"equal frequencies gave an undirected edge. This built {counted(built.n_arcs, 'arc')} and "
        f"{counted(built.n_undirected, 'undirected edge')}.",
        f"By chance, {plain:,.0f} arcs are expected if each vertex's alterations fall on random samples, and "
        f"about {burden:,.0f} if each sample also keeps its number of alterations (curveball shuffles).",
        *(sentence for stage, sentence in _STAGE_SENTENCES.items() if stage not in settings.skip),
        f"The {skipped} stage{'s were' if len(settings.skip) > 1 else ' was'} switched off." * bool(skipped),
        f"The final network has {counted(final.n_arcs, 'arc')} and "
        f"{counted(final.n_undirected, 'undirected edge')}.",
        f"Vertices were ranked by PageRank (damping {DAMPING}) on the network (indicators) and on its "
        "transpose (drivers).",
        _subgraph_sentence(subgraph),
    ]
    return " ".join(filter(None, sentences))


def _matrix_sentences(alterations: Alterations) -> list[str]:
    cohort, settings = alterations.cohort, alterations.settings
    kept = [g for s, g in zip(cohort.samples, cohort.groups, strict=True) if s not in settings.excluded]
    normals, tumours = kept.count("normal"), kept.count("tumour")
    used = normals + tumours if any(cohort.groups) else len(kept)
    samples = (
        f"{tumours:,} tumour and {normals:,} normal samples"
        if any(cohort.groups)
        else counted(used, "sample")
    )
    left_out = len(cohort.samples) - used
    ratio, cutoff = "log2 ratio of its value to that reference", f"{settings.cutoff:g}"
    change = {
        "either": f"the absolute {ratio} exceeded {cutoff}",
        "up": f"the {ratio} exceeded {cutoff}",
        "down": f"the {ratio} was below −{cutoff}",
        "separate": f"the absolute {ratio} exceeded {cutoff}, with over- and under-expression kept apart",
    }[settings.direction]
    size = min(settings.subset_size, len(cohort.genes))
    least = settings.min_altered
    rare = "never altered" if least == 1 else f"altered in fewer than {least:,} samples"
    return [
        f"The data were {'binary alterations' if cohort.binary else 'expression values'} of "
        f"{counted(len(cohort.genes), 'gene')} in {samples}"
        + f", after leaving out {counted(left_out, 'sample')}" * bool(left_out)
        + ".",
        {
            "log2": "Log2 values were converted back to the linear scale.",
            "counts": "Counts were normalised for depth by the median of ratios, and scaled per million.",
        }.get(cohort.scale, ""),
        f"After adding {settings.offset:g} to every value, each gene's reference was its geometric mean over "
        f"the normal samples, and the gene was called altered in a sample when {change}."
        * (not cohort.binary),
        {
            "variable": f"The analysis was limited to the {size:,} most variable genes.",
            "specific": f"The analysis was limited to the {size:,} most tumour-specific genes (share of "
            "tumours altered less share of normal samples altered).",
            "list": f"The analysis was limited to a list of {counted(len(settings.genes), 'gene')}.",
        }.get(settings.subset, ""),
        "Only the tumour samples entered the network." * settings.tumours_only,
        f"Genes {rare} were dropped, "
        f"leaving {counted(len(alterations.ids) - alterations.has_cancer, 'row')}." * bool(least),
        "A row for the cancer state (1 in tumours, 0 in normal samples) was added." * alterations.has_cancer,
    ]


def _subgraph_sentence(subgraph: Subgraph) -> str:
    vertices = subgraph.network.vertex_set
    centre = "the cancer vertex" if subgraph.centre == vertices.cancer else vertices.labels[subgraph.centre]
    kin, line = ("children", "ancestors") if subgraph.options.side == "causes" else ("parents", "descendants")
    counting = (
        "nearer to it in the subgraph" if subgraph.options.reading == "rings" else f"among it and its {line}"
    )
    return (
        f"The subgraph around {centre} holds the vertices within {counted(subgraph.options.radius, 'step')} "
        f"that have more than {100 * subgraph.options.contrast:g}% of their {kin} {counting}."
    )
