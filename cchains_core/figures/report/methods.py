"""The methods paragraph: what was done to these data, in words for a paper."""

from collections.abc import Iterator
from importlib.metadata import version

from cchains_core.analysis.rankings.pagerank import DAMPING
from cchains_core.analysis.tracing.subgraph import Subgraph
from cchains_core.cohort.alterations import Alterations
from cchains_core.cohort.bounds import Bounds
from cchains_core.cohort.gene_search import find_listed, mutated_symbols
from cchains_core.cohort.mutations import HYPERMUTATED_FOLD, HYPERMUTATED_GENES
from cchains_core.method.modules import LEAST_ROWS
from cchains_core.method.network import Network
from cchains_core.wording import counted

CITATION = (
    'J. P. Gómez Matos, "Nonparametric causal discovery with applications to cancer bioinformatics", 2023, '
    "arXiv:2306.16520"
)
METRIC_NAMES = {
    "H": "Loevinger's coefficient H",
    "r": "Pearson's correlation r",
    "pc1": "P(effect | cause) − P(effect)",
    "pc2": "P(effect | cause) − P(effect | no cause)",
}


def methods_paragraph(network: Network, plain: float, burden: float, subgraph: Subgraph) -> str:
    """Return the paragraph, given the two numbers of chance arcs and the subgraph that is shown."""
    alterations = network.vertex_set.all_alterations
    return " ".join(
        [
            *_data(alterations),
            *_matrix(alterations),
            *_building(network),
            f"By chance, {counted(round(plain), 'arc')} would be built if each vertex's alterations fell on "
            f"random samples, and about {burden:,.0f} if each sample also kept its number of alterations "
            "(curveball shuffles).",
            *_pruning(network),
            f"Vertices were ranked by PageRank (damping {DAMPING}) on the network (indicators) and on its "
            "transpose (drivers).",
            _subgraph(subgraph),
        ]
    )


def modules_sentence(modules: Network) -> str:
    """Say how the rows of a network of modules were merged."""
    found = counted(len(modules.vertex_set.modules), "module")
    return (
        f"Rows whose correlation among the tumours was above {modules.settings.likeness:g}, and beyond "
        f"chance by Fisher's test, were merged into {found} of "
        f"at least {LEAST_ROWS} rows. A module counted as altered where at least half of its rows were."
    )


def _data(alterations: Alterations) -> Iterator[str]:
    cohort, settings = alterations.cohort, alterations.settings
    used = [cohort.groups[column] for column in cohort.usable(settings.excluded, repeats=settings.repeats)]
    samples = counted(len(used), "sample")
    if any(used):
        samples = f"{used.count('tumour'):,} tumour and {counted(used.count('normal'), 'normal sample')}"
    if left_out := len(cohort.samples) - len(used):
        samples += f", after leaving out {counted(left_out, 'sample')}"
    if cohort.mutations and cohort.mutations.alone:
        tumours = counted(len(used), "tumour")
        yield f"The data were somatic mutations of {counted(len(cohort.genes), 'gene')} in {tumours}."
        return
    if cohort.binary:
        yield f"The data were binary alterations of {counted(len(cohort.genes), 'gene')} in {samples}."
        return
    unit = cohort.written_as or cohort.scale
    yield f"The data were expression values of {counted(len(cohort.genes), 'gene')} in {samples}."
    counts = cohort.depths or cohort.scale == "counts"
    yield f"They were given as {unit}." if counts else f"They were already normalised, on a {unit} scale."
    if cohort.scale not in ("linear", "counts"):
        yield "Logarithms were converted back to the linear scale."
    yield from (note.text for note in cohort.notes if "to the floor" in note.text)
    if counts:
        yield "Counts were normalised for depth by the median of ratios, and scaled per million."
    if len(used) < len(cohort.usable(settings.excluded, repeats=True)):
        yield "A tumour with several samples counted once."


