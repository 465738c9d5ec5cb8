"""Tests of the built command that need other programs: readers, a browser, signals."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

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
