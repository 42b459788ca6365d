"""Lessons on where arcs come from."""

from cchains_core.figures.teaching import fold_change_strips
from cchains_core.simulation import cases
from pages.parts.learn.lesson import Lesson, table_of


def errors() -> Lesson:
    table, edge = table_of(cases.with_errors(1)), table_of(cases.with_errors(2))
    seen, expected = table.cells[1], table.a * (table.n - table.b) / table.n
    return Lesson(
        idea="CChains builds a graph of genes, then prunes it in three stages. It looks for "
        "**sufficient causes**: wherever gene A is altered, gene B is altered too. "
        "Only one kind of sample speaks against that, one with **A but not B**. Call it an *error*.\n\n"
        "Errors can be few by luck when A is rare or B is common. So Loevinger's coefficient H sets them "
        "against the number that two unrelated genes would give. When H is above a threshold, here 0.5, the "
        "pair *holds* and the arc A → B is built. A is then a *parent* of B.",
        formula=r"H = 1 - \frac{\text{errors observed}}{\text{errors expected by chance}}",
        question=f"A is altered in {table.a} samples. B is absent from half of all samples, so chance would "
        f"give {expected:g} errors. Count the errors in the picture. What is H?",
        choices=[f"{value:.2f}" for value in (seen / expected, table.value, table.ab / table.a)],
        right=1,
        answer=f"There is {seen} error where chance would give {expected:g}, so H = 1 − {seen}/{expected:g} "
        f"= {table.value:.2f}, and the arc is drawn. The {table.cells[2]} samples with B alone are not "
        "errors: B may have other causes.",
        case=cases.with_errors,
        knob="Errors",
        values=range(9),
        start=1,
        hint=f"Add one error. H falls to exactly {edge.value:g}, which is not *above* the threshold, and the "
        f"arc goes. At {expected:g} errors the genes are unrelated and H is 0.",
    )


def direction() -> Lesson:
    forward, backward = table_of(cases.nested(12)), table_of(cases.nested(12), "B", "A")
    return Lesson(
        idea="A sufficient cause brings its effect along every time, and the effect can also come about in "
        "other ways. So the effect is at least as common as the cause.\n\n"
        "H says the same. Written with frequencies *p*, it has the same numerator both ways, and the smaller "
        "denominator when the rarer gene comes first.",
        formula=r"H_{A \to B} = \frac{p_{AB} - p_A\,p_B}{p_A\,(1 - p_B)}",
        question=f"A is altered in {forward.a} samples. B is altered in those and in {forward.cells[2]} "
        "more. Which arc is drawn?",
        choices=["A → B", "B → A", "Both"],
        right=0,
        answer=f"A → B has no errors, so H is {forward.value:g}. B → A has {backward.cells[1]} errors, and H "
        f"is {backward.value:.2f}. **Every arc runs from the rarer gene to the commoner.** The direction "
        "comes from counting; nobody watched which gene changed first.",
        case=cases.nested,
        knob="Samples with B",
        values=range(2, 21),
        start=12,
        hint=f"Make B rarer than A, and the arc turns round. At exactly {forward.a} the two rows are the "
        "same: the data cannot tell the genes apart, so they merge into one *vertex* of the graph.",
    )


def expression() -> Lesson:
    network = cases.planted_cascade(1)
    last = table_of(network, "simE3", "Cancer")
    return Lesson(
        idea="Real data is expression, not 0s and 1s. Each gene gets a **reference**, its geometric mean "
        "over the normal samples. It is *altered* in a sample that reads more than twice that, or less than "
        "half.\n\n"
        "Then one more row is added, **Cancer**: 1 in tumours, 0 in normals. The method treats it like any "
        "gene. These three genes are simulated, with the cascade simE1 → simE2 → simE3 → Cancer planted in "
        "them.",
        formula=r"\left|\,\log_2 \frac{\text{value} + 0.1}{\text{reference}}\,\right| > \text{cut-off}",
        question="The dots outside the grey band count as altered. If you narrow the band from 1 to 0.25, "
        "many more do. What happens to the cascade?",
        choices=["It gains arcs", "It stays as it is", "It falls apart"],
        right=2,
        answer="Ordinary scatter now counts as alteration. It strikes each gene in different samples, errors "
        f"pile up, and of {network.graph.n_arcs} arcs {cases.planted_cascade(0.25).graph.n_arcs} is left. At "
        f"a cut-off of 1, simE3 is altered in {last.ab} tumours and {last.cells[1]} normals, and the whole "
        "cascade shows, with some shortcuts.",
        case=cases.planted_cascade,
        knob="Cut-off (log2 fold change)",
        values=[0.25, 0.5, 0.75, 1, 1.5, 2, 2.5],
        given=1,
        start=0.25,
        hint="Widen the band again. At 2 it swallows real changes, simE3 becomes rarer than simE2, and their "
        "arc points the wrong way.",
        pair=("simE2", "simE3"),
        picture=lambda cutoff: fold_change_strips(cases.planted_cascade(cutoff).alterations),
        wide=True,
    )
