"""A running dashboard and a real browser to drive it, for the benchmarks and the tests alike."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from unittest import SkipTest
from urllib.parse import urljoin, urlsplit

import psutil
from playwright.sync_api import Browser, Locator, Page, Request, sync_playwright

CCHAINS = Path(sys.executable).with_name("cchains")
TIMEOUT = 120  # seconds; a first run compiles the kernels
LOOPBACK = "127.0.0.1"
_FLAGS = ["--disable-gpu", "--no-proxy-server", f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}"]

# Timed inside the page, from letting go of the slider to the frame that shows so many stages.
_RELEASE = """async (slider, [threshold, stages]) => {
    const start = performance.now();
    slider.value = threshold;
    for (const kind of ["input", "change"]) slider.dispatchEvent(new Event(kind));
    const shown = () => document.querySelector(".funnel")?.dataset ?? {};
    while (!(Number(shown().threshold) === threshold && shown().stages >= stages)) {
        if (performance.now() - start > 120_000) throw new Error("The counts never came.");
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 1000;
}"""
_PLACES = """({ view }) => {
    const corner = view.stage.getBoundingClientRect();
    const onScreen = ({ x, y }) => {
        const place = view.network.canvasToDOM({ x, y });
        return [corner.x + place.x, corner.y + place.y].map((pixels) => Math.round(1000 * pixels) / 1000);
    };
    const nodes = Object.entries(view.network.getPositions()).map(([id, place]) => [id, onScreen(place)]);
    const edges = view.scene.edges.map(({ from, to, points: [, , , a, b, c, d] }) => {
        const [x, y] = [0, 1].map((axis) => (a[axis] + 3 * b[axis] + 3 * c[axis] + d[axis]) / 8);
        return [`${from} → ${to}`, onScreen({ x, y })];
    });
    return Object.fromEntries([...nodes, ...edges]);
}"""


@dataclass(frozen=True)
class Server:
    """A running ``cchains app``, and the file that takes its output."""

    url: str
    process: psutil.Process
    log: Path

    @property
    def gigabytes(self) -> float:
        """The memory that it holds now."""
        return self.process.memory_info().rss / 1e9


@contextmanager
def serve(*arguments: str | Path, environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Run ``cchains app`` with these arguments on a free port, and stop it as Ctrl-C does."""
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        port = probe.getsockname()[1]
    settings = {
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_HEADLESS": "true",
        **(environment or {}),
    }
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        process = subprocess.Popen(
            [CCHAINS, "app", *arguments], env=os.environ | settings, cwd=folder, stdout=output, stderr=output
        )
        try:
            deadline = time.monotonic() + TIMEOUT
            while f":{port}" not in log.read_text():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The dashboard did not start:\n{log.read_text()}")
                time.sleep(0.02)
            yield Server(f"http://{LOOPBACK}:{port}", psutil.Process(process.pid), log)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(20)
            finally:
                process.kill()
                process.wait()


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """Start the Chromium or Chrome that is on the path."""
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        raise SkipTest("needs Chromium on the path")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=[*_FLAGS, *flags]) as browser,
    ):
        yield browser


def places(page: Page) -> dict[str, Any]:
    """Return the x and y of each node (by id) and edge (as ``A → B``) of a page's layered drawing."""
    page.locator(".graph canvas").first.wait_for()
    return page.locator(".graph").first.evaluate(_PLACES)


