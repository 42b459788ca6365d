"""The threshold, moved by hand."""

from cchains_core import discover, discretize
from pages.parts.state import example


def arcs_at(threshold):
    return discover(discretize(example()[0]), threshold=threshold).stages["arcs"].tolist()


def test_the_counts_move_during_a_drag_and_every_control_agrees_after_it(visit):
    tab = visit("threshold", piecemeal=True)
    assert tab.stage_arcs == arcs_at(0.5)

    tab.drag([0.5, 0.6, 0.7], release=False)
    held = tab.slider.input_value()
    tab.page.locator(f'.funnel[data-threshold="{held}"][data-stages="4"]').wait_for()
    assert float(held) > 0.6
    assert tab.stage_arcs == arcs_at(float(held))
    tab.page.mouse.up()

    tab.drag([0.7, 0.1, 0.9, 0.2, 0.8, 0.3])
    last = tab.settle().slider.input_value()
    assert float(last) < 0.4
    assert tab.stage_arcs == arcs_at(float(last))
    assert tab.sidebar.locator("input[type=range]").input_value() == last
    assert tab.main.get_by_role("spinbutton", name="Exact threshold").input_value() == last

    assert tab.set_threshold(0.66).slider.input_value() == "0.66"
    tab.slider.press("ArrowRight")
    assert tab.settle().stage_arcs == arcs_at(0.67)
    tab.go("Data").page.reload()
    assert tab.settle().go("Threshold").stage_arcs == arcs_at(0.67)
