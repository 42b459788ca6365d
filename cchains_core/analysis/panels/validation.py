"""Diagnostic panels: a few genes whose alteration tells tumour from normal, judged on held-out patients."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False, repr=False)
class Panels:
    """Three panels fitted to all the samples, and how the procedure behind each did on held-out patients.

    ``recommended`` is short, with its size and k tuned for new samples. ``any`` and ``at least k`` are the
    smallest sets found that separate these very samples, which fits their noise too.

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

    def __repr__(self) -> str:
        return f"<Panels: {self.summary('recommended')}>"

    def held_out_calls(self, kind: PanelKind) -> Flags:
        """Return which samples were called tumours by a panel that had never seen their patient."""
        calls = np.array([fits[kind].calls for fits in self.fold_fits])
        return calls[self.fold, np.arange(len(self.fold))]

    def labels(self, kind: PanelKind) -> list[str]:
        """Return the symbol, or else the id, of each gene of a panel."""
        cohort, rows = self.fitter.cohort, self.fits[kind].vote.rows
        genes = self.fitter.genes[list(rows)]
        return [
            (cohort.symbols[gene] or cohort.genes[gene]) + self.fitter.way(row)
            for row, gene in zip(rows, genes, strict=True)
        ]

    def rule(self, kind: PanelKind) -> str:
        """Return when a panel calls a tumour, in words."""
        rows, k = self.fits[kind].vote
        if len(rows) < 2:
            return "1 gene" if rows else "no panel found"
        return f"{'any' if k == 1 else f'at least {k}'} of {len(rows)} genes"

    def summary(self, kind: PanelKind) -> str:
        """Return a panel's rule and cross-validated figures, and whether it is proved smallest."""
        row = self.validation.set_index("panel").to_dict("index")[kind]
        figures = " and ".join(
            f"{name} {row[name]:.2f} (95% interval {row[f'{name}_low']:.2f} to {row[f'{name}_high']:.2f})"
            for name in ("sensitivity", "specificity")
        )
        proof = f"; {'proved' if row['proved_smallest'] else 'not proved'} smallest" if row["genes"] else ""
        return f"cross-validated {figures}; {row['rule']}{proof}"

    @cached_property
    def validation(self) -> pd.DataFrame:
        """One row for each panel, the recommended first.

        ``sensitivity`` and ``specificity`` are cross-validated, with 95% Clopper-Pearson intervals that count
        each patient once. ``own_*`` are on the samples that chose the panel, and flatter it.
        """
        patients, rows = np.array(self.fitter.cohort.patients), []
        for kind, fit in self.fits.items():
            row: dict[str, object] = {"panel": kind}
            own, sizes = {}, [len(fits[kind].vote.rows) for fits in self.fold_fits]
            for name, group in zip(("sensitivity", "specificity"), self.split, strict=True):
                share = float((self.held_out_calls(kind) == self.split.tumour)[group].mean())
                low, high = _interval(share, len(set(patients[group])))
                row |= {name: share, f"{name}_low": low, f"{name}_high": high}
                own[f"own_{name}"] = float((fit.calls == self.split.tumour)[group].mean())
            row |= {"genes": len(fit.vote.rows), "k": fit.vote.k, "rule": self.rule(kind)}
            row |= {"proved_smallest": fit.proved, **own}
            row |= {"tumours": int(self.split.tumour.sum()), "normals": int(self.split.normal.sum())}
            row |= {"folds": len(sizes), "fold_genes_min": min(sizes), "fold_genes_max": max(sizes)}
            rows.append(row)
        return pd.DataFrame(rows)

    @cached_property
    def genes(self) -> pd.DataFrame:
        """One row for each gene of each panel.

        ``tumours`` and ``normals`` count the samples in which it is altered, against the linear ``reference``
        (offset included), and ``folds_chosen`` the folds whose own panel has it too.
        """
        cohort, settings = self.fitter.cohort, self.fitter.settings
        normals, rows = np.flatnonzero(self.split.normal), []
        for kind, fit in self.fits.items():
            chosen = Counter(row for fits in self.fold_fits for row in fits[kind].vote.rows)
            genes = self.fitter.genes[list(fit.vote.rows)]
            references = np.exp2(log_reference(cohort.values[genes], normals, settings.offset)).ravel()
            for row, gene, altered, reference in zip(
                fit.vote.rows, genes, fit.matrix, references, strict=True
            ):
                names = cohort.genes[gene] + self.fitter.way(row), cohort.symbols[gene]
                counts = (int(altered[group].sum()) for group in self.split)
                level = np.nan if cohort.binary else reference
                rows.append((kind, *names, fit.vote.k, *counts, level, chosen[row], fit.proved))
        columns = "panel gene symbol k tumours normals reference folds_chosen proved_smallest"
        return pd.DataFrame(rows, columns=columns.split())

    @cached_property
    def samples(self) -> pd.DataFrame:
        """One row for each sample: its patient, group and fold (from 1), and each panel's held-out call."""
        cohort, group = self.fitter.cohort, np.array(["normal", "tumour"])
        columns = {"sample": cohort.samples, "patient": cohort.patients, "group": cohort.groups}
        calls = {str(kind): group[self.held_out_calls(kind) * 1] for kind in self.fits}
        table = pd.DataFrame(columns).assign(fold=self.fold + 1, **calls)
        return table[self.fold >= 0].reset_index(drop=True)


