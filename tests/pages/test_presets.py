"""The preset in force, what departs from it, and the test of sureness on the pages."""

from dataclasses import fields

import pytest
from driving import labelled, open_page, open_tab, shown_text, state

from cchains_core import Settings, discover, explain
from cchains_core.formats.examples import EXAMPLES
from cchains_core.method.build import count_unsure
from cchains_core.settings import PRESETS, THESIS
from pages.parts.state import Session, example


def preset_buttons(at):
    return labelled(at.sidebar.segmented_control, "Preset")


def test_the_sidebar_shows_the_preset_and_what_departs_from_it(cohort):
    at = open_page("data", cohort)
    assert preset_buttons(at).value == "replicable" and "Changed" not in shown_text(at)
    labelled(at.slider, "Cut-off").set_value(1.5).run()
    labelled(at.number_input, "Min. % of tumours").set_value(7).run()
    assert "Changed: cut-off 1.5, altered in 7% of tumours or more." in shown_text(at)
    preset_buttons(at).set_value("thesis").run()
    assert state(at).settings == THESIS.replace(cutoff=1.5) and "Changed: cut-off 1.5." in shown_text(at)
    labelled(at.button, "Reset to the preset").click().run()
    assert state(at).settings == THESIS


@pytest.mark.parametrize("preset", PRESETS)
def test_a_matrix_of_0s_and_1s_takes_every_preset(preset):
    at = open_page("threshold", example("table-2.3")[0])
    assert preset_buttons(at).value == "thesis"
    preset_buttons(at).set_value(preset).run()
    assert state(at).settings.preset == preset and "Changed" not in shown_text(at) and not at.exception


def test_every_setting_has_a_control(cohort):
    settings = Settings(preset="modules", subset="variable")
    pages = [open_tab(open_page("data", cohort, settings), "data", "Samples"), open_page("threshold", cohort)]
    keys = {getattr(element, "key", None) for at in pages for element in at._tree}
    controlled = {key.split(".")[1] for key in keys if key and key.startswith(("page.", "sidebar."))}
    elsewhere = {"genes", "skip", "min_mutated"}  # a box for a list, three switches, and only with mutations
    assert {field.name for field in fields(Settings)} - controlled == elsewhere


@pytest.mark.parametrize("name", [name for name in EXAMPLES if example(name)[0].binary])
def test_the_thesiss_examples_open_on_its_settings_whatever_came_before(name):
    session = Session(*example(), Settings(threshold=0.95, metric="r"))
    session.load(*example(name))
    assert session.settings == THESIS
    session.load(*example())
    assert session.settings == Settings(preset="replicable")


def test_the_threshold_page_and_the_inspector_show_what_was_not_sure(cohort):
    network, at = discover(cohort), open_page("threshold", cohort)
    unsure = count_unsure(network.graphs["build"])
    assert unsure and f"the test of sureness removed {unsure:,} " in shown_text(at)
    labelled(at.selectbox, "Confidence").set_value(0.0).run()
    assert "sureness removed" not in shown_text(at) and "Changed: no test of sureness." in shown_text(at)

    at = open_page("inspector", cohort, choices={"inspector": "Arcs by stage", "arcs.fate": "unsure"})
    arcs = at.dataframe[0].value
    labels = tuple(
        arcs.loc[arcs["why"].str.contains("samples; .* needed"), ["cause_label", "effect_label"]].iloc[0]
    )
    pair = tuple(label.replace(" ", ":") for label in labels)
    test = explain(network, *pair).sureness[0]
    text = shown_text(open_page("inspector", cohort, pair=pair))
    assert "Never built: not sure" in text and f"at least {test.assured:.2f}" in text
    assert f"<td>{test.needed}</td>" in text


@pytest.mark.parametrize("page", ["playground", "simulations"])
def test_made_up_matrices_stay_on_the_thesiss_method(page):
    drawn = {
        str(open_page(page, settings=Settings(preset=one)).get("bidi_component")[-1].proto.json)
        for one in PRESETS
    }
    assert len(drawn) == 1
