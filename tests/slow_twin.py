"""The method, written straight from its definition on sets and fractions, with no code of the product."""

from fractions import Fraction
from functools import cache
from math import comb, sqrt

from scipy.stats import beta


class Twin:
    """Runs on `rows`, a dict of name to 0/1 list. Vertices are numbers; `names` gives them back."""

    def __init__(self, rows, metric, threshold):
        self.metric, self.threshold = metric, Fraction(str(threshold))
        self.n = len(next(iter(rows.values())))
        merged = {}
        for name, row in rows.items():
            if any(row):
                merged.setdefault(frozenset(s for s, cell in enumerate(row) if cell), []).append(name)
        self.sets = sorted(merged, key=lambda samples: (len(samples), min(merged[samples])))
        self.names = [min(merged[samples]) for samples in self.sets]
        self.vertices = range(len(self.sets))
        self.guarded = 0
        self.c, self.exceeds = cache(self.c), cache(self.exceeds)

    def c(self, *vertices):
        return len(frozenset.intersection(*(self.sets[v] for v in vertices)))

    def z(self, i, j):
        return self.n - len(self.sets[i] | self.sets[j])

    def value(self, n, a, b, ab):
        """The metric; for r, its square with its sign, which keeps it a fraction and keeps its order."""
        cov = Fraction(n * ab - a * b)
        below = {"H": a * (n - b), "r": a * (n - a) * b * (n - b), "pc1": a * n, "pc2": a * (n - a)}[
            self.metric
        ]
        return 0 if below == 0 else cov * (abs(cov) if self.metric == "r" else 1) / below

    def above(self, value):
        return value > (self.threshold**2 if self.metric == "r" else self.threshold)

    def exceeds(self, *counts):
        return self.above(self.value(*counts))

    def holds(self, i, j, samples):
        cause, effect = self.sets[i] & samples, self.sets[j] & samples
        return self.exceeds(len(samples), len(cause), len(effect), len(cause & effect))

    def screens(self, k, i, j):
        others = frozenset(range(self.n)) - self.sets[k]
        return not self.holds(i, j, self.sets[k]) and not self.holds(i, j, others)

    def mokken(self, i, j, k):
        return self.c(i, j) <= self.c(i, k) <= self.c(j, k) and self.z(i, j) >= self.z(i, k) >= self.z(j, k)

    def build(self, _=None):
        everyone = frozenset(range(self.n))
        pairs = [(i, j) for i in self.vertices for j in self.vertices if i != j and self.c(i) <= self.c(j)]
        return {(i, j) for i, j in pairs if self.holds(i, j, everyone)}

    def spurious(self, given):
        arcs = set(given)
        links = [(i, j) for i, j in arcs if i < j or (j, i) not in arcs]
        for i, j in sorted(links, key=lambda e: (self.c(e[0]) + self.c(e[1]), -self.c(*e), e)):
            parents = [k for k in self.vertices if (k, i) in arcs and (k, j) in arcs]
            if any(self.screens(k, i, j) or ((j, i) in arcs and self.screens(k, j, i)) for k in parents):
                arcs -= {(i, j), (j, i)}
        return arcs

    def witnesses(self, arcs, i, k):
        return [j for j in self.vertices if (i, j) in arcs and (j, k) in arcs and self.mokken(i, j, k)]

    def orient(self, arcs, u, v):
        if (v, u) not in arcs:
            return
        reached, front = {v}, {v}
        while front:
            front = {y for x, y in arcs if x in front and (y, x) not in arcs} - reached
            reached |= front
        if u in reached:
            self.guarded += 1
        else:
            arcs.remove((v, u))

    def redundant(self, given):
        arcs = {
            (i, k)
            for i, k in given
            if not any(self.c(i) < self.c(j) < self.c(k) for j in self.witnesses(given, i, k))
        }
        for i, k in sorted(arcs, key=lambda e: (self.c(e[0]) - self.c(e[1]), -self.c(*e), e)):
            if (i, k) in arcs and (found := self.witnesses(arcs, i, k)):
                arcs -= {(i, k), (k, i)}
                self.orient(arcs, i, found[0])
                self.orient(arcs, found[0], k)
        return arcs

    def robustness(self, given):
        arcs, n, c = set(given), self.n, self.c
        to_parents = {(i, j) for i, j in given if (j, i) not in given}
        to_children = {(j, i) for i, j in to_parents}
        for i, j in sorted(((i, j) for i, j in given - to_parents if i < j), key=lambda e: (-c(*e), e)):
            for relation in (to_parents, to_children):
                best = [
                    max(((c(u, v), c(u)) for u, v in relation if v == end), default=None) for end in (i, j)
                ]
                if None in best:
                    continue
                ii, jj = c(i) * Fraction(*best[0]), c(j) * Fraction(*best[1])
                there = self.value(n, ii, c(j), ii * c(i, j) / c(i))
                back = self.value(n, jj, c(i), jj * c(i, j) / c(j))
                if there == back or not self.above(max(there, back)):
                    ab = ii * jj * c(i, j) / (c(i) * c(j))
                    there, back = self.value(n, ii, jj, ab), self.value(n, jj, ii, ab)
                    if not self.above(there) and not self.above(back):
                        arcs -= {(i, j), (j, i)}
                        break
                if there != back:
                    self.orient(arcs, *((i, j) if there > back else (j, i)))
                    break
        return arcs

    def run(self, skip=()):
        """Return the arcs after each stage."""
        graphs, arcs = {}, None
        for stage in ("build", "spurious", "redundant", "robustness"):
            arcs = graphs[stage] = arcs if stage in skip else getattr(self, stage)(arcs)
        return graphs


