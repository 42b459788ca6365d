"""Lessons on what the method cannot tell."""

from cchains_core.figures.teaching import draw_step
from cchains_core.method.explanation import explain
from cchains_core.method.network import Network
from cchains_core.sensitivity.null_models.chance import plain_chance
from cchains_core.simulation import cases
from pages.parts.learn.lesson import Lesson, table_of


def chance() -> Lesson:
    network = cases.unrelated(20)
    counts, (cause, _) = network.vertex_set.counts, network.graph.arcs()

    def remark(n_samples: int) -> str:
        drawn = cases.unrelated(n_samples)
        expected = plain_chance(drawn.vertex_set, drawn.rule)
        built = drawn.graphs["build"].n_arcs
        return f"Arcs built: **{built}**. Expected from chance alone: **{expected:.1f}**."

    return Lesson(
        idea="H measures how clean a pattern is, not how much evidence is behind it. A gene altered in one "
        "sample has no errors towards any gene altered in that sample, so each of those pairs has H = 1.\n\n"
        "If A is altered in *n* samples, an unrelated B of frequency *p* covers them all "
        "by luck with a probability of about:",
        formula=r"P(\text{no errors}) \approx p^{\,n}",
        question=f"These {len(counts)} genes were filled in at random, so none causes another. How many arcs "
        "are left after all the stages?",
        choices=["None", "One or two", "More than five"],
        right=2,
        answer=f"There are {len(cause)}, and {(counts[cause] == 1).sum()} of them start at a gene that is "
        "altered in one sample. None of the thesis's stages tests for luck, and no threshold removes an arc "
        "with H = 1. **Always look at the number of samples behind an arc.**",
        case=cases.unrelated,
        knob="Samples",
        values=[20, 40, 100, 200, 400],
        start=20,
        hint="Add samples, keeping each gene's frequency, and the arcs melt away. A whole genome always has "
        "very rare genes, so the Threshold page counts the chance arcs for your own data.",
        drawing=lambda n_samples: draw_step(cases.unrelated(n_samples), None),
        remark=remark,
    )


def sureness() -> Lesson:
    plain, tested = cases.noise_and_a_link(0), cases.noise_and_a_link(0.9)
    (lucky,), (true,) = (explain(tested, *pair).sureness for pair in ("AF", "PQ"))
    levels = {"No test": 0, "50%": 0.5, "80%": 0.8, "90%": 0.9, "95%": 0.95, "99%": 0.99}

    def case(level: str) -> Network:
        return cases.noise_and_a_link(levels[level])

    def remark(level: str) -> str:
        network = case(level)
        found = explain(network, "P", "Q").fate == "kept"
        chance, true_arc = network.graph.n_arcs - found, "found" if found else "lost"
        return f"Chance arcs: **{chance}**. The true arc P → Q is **{true_arc}**."

    return Lesson(
        idea="No errors in two samples could well be luck. No errors in twenty could hardly be. So ask how "
        "often the cause might come without its effect *in other patients*, at worst, given what was seen. "
        "An arc is **sure** if H is still above the threshold at that worst rate.\n\n"
        "The Replicable preset, which your own data starts with, builds only sure arcs. With no errors in "
        "*n* samples, and a confidence of 90%:",
        formula=r"\text{worst error rate} = 1 - 0.1^{\,1/n}",
        question=f"Genes A to J are random, and P truly brings on Q. The thesis's method draws "
        f"{plain.graph.n_arcs} arcs. If we ask to be 90% sure, which are left?",
        choices=["All with H = 1", "P → Q alone", "None"],
        right=1,
        answer=f"A → F and P → Q both have H = 1. But A is altered in {lucky.table.a} samples, so H could "
        f"be as low as {lucky.assured:.2f}. P is altered in {true.table.a}, and H is at least "
        f"{true.assured:.2f}. **Only an arc with enough samples behind it is likely to come back.**",
        case=case,
        knob="Confidence",
        values=list(levels),
        given="No test",
        start="90%",
        hint="Ask for less, and chance arcs return. Ask for 99%, and the true arc goes too: a small cohort "
        "cannot be very sure of anything. So the usual confidence rises with the number of tumours.",
        drawing=lambda level: draw_step(case(level), None),
        remark=remark,
    )