class Tab:
    """One visitor, with cookies of their own. Requests for other hosts fail, and are listed in `outside`."""

    def __init__(self, browser: Browser, url: str, page: str = "", **look: Any) -> None:
        """Open a page in a new browser profile. `look` holds the keywords of `arrive`."""
        self.outside: list[str] = []
        self._crashes: list[str] = []
        self.context = browser.new_context()
        self.context.set_default_timeout(TIMEOUT * 1000)
        self.context.add_init_script(path=Path(__file__).with_name("browser_activity.js"))
        self.context.on("request", self._note)
        self.context.on("weberror", lambda failure: self._crashes.append(failure.error.message))
        self.page = self.context.new_page()
        self.arrive(url, page, **look)

    def arrive(
        self,
        url: str,
        page: str = "",
        *,
        width: int = 1366,
        height: int = 900,
        theme: Literal["light", "dark"] = "light",
    ) -> None:
        """Open a page of the dashboard at this address."""
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.emulate_media(color_scheme=theme)
        self.page.goto(f"{url}/{page}")

    def leave(self) -> None:
        """Close the dashboard and forget the visit, but keep the scripts that the browser has compiled."""
        for other in self.context.pages[1:]:
            other.close()
        if self.page.url.startswith("http"):
            self.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.page.goto("about:blank")
        self.page.mouse.up()
        self.page.mouse.move(0, 0)
        self.context.clear_cookies()
        self.outside.clear()
        self._crashes.clear()

    @property
    def main(self) -> Locator:
        """The page without its sidebar."""
        return self.page.get_by_test_id("stMain")

    @property
    def sidebar(self) -> Locator:
        return self.page.get_by_test_id("stSidebar")

    @property
    def exceptions(self) -> list[str]:
        """The tracebacks on the page, and the errors that its scripts have not caught."""
        return self._crashes + self.page.get_by_test_id("stException").all_inner_texts()

    @property
    def slider(self) -> Locator:
        """The Threshold page's own slider."""
        return self.main.locator("input[type=range]")

    @property
    def stage_arcs(self) -> list[int]:
        """The arcs after each stage, as the Threshold page shows them."""
        figures = self.main.locator(".funnel .stage:not([data-row=unsure]) .figure").all_inner_texts()
        return [int(text.replace(",", "")) for text in figures[:4]]

    def drag(self, thresholds: Sequence[float], *, pause: float = 0, release: bool = True) -> None:
        """Drag that slider with the mouse through about these thresholds."""
        box, mouse = self.slider.bounding_box(), self.page.mouse
        assert box
        for place, threshold in enumerate(thresholds):
            mouse.move(box["x"] + threshold * box["width"], box["y"] + box["height"] / 2)
            if not place:
                mouse.down()
            time.sleep(pause)
        if release:
            mouse.up()

    def release(self, threshold: float, *, stages: int = 4) -> float:
        """Let go of that slider at a threshold, and return the seconds until so many stages are counted."""
        return self.slider.evaluate(_RELEASE, [threshold, stages])

    def settle(self, quiet: int = 50) -> "Tab":
        """Wait until the page and its jobs have been done for `quiet` milliseconds."""
        self.page.evaluate("times => settled(...times)", [quiet, TIMEOUT * 1000])
        return self

    def reload(self) -> "Tab":
        self.page.reload()
        return self.settle()

    def open_tab(self, name: str) -> "Tab":
        """Open one of the page's own tabs."""
        self.main.get_by_role("tab", name=name, exact=True).click()
        return self.settle()

    def download(self, label: str) -> Path:
        """Click the page's first download button with this label, and return the file."""
        with self.page.expect_download() as started:
            self.main.get_by_test_id("stDownloadButton").get_by_text(label, exact=True).first.click()
        return started.value.path()

    def another(self, page: str = "") -> "Tab":
        """Open a second tab of the same visitor."""
        other = copy(self)
        other.page = self.context.new_page()
        other.page.goto(urljoin(self.page.url, f"./{page}"))
        return other.settle()

    def go(self, title: str) -> "Tab":
        """Open a page from the menu."""
        self.page.locator(".st-key-menu").get_by_role("link", name=title).click()
        self.page.wait_for_function("title => document.title.startsWith(title)", arg=title)
        return self.settle()

    def set_threshold(self, threshold: float) -> "Tab":
        """Move the sidebar's slider."""
        slider, up = self.sidebar.locator("input[type=range]"), threshold > 0
        slider.fill(f"{threshold - 0.01 if up else 0.01:g}", force=True)
        slider.press("ArrowRight" if up else "ArrowLeft")  # only a key or the mouse reports the value
        return self.settle()

    def upload(self, *data: Path, samples: Path | None = None) -> "Tab":
        """Load files through the Data page, and stay there."""
        if not self.settle().page.title().startswith("Data"):
            self.go("Data")
        self.main.get_by_role("radio", name="Your own files").check()
        for key, files in (("data", data), ("samples", [samples] if samples else [])):
            if files:
                self.main.locator(f"[class*=st-key-upload-{key}] input[type=file]").set_input_files(files)
                self.settle()
        self.main.get_by_role("button", name="Read the files").click()
        return self.settle()

    def close(self) -> None:
        self.context.close()

    def _note(self, request: Request) -> None:
        if urlsplit(request.url).hostname not in (LOOPBACK, None):
            self.outside.append(request.url)
