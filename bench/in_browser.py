"""Times the static site in Chromium, from the choice of a file until its result shows."""

import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import HERE, Run, call
from playwright.sync_api import Page, sync_playwright

WATCH_PAUSES = """() => {
    let last = performance.now();
    window.longestPause = 0;
    setInterval(() => {
        longestPause = Math.max(longestPause, performance.now() - last);
        last = performance.now();
    }, 10);
}"""


@dataclass
class Shown:
    headline: str
    longest_pause: float


def scan(page: Page, url: str, source: Path) -> Run:
    """The page is new each time, so the time includes loading and compiling the command."""
    page.goto(url)
    page.evaluate(WATCH_PAUSES)

    def choose() -> Shown:
        page.set_input_files("#folder" if source.is_dir() else "#files", source)
        page.wait_for_function("() => !document.getElementById('result').hidden", timeout=300_000)
        return Shown(page.inner_text("#headline"), page.evaluate("longestPause"))

    return call(choose)


@contextmanager
def site() -> Iterator[Callable[[Path], Run]]:
    handler = partial(SimpleHTTPRequestHandler, directory=str(HERE.parent / "dist/site"))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        yield partial(scan, page, f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()
