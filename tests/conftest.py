"""Tests of the built command that need other programs: readers, a browser, signals."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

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
    def serving():
        command = [binary, "serve", "--bind", "127.0.0.1:0"]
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
