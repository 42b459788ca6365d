import io
from xml.etree import ElementTree

import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import Image

from cchains_core import Cohort, InputError, discover, write_picture
from cchains_core.figures.charts.strips import sample_strips
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Node
from cchains_core.figures.printing.charts import paint_chart
from cchains_core.figures.printing.files import picture_bytes
from cchains_core.figures.theme import CANCER, styled


def test_a_drawing_has_its_boxes_in_their_places_in_the_png():
    drawing = Drawing([Node("A"), Node("B", colour=CANCER, solid=True)], [Edge("A", "B", dashes=True)])
    pixels = np.array(Image.open(io.BytesIO(picture_bytes(drawing, "png"))).convert("RGB"))
    _, columns = np.nonzero((pixels == list(bytes.fromhex(CANCER[1:]))).all(axis=2))
    assert columns.min() > pixels.shape[1] / 2
    assert np.ptp(columns) == pytest.approx(3 * drawing.scene["nodes"][1]["width"], abs=6)


def test_a_chart_keeps_its_numbers_scales_and_titles():
    chart = go.Figure([go.Bar(x=["a", "b"], y=[3, 40], name="one"), go.Bar(x=["b"], y=[500], name="two")])
    figure = paint_chart(styled(chart.update_yaxes(type="log"), x="Kind", y="Count"))
    axes = figure.axes[-1]
    assert [(round(bar.get_center()[0]), bar.get_height()) for bar in axes.patches] == [
        (0, 3),
        (1, 40),
        (1, 500),
    ]
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_yscale()) == ("Kind", "Count", "log")
    assert [text.get_text() for text in figure.legends[0].texts] == ["one", "two"]


def test_a_log_chart_with_nothing_to_show_is_still_a_picture():
    chart = go.Figure(go.Scatter(x=[1, 2], y=[np.nan, 0])).update_yaxes(type="log")
    assert picture_bytes(chart, "png").startswith(b"\x89PNG")


def test_names_like_markup_stay_text():
    name = "<b>$x^$</b> &amp;"
    network = discover(Cohort.from_array([[1, 0, 0], [1, 1, 0]], genes=[name, "B"], binary=True))
    picture = ElementTree.fromstring(picture_bytes(sample_strips(network, [0, 1]), "svg"))
    assert f"{name} (1)" in [element.text for element in picture.iter()]
    assert picture_bytes(Drawing([Node(name)]), "pdf").startswith(b"%PDF")


def test_an_unknown_format_or_picture_is_refused(tmp_path):
    with pytest.raises(InputError, match="png, pdf, svg"):
        write_picture(Drawing([Node("A")]), tmp_path / "a.jpg")
    with pytest.raises(InputError, match="drawing or a plotly chart"):
        write_picture("ERG", tmp_path / "a.png")
    assert not list(tmp_path.iterdir())