def _matrix(alterations: Alterations) -> Iterator[str]:
    cohort, settings = alterations.cohort, alterations.settings
    if not cohort.binary:
        yield f"A gene was called altered in a sample when its expression was {Bounds.describe(settings)}."
        if settings.direction == "separate":
            yield "Over- and under-expression were kept apart, as two rows."
        if settings.min_expression:
            yield (
                f"Genes that reached an expression of {settings.min_expression:g} neither in a tenth of the "
                "tumours nor in half of the normal samples were left out."
            )
    if settings.protein_coding:
        yield "Only protein-coding genes were used."
    if not settings.sex_chromosomes:
        yield "Genes on the X and Y chromosomes were left out."
    if cohort.mutations:
        yield (
            f"Each gene with a non-silent mutation in at least {100 * settings.min_mutated:g}% of the "
            f"tumours gave a row of mutations ({counted(len(alterations.mutation_rows), 'row')})."
        )
        if cohort.mutations.alone:
            return
        yield "Tumours that were not sequenced were left out."
    size = int(alterations.in_subset.sum())
    if settings.subset == "list":
        listed = find_listed(cohort, settings.genes)
        absent = sum(not (rows or mutated_symbols(cohort, gene)) for gene, rows in listed.items())
        verb = "was" if absent == 1 else "were"
        missing = f"; {absent:,} more on the list {verb} not in the data" if absent else ""
        yield f"The analysis was limited to {counted(len(settings.genes) - absent, 'listed gene')}{missing}."
    elif settings.subset == "variable":
        yield f"The analysis was limited to the {size:,} most variable genes."
    elif settings.subset == "specific":
        yield (
            f"The analysis was limited to the {size:,} most tumour-specific genes (share of tumours altered "
            "less share of normal samples altered)."
        )
    if settings.tumours_only:
        yield "Only the tumour samples entered the network."
    rare = [f"fewer than {settings.min_altered:,} samples"] if settings.min_altered > 1 else []
    if settings.min_share:
        rare.append(
            f"under {100 * settings.min_share:g}% of the {'tumours' if any(cohort.groups) else 'samples'}"
        )
    if rare or settings.min_altered:
        rows = counted(len(alterations.ids) - alterations.has_cancer, "row")
        kind = "Other rows" if cohort.mutations else "Rows"
        rows += " in all" if cohort.mutations else ""
        yield f"{kind} altered in {' or in '.join(rare) or 'no sample'} were dropped, leaving {rows}."
    if alterations.has_cancer:
        yield "A row for the cancer state (1 in tumours, 0 in normal samples) was added."


def _building(network: Network) -> Iterator[str]:
    settings, built, vertices = network.settings, network.graphs["build"], network.vertex_set
    if settings.modules:
        yield modules_sentence(network)
    else:
        yield f"Identical rows were merged, giving {counted(len(vertices), 'vertex')}."
    yield (
        f"A network was inferred with CChains {version('cchains')}, starting from its {settings.preset} "
        f"preset; the method is that of {CITATION}."
    )
    yield (
        "An arc was drawn from the less to the more frequently altered vertex of each pair for which "
        f"{METRIC_NAMES[settings.metric]} was strictly above {settings.threshold}, in exact arithmetic; "
        "equal frequencies gave an undirected edge."
    )
    if confidence := network.rule.confidence:
        where = ", in all samples and among the tumours alone" if vertices.cancer is not None else ""
        yield (
            "The pair also had to pass with the cause's error rate at its upper "
            f"{100 * confidence:g}% Clopper-Pearson bound{where}."
        )
        if vertices.cancer is not None:
            yield (
                "In place of that bound, an arc at the cancer vertex needed a one-sided Fisher p-value below "
                f"{1 - confidence:.3g} divided by the number of vertices."
            )
        if vertices.is_mutation.any():
            level = f"{100 * network.rule.for_mutations.confidence:g}%"
            yield (
                f"A pair with a mutation was tested at {level}, and also without the tumours that had over "
                f"{HYPERMUTATED_FOLD} times the median number of mutated genes "
                f"(and at least {HYPERMUTATED_GENES})."
            )
    yield f"This built {counted(built.n_arcs, 'arc')} and {counted(built.n_undirected, 'undirected edge')}."


def _pruning(network: Network) -> Iterator[str]:
    settings, final = network.settings, network.graph
    slack = ", allowing for sampling error" if settings.tolerant else ""
    for stage, sentence in {
        "spurious": "Arcs screened off by a common parent were removed as spurious (Reichenbach).",
        "redundant": "Arcs explained by a path through a third vertex were removed as redundant (Mokken's "
        f"inequalities{slack}).",
        "robustness": "Remaining undirected edges were retested at counts estimated from their neighbours, "
        "and oriented or removed where the retest decided.",
    }.items():
        yield f"The {stage} stage was switched off." if stage in settings.skip else sentence
    yield (
        f"The final network has {counted(final.n_arcs, 'arc')} and "
        f"{counted(final.n_undirected, 'undirected edge')}."
    )


def _subgraph(subgraph: Subgraph) -> str:
    vertices, options = subgraph.network.vertex_set, subgraph.options
    centre = "the cancer vertex" if subgraph.centre == vertices.cancer else vertices.labels[subgraph.centre]
    kin, line = ("children", "ancestors") if options.side == "causes" else ("parents", "descendants")
    counting = "nearer to it in the subgraph" if options.reading == "rings" else f"among it and its {line}"
    return (
        f"The subgraph around {centre} holds the vertices within {counted(options.radius, 'step')} that "
        f"have more than {100 * options.contrast:g}% of their {kin} {counting}."
    )