@cache
def fisher(n, a, b, ab):
    return Fraction(sum(comb(a, k) * comb(n - a, b - k) for k in range(ab, min(a, b) + 1)), comb(n, b))


@cache
def worst_error_rate(confidence, errors, trials):
    return beta.ppf(confidence, errors + 1, trials - errors) + 1e-12


class SureTwin(Twin):
    """The replicable preset's rules. A row called Cancer, if there is one, marks the tumours."""

    def __init__(self, rows, metric, threshold, confidence):
        super().__init__(rows, metric, threshold)
        self.confidence = confidence
        self.tumours = frozenset(s for s, cell in enumerate(rows.get("Cancer", ())) if cell)

    def sure(self, i, j, samples):
        cause, effect = self.sets[i] & samples, self.sets[j] & samples
        a, errors = len(cause), len(cause - effect)
        if not self.holds(i, j, samples) or a > len(effect):
            return False
        worst = worst_error_rate(self.confidence, errors, a)
        return self.above(self.value(len(samples), a, len(effect), a * (1 - worst)))

    def passes(self, i, j):
        if self.tumours in (self.sets[i], self.sets[j]):
            doubt = 1 - Fraction(str(self.confidence))
            return fisher(self.n, self.c(i), self.c(j), self.c(i, j)) < doubt / len(self.sets)
        return all(
            self.sure(i, j, samples) for samples in (frozenset(range(self.n)), self.tumours) if samples
        )

    def build(self, _=None):
        return {arc for arc in super().build() if self.passes(*arc)}

    def mokken(self, i, j, k):
        c, z = self.c, self.z
        slack = 2 * sqrt(1 + sum(len(self.sets[u] - self.sets[v]) for u, v in ((i, j), (j, k), (i, k))))
        return max(c(i, j) - c(i, k), c(i, k) - c(j, k), z(i, k) - z(i, j), z(j, k) - z(i, k)) <= slack


def modules(rows, likeness):
    """Return the members of each module of `rows`, a dict of name to 0/1 list over the tumours."""
    sets = {name: {s for s, cell in enumerate(row) if cell} for name, row in rows.items()}
    n = len(next(iter(rows.values())))

    def alike(x, y):
        a, b, ab = len(sets[x]), len(sets[y]), len(sets[x] & sets[y])
        cov = n * ab - a * b
        close = cov > 0 and cov**2 > Fraction(str(likeness)) ** 2 * a * (n - a) * b * (n - b)
        return x != y and close and fisher(n, a, b, ab) < Fraction(1, 10 * len(rows))

    others, free, found = {x: {y for y in rows if alike(x, y)} for x in rows}, set(rows), []
    while free:
        hub = min(free, key=lambda x: (-len(others[x] & free), x))
        members = others[hub] & free | {hub}
        if len(members) < 5:
            break
        found.append(members)
        free -= members
    return found
