"""Growing many chains by one vertex, with a ceiling on the score that each can still reach.

A chain's score is its carriers, then its weakest link. Neither rises as the chain grows.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import numpy as np

from cchains_core.bits import ONE, Words, highest, ones, together
from cchains_core.method.adjacency import transpose, within
from cchains_core.method.hypergeometric import Floats
from cchains_core.method.metrics import Test, holds, ratio
from cchains_core.method.network import Network
from cchains_core.method.order import most_errors
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import inner, kernel

ChainKind = Literal["all", "transitive", "error-free"]
CHAIN_KINDS: tuple[ChainKind, ...] = get_args(ChainKind)
TRANSITIVE = CHAIN_KINDS.index("transitive")

Score = tuple[float, float]

# The columns of a table of steps: the ceiling on the score, the weakest link so far, and which chain took
# which vertex.
CARRIERS, CEILING, WEAKEST, CHAIN, VERTEX = range(5)


class Space(NamedTuple):
    """The graph as the search walks it.

    With a first gene, chains grow `forward` from it to the `end`: rare genes lose the most carriers, so
    meeting them first prunes the most. Without one they grow backward from the `end`. The neighbours of `v`
    in that direction are the bits ``low[v]`` to ``high[v]`` of its row in `words`. For the rest of a chain
    from `v` on, ``carriers[v]``, ``weakest[v]`` and ``room[v]`` are ceilings on its carriers, its weakest
    link and its length. A link on which `m` samples disagree may have ``most_errors[m]`` errors.
    """

    rows: Words
    counts: Numbers
    words: Words
    start: Numbers
    low: Numbers
    high: Numbers
    carriers: Numbers
    weakest: Floats
    room: Numbers
    most_errors: Numbers
    test: Test
    n: int
    kind: int
    forward: bool
    origin: int
    end: int
    min_vertices: int
    min_carriers: int


def survey(
    network: Network,
    first: int | None,
    end: int,
    kind: ChainKind,
    sure_order: bool,
    min_vertices: int,
    min_carriers: int,
    tick: Callable[[], None],
) -> Space:
    """Return the space of chains from `first`, or from anywhere, to `end`. `tick` is called as it goes."""
    graph, vertices = network.graph, network.vertex_set
    counts, first_with, numbers = vertices.counts, vertices.first_with, np.arange(len(vertices))
    origin = end if first is None else first
    shared = vertices.joint(numbers, origin, end)
    usable = (shared >= min_carriers) & (counts <= counts[end]) & (numbers != vertices.cancer)
    if first is None:
        words, start = graph.words, graph.start
        low, high = np.full(len(counts), usable.argmax()), first_with[counts + 1]
        finish = usable
    else:
        words, start = transpose(vertices, graph.words, graph.start, None)
        low, high = first_with[counts], np.full(len(counts), first_with[counts[end] + 1])
        finish = numbers == end
        usable &= (counts >= counts[first]) & ~finish
    allowed = most_errors(vertices.n_samples) if sure_order else np.arange(vertices.n_samples + 1)
    space = Space(
        rows=vertices.rows,
        counts=counts,
        words=words,
        start=start,
        low=low,
        high=high,
        carriers=shared * finish,
        weakest=np.where(finish, np.inf, 0.0),
        room=finish.astype(np.int64),
        most_errors=np.minimum(allowed, 0) if kind == "error-free" else allowed,
        test=network.rule.test,
        n=vertices.n_samples,
        kind=CHAIN_KINDS.index(kind),
        forward=first is not None,
        origin=origin,
        end=end,
        min_vertices=min_vertices,
        min_carriers=min_carriers,
    )
    inside = np.flatnonzero(usable)
    groups = np.split(inside, np.flatnonzero(np.diff(counts[inside])) + 1)
    for group in reversed(groups) if space.forward else groups:
        _raise_ceilings(space, group)
        tick()
    return space


def best_steps(
    space: Space, paths: Numbers, scores: Floats, width: int, floor: Score, closing: bool = False
) -> tuple[Floats, int]:
    """Return the `width` best steps with a ceiling above `floor`, best first, and the work done.

    `paths` has a chain in each row, and `scores` the steps that made them, best first. A step goes to the
    `Space.end` if `closing`, and otherwise never does.
    """
    steps = np.empty((2 * width + len(space.counts), 5))
    mask = np.empty(-(-space.n // 64), np.int64)
    done = size = work = 0
    while done < len(paths):
        done, size, spent = _step(space, paths, scores, done, floor, closing, mask, steps, size)
        work += spent + 100 * size
        best = np.lexsort((-steps[:size, CEILING], -steps[:size, CARRIERS]))[:width]
        size = len(best)
        steps[:size] = steps[best]
        if size == width:
            floor = score(steps[size - 1])
    return steps[:size].copy(), work


def score(step: Floats) -> Score:
    """Return the ceiling on the score of a step's chain."""
    return float(step[CARRIERS]), float(step[CEILING])


