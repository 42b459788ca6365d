"""Lessons on the stages that simplify the graph."""

from functools import partial
from typing import Any

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.teaching import draw_run
from cchains_core.formats.examples import load_example
from cchains_core.method.explanation import explain
from cchains_core.method.network import Network
from cchains_core.settings import Settings
from cchains_core.simulation import cases
from pages.parts.learn.lesson import Lesson, table_of


def thesis_table(number: str, **options: Any) -> Network:
    """Run the method on one of the thesis's tables."""
    cohort = load_example(f"table-{number}")
    return cases.run_matrix(cohort.values, cohort.genes, Settings(**options))


def spurious() -> Lesson:
    network = cases.common_cause(0)
    pair, test = table_of(network), explain(network, "A", "B").parents[0]
    return Lesson(
        idea="If K brings on both A and B, those two turn up together, and an arc is built between them "
        "though neither causes the other. Such an arc is **spurious**.\n\n"
        "The first pruning stage, Reichenbach's test, exposes it. Split the samples into those with the "
        "common parent K and those without. A real link survives in at least one half. The arc is removed "
        "if it holds in neither. Where every sample has B, no errors are expected and none can be seen. "
        "H is then 0/0, which **counts as 0**: B is there with or without A.",
        formula=r"H_{A \to B \mid K} \le 0.5 \quad\text{and}\quad H_{A \to B \mid \text{not } K} \le 0.5",
        question=f"Over all samples, A → B has H = {pair.value:.2f} and is built. Look at the samples "
        "without K. Does the arc survive?",
        choices=["Yes, it stays", "No, it is removed"],
        right=1,
        answer=f"In the {test.without_parent.n} samples without K, A and B never meet: H is "
        f"{test.without_parent.value:.2f}. In the {test.with_parent.n} with K, B is always there, so A tells "
        f"us nothing, and H counts as {test.with_parent.value:g}. K accounts for the whole link.",
        stage="spurious",
        case=cases.common_cause,
        knob="Samples with A and B but no K",
        values=range(4),
        start=0,
        hint="Let A and B meet without K. Once is not enough. From two samples on, K no longer accounts for "
        "the link and it stays; the next stage then reads the three as a chain.",
    )


def redundant() -> Lesson:
    case = partial(thesis_table, skip=["spurious"])
    nested, crossed = (explain(case(number), "i", "k").witnesses[0] for number in ("2.3", "2.4"))
    return Lesson(
        idea="In a chain i → j → k, the first gene also implies the last, so the shortcut i → k is built "
        "too. It is true but **redundant**: the chain already says it.\n\n"
        "The second pruning stage, Mokken's test, asks whether j really lies between the other two. Count "
        "the samples with *both* genes of each pair, and those with *neither*. The shortcut is removed if "
        "its counts lie in the middle:",
        formula=r"\begin{gathered} \text{both}_{ij} \le \text{both}_{ik} \le \text{both}_{jk} \\ "
        r"\text{neither}_{ij} \ge \text{neither}_{ik} \ge \text{neither}_{jk} \end{gathered}",
        question="This is the thesis's table 2.3. No pair has an error, so all three arcs are built with H "
        "= 1. Which are left at the end?",
        choices=["All three", "i → k alone", "i → j and j → k"],
        right=2,
        answer="The samples with both rise ({} ≤ {} ≤ {}) and those with neither fall ({} ≥ {} ≥ {}). So j "
        "lies between, and the shortcut goes.".format(*nested.both, *nested.neither),
        stage="redundant",
        case=case,
        knob="The thesis's table",
        values=["2.3", "2.4"],
        start="2.3",
        hint=f"Switch to table 2.4. Now i and k share {crossed.both[1]} samples, more than the "
        f"{crossed.both[2]} of j and k. The route through j cannot explain that, so the shortcut stays. "
        "(The spurious stage is off in this lesson; it would take j → k first.)",
        pair=("i", "k"),
    )