def find_panels(
    cohort: Cohort,
    settings: Settings = DEFAULTS,
    *,
    max_genes: int = 6,
    folds: int = 10,
    seed: int = 0,
    shuffle_labels: bool = False,
    progress: Progress = silent,
    threads: int | None = None,
) -> Panels:
    """Find diagnostic panels, and cross-validate the procedure that finds them.

    Each fold holds out whole patients and repeats everything without them: the reference, the gene filters,
    the genes, the size and k. No held-out call has any bearing on which panel is recommended.

    Parameters
    ----------
    settings
        What counts as altered, and which genes and samples to use. The network's settings play no part, nor
        does ``tumours_only``.
    max_genes
        The most genes in the recommended panel.
    folds, seed
        The number of folds, fewer if a group has fewer patients, and the seed that deals patients to them.
    shuffle_labels
        Shuffle tumour and normal among the samples first. This control should score at chance, where
        sensitivity and specificity add up to 1.
    """
    if not 1 <= max_genes <= MAX_PANEL:
        raise InputError(f"A panel can have 1 to {MAX_PANEL} genes, not {max_genes:,}.")
    if not MIN_PATIENTS <= folds <= MAX_FOLDS:
        raise InputError(f"The number of folds must be from {MIN_PATIENTS} to {MAX_FOLDS}, not {folds:,}.")
    check_seed(seed)
    if cohort.binary and settings.direction != "either":
        raise InputError("A 0/1 matrix does not say up from down; leave the direction at 'either'.")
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

    genes = np.argsort(cohort.genes).repeat(2 if settings.direction == "separate" else 1)
    fitter, fold = Fitter(cohort, settings, genes, max_genes, seed), assign_folds(cohort, split, folds, seed)
    splits = [split, *(hold_out(split, fold == number) for number in range(fold.max() + 1))]
    fits, *fold_fits = spread(fitter.fit, splits, step="panels", progress=progress, threads=threads)
    return Panels(fitter, split, fold, fits, tuple(fold_fits))


def _interval(share: float, n: int) -> tuple[float, float]:
    """Return the 95% Clopper-Pearson interval of a share of `n`."""
    from scipy.special import betaincinv

    right, wrong = share * n, (1 - share) * n
    low = betaincinv(right, wrong + 1, 0.025) if right else 0
    return float(low), float(betaincinv(right + 1, wrong, 0.975) if wrong else 1)