@inner
def _link(space: Space, v: int, u: int) -> float:
    """Return a number that orders links as their metric does, or 0 if the link has too many errors."""
    a, b = min(space.counts[u], space.counts[v]), max(space.counts[u], space.counts[v])
    ab = together(space.rows, u, v, v)
    numerator, denominator = ratio(space.test[0], space.n, a, b, ab)
    return 0.0 if a - ab > space.most_errors[a + b - 2 * ab] else numerator / denominator


@kernel
def _raise_ceilings(space: Space, group: Numbers) -> None:
    """Settle the ceilings of the vertices of one count. Links among them can form cycles, so they repeat."""
    carriers, weakest, room = space.carriers, space.weakest, space.room
    again = True
    while again:
        changed = tied = False
        for v in group:
            for word in range((space.high[v] - 1) >> 6, (space.low[v] >> 6) - 1, -1):
                rest = space.words[space.start[v] + word] & within(word, space.low[v], space.high[v])
                while rest and (space.forward or room[v] < space.min_vertices):
                    u = 64 * word + highest(rest)
                    rest ^= ONE << (u & 63)
                    tied |= space.counts[u] == space.counts[v]
                    length = min(room[u] + 1, space.min_vertices)
                    better = carriers[u] > carriers[v] or weakest[u] > weakest[v] or length > room[v]
                    if not (room[u] and better):
                        continue
                    shared, link = together(space.rows, u, v, space.origin), _link(space, v, u)
                    if shared >= space.min_carriers and link > 0:
                        shared, link = min(shared, carriers[u]), min(link, weakest[u])
                        if space.forward:
                            changed |= shared > carriers[v] or link > weakest[v]
                            carriers[v], weakest[v] = max(carriers[v], shared), max(weakest[v], link)
                        changed |= length > room[v]
                        room[v] = max(room[v], length)
        again = changed and tied


@kernel
def _step(
    space: Space,
    paths: Numbers,
    scores: Floats,
    first: int,
    floor: Score,
    closing: bool,
    mask: Words,
    steps: Floats,
    size: int,
) -> tuple[int, int, int]:
    """Add to `steps` until it may overflow. Return the number of chains done, of steps and of work units."""
    rows, counts, depth, work = space.rows, space.counts, paths.shape[1], 0
    floor_carriers, floor_weakest = floor
    for chain in range(first, len(paths)):
        if size + len(counts) > len(steps):
            return chain, size, work
        top, ceiling = scores[chain, CARRIERS], scores[chain, CEILING]
        if top < floor_carriers or (top == floor_carriers and ceiling <= floor_weakest):
            break
        for word in range(len(mask)):
            mask[word] = rows[space.end, word]
            for place in range(depth):
                mask[word] &= rows[paths[chain, place], word]
        v = paths[chain, depth - 1]
        low, high = (space.end, space.end + 1) if closing else (space.low[v], space.high[v])
        work += depth * len(mask) + (high - low) // 64
        for word in range((high - 1) >> 6, (low >> 6) - 1, -1):
            rest = space.words[space.start[v] + word] & within(word, low, high)
            while rest:
                u = 64 * word + highest(rest)
                rest ^= ONE << (u & 63)
                work += 2
                if space.carriers[u] < floor_carriers or depth + space.room[u] < space.min_vertices:
                    continue
                shared = 0.0
                for part in range(len(mask)):
                    shared += ones(mask[part] & rows[u, part])
                work += 4 + len(mask)
                shared = min(shared, space.carriers[u], top)
                if shared < floor_carriers or (u == space.end) != closing:
                    continue
                weakest = min(scores[chain, WEAKEST], _link(space, v, u))
                reach = min(weakest, space.weakest[u], ceiling)
                good = weakest > 0 and (shared > floor_carriers or reach > floor_weakest)
                place = 0
                while good and place < depth:
                    w = paths[chain, place]
                    good = w != u
                    if space.kind == TRANSITIVE:
                        a, b = min(counts[u], counts[w]), max(counts[u], counts[w])
                        good &= holds(space.test, space.n, a, b, together(rows, u, w, w))
                    place += 1
                work += (4 + len(mask)) * (1 + place * (space.kind == TRANSITIVE)) + place
                if good:
                    steps[size, CARRIERS], steps[size, CEILING], steps[size, WEAKEST] = shared, reach, weakest
                    steps[size, CHAIN], steps[size, VERTEX] = chain, u
                    size += 1
    return len(paths), size, work