def hidden_cause() -> Lesson:
    pair = table_of(cases.common_cause(hidden=True))
    return Lesson(
        idea="The test for spurious arcs can only split the samples by a gene that is in the data. The "
        "common cause may be something else: a mutation, the patient's age, the batch that a sample was run "
        "in.\n\n"
        "These two stories can give the very same table for A and B:",
        formula=r"A \to B \qquad\qquad A \leftarrow K \to B",
        question="Here K causes A and B, and the method has rightly removed A → B. Now suppose that nobody "
        "had measured K. What would it draw?",
        choices=["No arc", "A → B", "An undirected edge"],
        right=1,
        answer=f"A → B holds with H = {pair.value:.2f}, and no parent is there to account for it. The false "
        "arc looks like any true one. An experiment could tell: switch A on, and see whether B follows. The "
        "Hidden causes page plans such experiments.",
        case=lambda k: cases.common_cause(hidden=k == "Not measured"),
        knob="The common cause K",
        values=["Measured", "Not measured"],
        given="Measured",
        start="Not measured",
        hint="Measure K again. The rows of A and B do not change, yet their arc goes.",
    )


def tumour_share() -> Lesson:
    many, few = (table_of(cases.case_control(n), "G", "Cancer") for n in (200, 20))
    return Lesson(
        idea="The rarer event is the cause, and Cancer is an event like any other. But how common cancer is "
        "in a cohort is decided by whoever collected the samples. If a cohort is nearly all tumours, nearly "
        "every gene is rarer than Cancer and can only point towards it.",
        formula=r"G \to \text{Cancer} \quad\text{needs}\quad n_G \le n_\text{tumours}",
        question=f"G is altered in {many.ab / many.b:.0%} of tumours and "
        f"{many.cells[1] / (many.n - many.b):.0%} of normals. With {many.b} tumours and {many.n - many.b} "
        f"normals, G → Cancer. Another study has {few.b} of each. What does it find?",
        choices=["G → Cancer", "No arc", "Cancer → G"],
        right=2,
        answer=f"There G is altered in {few.a} samples and Cancer in {few.b}, so Cancer is the rarer and "
        "becomes the cause. The biology is the same; only the recruiting differs. **An arc into Cancer does "
        "not show that the gene changed first.**",
        case=cases.case_control,
        knob="Tumours in the cohort",
        values=[10, 20, 30, 40, 50, 100, 200],
        given=200,
        start=20,
        hint="Add tumours, and find the point at which the arc turns round.",
        pair=("Cancer", "G"),
    )


def mechanism() -> Lesson:
    back = table_of(cases.prerequisite(0), "B", "A")
    return Lesson(
        idea="An arc says that where one alteration is found, so is the other. That is what a sufficient "
        "cause would leave behind, but other mechanisms leave it too.\n\n"
        "Take a first step that is *necessary* for a second, without being enough for it. Then the second "
        "step is the rarer, and is never seen without the first.",
        formula=r"A \text{ is necessary for } B \iff B \text{ implies } A",
        question=f"We made this data, so we know the truth: A causes B. It does so in {back.ab} of its "
        f"{back.b} samples, and B arises in no other way. What does the method draw?",
        choices=["A → B", "B → A", "No arc"],
        right=1,
        answer=f"B → A, with a perfect H of {back.value:g}: the implication is right, and the cause is "
        "backwards. **Read an arc as a pattern worth testing, not as proof of a mechanism.**",
        case=cases.prerequisite,
        knob="Samples where B arises by itself",
        values=range(9),
        start=0,
        hint="Give B other causes. Once it is the commoner gene the arc comes right, though A acts on B just "
        "as it did before.",
    )
