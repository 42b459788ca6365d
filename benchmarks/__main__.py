"""Run the ``bench_*`` modules, and print their figures as Markdown tables."""

from importlib import import_module
from pathlib import Path
from unittest import SkipTest

import click

TOPICS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
def main(topics: tuple[str, ...]) -> None:
    """Time the given topics, or all of them. Let nothing else run meanwhile."""
    for topic in topics or TOPICS:
        print(f"\n## {topic}\n\n| what | through | measured | target |\n|---|---|--:|--:|", flush=True)
        try:
            for figure in import_module(f"benchmarks.bench_{topic}").measure():
                target = "" if figure.target is None else f"{figure.target:g} {figure.unit}"
                value = f"{figure.value:,.0f}" if figure.value >= 1000 else f"{figure.value:.3g}"
                cells = [figure.what, figure.interface, f"{value} {figure.unit}", target]
                print(f"| {' | '.join(cells)}{' **missed**' if figure.missed else ''} |", flush=True)
        except SkipTest as reason:
            print(f"\nSkipped: {reason}.")


if __name__ == "__main__":
    main()
