"""Diagnostic panels: a few genes whose alteration tells tumour from normal, judged on held-out patients."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cchains_core.analysis.panels.fitting import MAX_PANEL, Fit, Fitter, PanelKind, assign_folds, hold_out
from cchains_core.analysis.panels.search import Flags, Split
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices, log_reference, usable_samples
from cchains_core.errors import InputError
from cchains_core.parallel import Progress, silent, spread
from cchains_core.seeds import check_seed
from cchains_core.settings import DEFAULTS, Settings

MIN_PATIENTS = 3
"""With fewer in a group, a fold within a fold would have none to train on."""
MAX_FOLDS = 100
SHUFFLED = "shuffled_labels"
"""The column that every table has when it was made with shuffled labels."""


@dataclass(frozen=True, eq=False, repr=False)
class Panels:
    """Three panels fitted to all the samples, and how the procedure behind each did on held-out patients.

    ``recommended`` is short, and made for new samples. ``any`` and ``at least k`` are the smallest sets found
    that separate these very samples, which fits their noise too.

    Attributes
    ----------
    fold
        The fold in which each sample of the cohort was held out, or -1 if it takes no part.
    fits, fold_fits
        The panels from all the samples, and those made without each fold.
    """

    fitter: Fitter
    split: Split
    fold: Indices
    fits: Mapping[PanelKind, Fit]
    fold_fits: tuple[Mapping[PanelKind, Fit], ...]
    shuffled: bool

    def __repr__(self) -> str:
        return f"<Panels: {self.summary('recommended')}>"

    def held_out_calls(self, kind: PanelKind) -> Flags:
        """Return which samples were called tumours by a panel that had never seen their patient."""
        calls = np.array([fits[kind].calls for fits in self.fold_fits])
        return calls[self.fold, np.arange(len(self.fold))]

    def labels(self, kind: PanelKind) -> list[str]:
        """Return the symbol, or else the id, of each gene of a panel, with its direction if it has one."""
        cohort, changes = self.fitter.cohort, self.fits[kind].changes
        named = ((cohort.labels[gene], way) for gene, way in changes)
        return [name if cohort.binary or way == "either" else f"{name} {way}" for name, way in named]

    def rule(self, kind: PanelKind) -> str:
        """Return when a panel calls a tumour, in words."""
        size, k = len(self.fits[kind].genes), self.fits[kind].k
        if size < 2:
            return "1 gene" if size else "no panel found"
        return f"{'any' if k == 1 else f'at least {k}'} of {size} genes"

    def summary(self, kind: PanelKind) -> str:
        """Return a panel's rule and cross-validated figures."""
        row = self.validation.set_index("panel").to_dict("index")[kind]
        figures = " and ".join(
            f"{name} {row[name]:.2f} (95% interval {row[f'{name}_low']:.2f} to {row[f'{name}_high']:.2f})"
            for name in ("sensitivity", "specificity")
        )
        return f"cross-validated {figures}; {row['rule']}"

    @cached_property
    def validation(self) -> pd.DataFrame:
        """One row for each panel, the recommended first.

        ``sensitivity`` and ``specificity`` are cross-validated, with 95% Clopper-Pearson intervals that count
        each patient once. ``own_*`` are on the samples that chose the panel, and flatter it.
        """
        patients, rows = np.array(self.fitter.cohort.patients), []
        for kind, fit in self.fits.items():
            row: dict[str, object] = {"panel": kind}
            own, sizes = {}, [len(fits[kind].genes) for fits in self.fold_fits]
            for name, group in zip(("sensitivity", "specificity"), self.split, strict=True):
                share = float((self.held_out_calls(kind) == self.split.tumour)[group].mean())
                low, high = _interval(share, len(set(patients[group])))
                row |= {name: share, f"{name}_low": low, f"{name}_high": high}
                own[f"own_{name}"] = float((fit.calls == self.split.tumour)[group].mean())
            row |= {"genes": len(fit.genes), "k": fit.k, "rule": self.rule(kind)}
            row |= {"proved_smallest": fit.proved, **own}
            row |= {"tumours": int(self.split.tumour.sum()), "normals": int(self.split.normal.sum())}
            row |= {"folds": len(sizes), "fold_genes_min": min(sizes), "fold_genes_max": max(sizes)}
            rows.append(row)
        return self._marked(pd.DataFrame(rows))

    @cached_property
    def genes(self) -> pd.DataFrame:
        """One row for each gene of each panel, with all that `apply_panel` needs.

        A gene votes where its linear expression is below ``cutoff_below`` or above ``cutoff_above``.
        ``tumours`` and ``normals`` count its votes, and ``folds_chosen`` the folds whose own panel has it
        too. ``reference`` is its geometric mean in the normals, after adding ``offset``.
        """
        return self._marked(pd.concat(map(self._genes_of, self.fits), ignore_index=True))

    def _genes_of(self, kind: PanelKind) -> pd.DataFrame:
        cohort, offset, fit = self.fitter.cohort, self.fitter.settings.offset, self.fits[kind]
        chosen = Counter(change for fits in self.fold_fits for change in fits[kind].changes)
        reference = log_reference(cohort.values[fit.genes], np.flatnonzero(self.split.normal), offset)
        low, high = (np.where(np.isinf(x), np.nan, x).ravel() for x in (fit.bounds.low, fit.bounds.high))
        columns = {
            "panel": kind,
            "gene": pd.array([cohort.genes[gene] for gene in fit.genes], "str"),
            "symbol": pd.array([cohort.symbols[gene] for gene in fit.genes], "str"),
            "direction": pd.array(["altered" if cohort.binary else way for _, way in fit.changes], "str"),
            "cutoff_below": low,
            "cutoff_above": high,
            "k": fit.k,
            "tumours": fit.matrix[:, self.split.tumour].sum(axis=1),
            "normals": fit.matrix[:, self.split.normal].sum(axis=1),
            "folds_chosen": np.array([chosen[change] for change in fit.changes], int),
            "reference": np.nan if cohort.binary else np.exp2(reference).ravel(),
            "offset": offset,
            "proved_smallest": fit.proved,
        }
        return pd.DataFrame(columns)

    @cached_property
    def samples(self) -> pd.DataFrame:
        """One row for each sample: its patient, group and fold (from 1), and each panel's held-out call."""
        cohort = self.fitter.cohort
        columns = {"sample": cohort.samples, "patient": cohort.patients, "group": cohort.groups}
        calls = {str(kind): np.where(self.held_out_calls(kind), "tumour", "normal") for kind in self.fits}
        table = pd.DataFrame(columns).assign(fold=self.fold + 1, **calls)
        return self._marked(table[self.fold >= 0].reset_index(drop=True))

    def _marked(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(**{SHUFFLED: True}) if self.shuffled else table


def find_panels(
    cohort: Cohort,
    settings: Settings = DEFAULTS,
    *,
    max_genes: int = 6,
    own_cutoffs: bool | None = None,
    folds: int = 10,
    seed: int = 0,
    shuffle_labels: bool = False,
    progress: Progress = silent,
    threads: int | None = None,
) -> Panels:
    """Find a few genes that tell tumour from normal, and test them on patients that had no say in it.

    A panel calls a sample a tumour when at least k of its genes are beyond their cut-offs. To test it, each
    fold holds out whole patients and repeats everything without them: the gene filters, the genes, their
    cut-offs and k. No held-out call has any bearing on which panel is recommended.

    Parameters
    ----------
    settings
        What counts as altered, and which genes and samples to use. The network's settings play no part, nor
        does ``tumours_only``.
    max_genes
        The most genes in the recommended panel.
    own_cutoffs
        Give each gene of the recommended panel a cut-off of its own, in place of the settings' fold change.
        By default it does, except under the ``thesis`` preset. A 0/1 matrix has no cut-offs.
    folds, seed
        The number of folds, fewer if a group has fewer patients, and the seed that deals patients to them.
    shuffle_labels
        Shuffle tumour and normal among the samples first. This control should score at chance, where
        sensitivity and specificity add up to 1.

    Returns
    -------
    Panels
        Its tables are `validation`, `genes` and `samples`.

    Examples
    --------
    >>> cohort = Cohort.from_array([[1, 1, 1, 9, 9, 9]], genes=["A"], groups=["normal"] * 3 + ["tumour"] * 3)
    >>> find_panels(cohort).genes.loc[0, ["gene", "direction", "cutoff_above"]].tolist()  # doctest: +ELLIPSIS
    ['A', 'up', np.float64(3.06...)]
    """
    if not (isinstance(cohort, Cohort) and isinstance(settings, Settings)):
        raise InputError("Panels are found from a Cohort, and perhaps Settings; they do not use the network.")
    if max_genes not in range(1, MAX_PANEL + 1):
        raise InputError(f"A panel can have 1 to {MAX_PANEL} genes, not {max_genes!r}.")
    if folds not in range(MIN_PATIENTS, MAX_FOLDS + 1):
        raise InputError(f"The number of folds must be from {MIN_PATIENTS} to {MAX_FOLDS}, not {folds!r}.")
    check_seed(seed)
    settings = settings.for_data(binary=cohort.binary)
    own_cutoffs = (settings.preset != "thesis" if own_cutoffs is None else own_cutoffs) and not cohort.binary
    cohort = replace(cohort, mutations=None) if cohort.mutations else cohort  # unsequenced tumours count too
    cohort = cohort.excluding(settings.excluded)
    used = usable_samples(cohort, settings)
    if shuffle_labels:
        names = sorted(cohort.samples[column] for column in used)
        groups = sorted(cohort.groups[column] for column in used)
        order = np.random.default_rng([seed, 1]).permutation(len(used))
        cohort = cohort.with_groups({name: groups[place] for name, place in zip(names, order, strict=True)})
    usable = np.isin(np.arange(len(cohort.samples)), used)
    split = Split(cohort.in_group("tumour") & usable, cohort.in_group("normal") & usable)
    tumours, normals = (len(set(np.array(cohort.patients)[group])) for group in split)
    if min(tumours, normals) < MIN_PATIENTS:
        raise InputError(
            f"A cross-validated panel needs tumours and normals from {MIN_PATIENTS} patients each, and these "
            f"come from {tumours} and {normals}; set the groups, or add samples."
        )

    fitter = Fitter(cohort, settings, int(max_genes), own_cutoffs, seed)
    fold = assign_folds(cohort, split, int(folds), seed)
    splits = [split, *(hold_out(split, fold == number) for number in range(fold.max() + 1))]
    fits, *fold_fits = spread(fitter.fit, splits, step="panels", progress=progress, threads=threads)
    return Panels(fitter, split, fold, fits, tuple(fold_fits), shuffle_labels)


def _interval(share: float, n: int) -> tuple[float, float]:
    """Return the 95% Clopper-Pearson interval of a share of `n`."""
    from scipy.special import betaincinv

    right, wrong = share * n, (1 - share) * n
    low = betaincinv(right, wrong + 1, 0.025) if right else 0
    return float(low), float(betaincinv(right + 1, wrong, 0.975) if wrong else 1)
