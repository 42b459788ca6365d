import numpy as np
import pandas as pd
import pytest

from cchains_core import Cohort, InputError, discover, module_table
from cchains_core.figures.graphs.layout import PAGE
from cchains_core.figures.overview.heat_map import module_heat_map
from cchains_core.figures.overview.module_map import draw_module_map
from cchains_core.figures.overview.summary import has_map, map_words, module_network
from cchains_core.figures.printing.files import picture_bytes
from cchains_core.formats.examples import load_example


@pytest.fixture(scope="module")
def modules():
    return discover(load_example(), preset="modules")


@pytest.mark.parametrize("preset", ["replicable", "thesis", "modules"])
def test_the_map_is_the_same_under_every_preset_and_follows_the_threshold(preset):
    network = discover(load_example(), preset=preset, threshold=0.6, subset="variable", subset_size=500)
    direct = discover(load_example(), preset="modules", threshold=0.6, subset="variable", subset_size=500)
    found = module_network(network.vertex_set, network.settings)
    assert len(direct.arcs)
    assert found.arcs.equals(direct.arcs)


def test_the_map_draws_every_arc_and_says_what_it_leaves_out(modules):
    drawing = draw_module_map(modules)
    assert {(e.source, e.target) for e in drawing.edges} == set(
        zip(modules.arcs.cause, modules.arcs.effect, strict=True)
    )
    assert f"Not drawn: {len(modules.vertex_set) - len(drawing.nodes)} modules with no arc" in drawing.caption
    with pytest.raises(InputError, match="modules"):
        draw_module_map(discover(load_example()))


def test_a_map_of_150_modules_fits_the_page():
    random = np.random.default_rng(0)
    branches = random.random((10, 400))
    rows = [branches[k % 10] < 0.08 * 1.18 ** (k // 10) for k in range(150)]
    rows = [row ^ (random.random(400) < 0.01) for row in rows]
    cohort = Cohort.from_array(np.repeat(rows, 5, axis=0), binary=True)
    drawing = draw_module_map(discover(cohort, preset="modules", likeness=0.99))
    assert len(drawing.nodes) > 140
    assert drawing.scene["bounds"][2] <= PAGE + 20


def test_the_heat_map_has_each_modules_share_of_altered_genes_and_any_strips(modules):
    samples = modules.alterations.samples
    strips = pd.DataFrame({"age": range(len(samples)), "stage": ["I", "II", None] * 16}, samples)
    figure = module_heat_map(modules, strips)
    cells, frame = figure.data[0], modules.alterations.to_frame()
    table = module_table(modules).set_index("module")
    members = modules.vertices.set_index("vertex").members
    labels = figure.layout.yaxis.ticktext
    assert labels[:3] == ("Group", "age (0 to 47)", "stage")
    for label, row in zip(labels[3:], cells.z, strict=True):
        module = label.split()[-1]
        expected = frame.loc[members[module].split(";"), cells.customdata[0]].mean()
        assert np.allclose(row, expected * (-1 if table.direction[module] == "down" else 1), atol=0.006)
    ages = [trace for trace in figure.data if trace.type == "heatmap"][2].z[0]
    assert list(ages) == strips.age[cells.customdata[0]].tolist()
    assert picture_bytes(figure, "pdf").startswith(b"%PDF")


def test_too_few_samples_give_no_map_and_the_words_say_so():
    rows = [[1, 1, 1, 0, 0, 0] * 3] * 5 + [[1, 0] * 9] * 5
    modules = discover(Cohort.from_array(rows, binary=True), preset="modules")
    assert not has_map(modules)
    assert "too small for a map" in map_words(modules)
