"""Tests of the built command that need other programs: readers, a browser, signals."""

import json
import os
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

BINARY = Path(os.environ.get("BOXNEST", Path(__file__).parents[1] / "target/debug/boxnest"))


@pytest.fixture(scope="session")
def binary():
    return BINARY.resolve()


@pytest.fixture
def run(binary, tmp_path, monkeypatch):
    """Runs the command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0, **options):
        done = subprocess.run(
            [binary, *words], capture_output=True, text=True, timeout=120, **options
        )
        assert done.returncode in (status if isinstance(status, tuple) else [status]), done.stderr
        assert "panicked" not in done.stderr
        done.lines = lambda: [json.loads(line) for line in done.stdout.splitlines()]
        return done

    return run


@pytest.fixture(scope="session")
def serving(binary):
    @contextmanager
    def serving(*flags):
        command = [binary, "serve", "--bind", "127.0.0.1:0", *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield process, re.findall(r"http://\S+", process.stderr.readline())[0]
            finally:
                process.kill()

    return serving


@pytest.fixture(scope="session")
def url(serving):
    with serving() as (_, url):
        yield url


@pytest.fixture(scope="session")
def ask():
    """Sends a request, and gives the status and the JSON of its answer."""

    def ask(url, path, body=None):
        connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request("GET" if body is None else "POST", path, data)
        response = connection.getresponse()
        assert response.headers["Content-Type"] == "application/json"
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        return response.status, json.load(response)

    return ask


@pytest.fixture(scope="session")
def hosting():
    """Serves a folder as a static host does, and gives its address."""

    @contextmanager
    def hosting(folder):
        handler = partial(SimpleHTTPRequestHandler, directory=folder)
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
            yield f"http://127.0.0.1:{server.server_port}/"
            server.shutdown()

    return hosting


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program and not os.environ.get("CI"):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        # MapLibre needs WebGL, and there may be no graphics card.
        yield playwright.chromium.launch(
            executable_path=program, args=["--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def open_page(browser):
    """Opens pages that may have no script error, break no policy and ask no other host."""
    pages, faults = [], []

    def open_page(url, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.faults = faults
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda it: "Content Security" in it.text and faults.append(it.text))
        own = url, "file:", "data:", "blob:"
        page.on("request", lambda it: it.url.startswith(own) or faults.append(it.url))
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
