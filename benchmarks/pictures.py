"""Finding a drawing's nodes and edges on the screen, for the benchmarks and the tests alike."""

from typing import Any

from playwright.sync_api import Page

_PLACES = """({ view }) => {
    const corner = view.stage.getBoundingClientRect();
    const onScreen = ({ x, y }) => {
        const place = view.network.canvasToDOM({ x, y });
        return [corner.x + place.x, corner.y + place.y];
    };
    const nodes = Object.entries(view.network.getPositions()).map(([id, place]) => [id, onScreen(place)]);
    const edges = view.scene.edges.map(({ from, to, points: [, , , a, b, c, d] }) => {
        const [x, y] = [0, 1].map((axis) => (a[axis] + 3 * b[axis] + 3 * c[axis] + d[axis]) / 8);
        return [`${from} → ${to}`, onScreen({ x, y })];
    });
    return Object.fromEntries([...nodes, ...edges]);
}"""


def places(page: Page) -> dict[str, Any]:
    """Return the x and y of each node (by id) and edge (as ``A → B``) of a page's layered drawing."""
    return page.locator(".graph").first.evaluate(_PLACES)
