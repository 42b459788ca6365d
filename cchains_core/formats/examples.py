"""The data sets that come with CChains."""

from dataclasses import dataclass, replace

from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.folders import SAMPLE_DATA
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.reading import read_cohort

_THESIS = "From the CChains thesis. The values are made up for teaching."


@dataclass(frozen=True)
class Example:
    """A data set, what to know about it, and how to read it from the folder that holds ``sample_data``."""

    title: str
    description: str
    credit: str
    options: DataOptions

    def located(self) -> DataOptions:
        """Return the options with paths that hold from any folder."""
        data = [str(SAMPLE_DATA.parent / path) for path in self.options.data]
        samples = self.options.samples and str(SAMPLE_DATA.parent / self.options.samples)
        return replace(self.options, data=data, samples=samples)


EXAMPLES = {
    "bladder": Example(
        "Bladder cancer",
        "Microarrays of 40 bladder tumours and 8 normal samples, cut to the 2,000 most variable probes. "
        "Eight normals make a noisy reference. The tumours and normals were also mostly run in different "
        "batches, so some differences between them are technical.",
        "Dyrskjøt et al. 2004, as packaged by Jeffrey T. Leek in Bioconductor's bladderbatch. Artistic-2.0. "
        "Gene symbols from NCBI GEO's record GPL96.",
        DataOptions(["sample_data/bladder/expression.tsv"], "sample_data/bladder/samples.tsv", scale="log2"),
    ),
    "simulated": Example(
        "Simulated cohort (not real data)",
        "Simulated FPKM of 436 made-up genes in 52 normal and 499 tumour samples, with five cascades "
        "(simA1 to simE3) planted into cancer, and three modules (simP, simQ and simR).",
        "Simulated by CChains.",
        DataOptions(
            ["sample_data/simulated/simulated_fpkm.tsv"], "sample_data/simulated/samples.tsv", scale="linear"
        ),
    ),
    "table-2.2": Example(
        "Thesis table 2.2: a path that is not transitive",
        "Three variables in 22 individuals. Arcs lead from i to j and from j to k, but not from i to k.",
        _THESIS,
        DataOptions(["sample_data/thesis/table-2.2.tsv"]),
    ),
    "table-2.3": Example(
        "Thesis table 2.3: a redundant arc",
        "Three variables in 22 individuals. The chain from i through j to k explains the arc from i to k.",
        _THESIS,
        DataOptions(["sample_data/thesis/table-2.3.tsv"]),
    ),
    "table-2.4": Example(
        "Thesis table 2.4: an arc that is not redundant",
        "Three variables in 22 individuals. The arc from i to k has no errors; the chain via j has three.",
        _THESIS,
        DataOptions(["sample_data/thesis/table-2.4.tsv"]),
    ),
    "section-3.2": Example(
        "Thesis section 3.2: a matrix without names",
        "Six variables in eight individuals, in the original program's format. Rows are numbered from 0.",
        _THESIS,
        DataOptions(["sample_data/thesis/section-3.2.txt"]),
    ),
}


def load_example(name: str = "bladder") -> Cohort:
    """Read a cohort that comes with CChains: ``bladder``, ``simulated`` or one of the thesis's tables.

    Returns
    -------
    Cohort
        With its groups, ready for `discover`.

    Examples
    --------
    >>> load_example()
    <Cohort 'Bladder cancer': 2,000 genes, 48 samples (8 normal, 40 tumour), log2>
    """
    if name not in EXAMPLES:
        raise InputError(f"There is no example called {name!r}; choose one of {', '.join(EXAMPLES)}.")
    return replace(read_cohort(**vars(EXAMPLES[name].located())), name=EXAMPLES[name].title)
