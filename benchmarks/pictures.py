"""Remake the pictures in ``docs/images``: ``python -m benchmarks.pictures``."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

from PIL import Image

from benchmarks.harness import prad_cohort
from cchains_core import discover, draw_module_map
from cchains_core.figures.printing.files import picture_bytes
from tests.browser_driver import Tab, chromium, serve

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def main() -> None:
    drawing = draw_module_map(discover(prad_cohort(1), preset="modules"))
    title = "Prostate cancer in modules (TCGA-PRAD, from the TCGA Research Network)"
    _save("map", Image.open(BytesIO(picture_bytes(replace(drawing, title=title), "png"))).reduce(2))
    with chromium() as browser, serve() as server:
        for page in ("threshold", "inspector"):
            tab = Tab(browser, server.url, page, height=980).settle()
            tab.main.locator(".graph canvas, .main-svg").first.wait_for()
            _save(page, Image.open(BytesIO(tab.settle().page.screenshot())))
            tab.close()


def _save(name: str, picture: Image.Image) -> None:
    picture.convert("RGB").save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