def not_transitive() -> Lesson:
    network = thesis_table("2.2")
    first, second, ends = (table_of(network, *pair) for pair in ("ij", "jk", "ik"))
    return Lesson(
        idea="If i *always* brings j, and j *always* brings k, then i always brings k. But an arc only says "
        "*nearly* always, and errors add up along a path. Transitivity is certain only when there are none:",
        formula=r"H_{i \to j} = H_{j \to k} = 1 \;\Longrightarrow\; H_{i \to k} = 1",
        question=f"This is the thesis's table 2.2. Both i → j (H = {first.value:.2f}) and j → k "
        f"(H = {second.value:.2f}) hold. What is H from i to k?",
        choices=["About 0.5", "About 0.25", "About 0"],
        right=2,
        answer=f"It is {ends.value:.2f}. Only {ends.ab} of the {ends.a} samples with i have k, no more than "
        "chance would give. The method keeps both arcs, so **a path in the graph does not promise that its "
        "first gene leads to its last.**",
        case=lambda threshold: thesis_table("2.2", threshold=threshold),
        knob="Threshold",
        values=[0, 0.25, 0.5, 0.52, 0.56, 0.75],
        start=0.5,
        hint="Lower the threshold: even at 0 there is no arc from i to k. Raise it a little, and the path "
        "breaks. Both its arcs only just held.",
        pair=("i", "k"),
    )


def order() -> Lesson:
    network = cases.staircase()
    names = network.vertex_set.names

    def visits(way: str) -> list[cases.Visit]:
        return cases.remove_in_order(network, longest_first=way == "Longest first")

    def story(way: str) -> str:
        return "\n".join(
            f"1. **{names[i]} → {names[k]}** "
            + ("stays: no two-arc path is left." if j is None else f"goes, by the path through {names[j]}.")
            for i, k, j in visits(way)
        )

    def drawing(way: str) -> Drawing:
        if way == "Before any removal":
            return draw_run(network, {})
        return draw_run(network, {(i, k): "redundant" for i, k, j in visits(way) if j is not None})

    return Lesson(
        idea="Each test needs a triangle, and each removal breaks some triangles. So the order matters.\n\n"
        "A long shortcut needs shorter ones as the legs of its triangles, so the method takes redundant "
        "arcs **longest first**. It takes spurious arcs **rarest genes first**, so that a false parent is "
        "gone before it can be blamed for a true arc. An arc's length is a difference of frequencies:",
        formula=r"\text{length}(i \to k) = p_k - p_i",
        question=f"This perfect chain is built with all {network.graphs['build'].n_arcs} arcs. Suppose that "
        "we removed the *shortest* shortcuts first. What would be left?",
        choices=["The chain alone", "The chain and A → D", "Less than the chain"],
        right=1,
        answer="A → C and B → D go first. They were legs of the only two triangles that could expose A → D, "
        "so that shortcut is stranded, and passes for a direct cause.",
        case=lambda way: network,
        knob="Order of removal",
        values=["Shortest first", "Longest first"],
        given="Before any removal",
        start="Shortest first",
        hint="Switch to the method's order. A → D goes while its triangles still stand, and the chain alone "
        "is left.",
        drawing=drawing,
        remark=story,
    )


def robustness() -> Lesson:
    network = cases.tied(2)
    pair, of_a, of_b = table_of(network), table_of(network, "P", "A"), table_of(network, "Q", "B")
    retest = explain(network, "A", "B").retests[-1]
    assert retest.counts and retest.two_sided
    return Lesson(
        idea="When two genes are equally frequent, H is the same both ways, and the link is built as an "
        "**undirected edge**.\n\n"
        "The last stage, robustness, imagines measuring both genes again and keeping only the samples that "
        "agree. A gene's closest parent stands in for the second measurement. The counts shrink unequally, "
        "and the gene that is now rarer is the cause.",
        formula=r"\text{retest count of } A = n_A \cdot \frac{n_{P \text{ and } A}}{n_P}",
        question=f"A and B are each altered in {pair.a} samples. A is in {of_a.ab} of its parent P's "
        f"{of_a.a} samples, and B is in {of_b.ab} of its parent Q's {of_b.a}. How does their edge end up?",
        choices=["A → B", "B → A", "Still undirected"],
        right=0,
        answer="A's count shrinks to {:.1f} and B's to {:.1f}. With those, H is {:.2f} from A to B and "
        "{:.2f} back. Had neither held, the edge would have gone.".format(*retest.counts, *retest.two_sided),
        stage="robustness",
        case=cases.tied,
        knob="Samples with P but not A",
        values=range(3),
        start=2,
        hint="At 1 the retests tie and the edge stays undirected. At 0 it turns round. Two samples that have "
        "neither A nor B decide the direction, so trust such arcs least.",
    )
