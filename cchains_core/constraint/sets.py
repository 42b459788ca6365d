"""Sets of variables as the bits of an integer, and graphs as one such set for each variable."""

from collections.abc import Iterable, Iterator, Sequence

Pair = tuple[int, int]


def members(variables: int) -> Iterator[int]:
    """Yield the variables of a set in rising order.

    >>> list(members(set_of([3, 0])))
    [0, 3]
    """
    while variables:
        lowest = variables & -variables
        yield lowest.bit_length() - 1
        variables ^= lowest


def set_of(variables: Iterable[int]) -> int:
    """Return the set of these distinct variables."""
    return sum(1 << variable for variable in variables)


def union(links: Sequence[int], variables: int) -> int:
    """Return everything that is one link from any of `variables`."""
    found = 0
    while variables:
        lowest = variables & -variables
        found |= links[lowest.bit_length() - 1]
        variables ^= lowest
    return found


def reach(links: Sequence[int], start: int, within: int = -1) -> int:
    """Return the set `start` and all that its links lead to without leaving `within`."""
    found = fresh = start
    while fresh:
        fresh = union(links, fresh) & within & ~found
        found |= fresh
    return found


def pair(x: int, y: int) -> Pair:
    """Return the two variables in rising order."""
    return (x, y) if x < y else (y, x)
