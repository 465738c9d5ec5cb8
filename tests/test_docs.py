"""Every command and recipe in the docs is run, and must print what the docs show.

A command must end with 0, unless a comment after it gives another status, as in `# status 1`.
"""

import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "ARCHITECTURE.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch, binary):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{binary.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture(scope="module")
def fences_url(serving):
    with serving("--outers", ROOT / "examples/sheets.csv") as (_, url):
        yield url


@each_page
def test_commands(page, fences_url):
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.M)
    for command, want in steps:
        command = command.replace("cargo run --", "boxnest")
        command = command.replace("http://127.0.0.1:8080/", fences_url)
        done = subprocess.run(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        status = re.search(r"# status (\d)$", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stdout}"
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(want, done.stdout, flags), (
            f"{command}\n{done.stdout}"
        )


@each_page
def test_python(page):
    recipes = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(recipes).failed == 0


def test_other_languages_stand_where_they_are_tested():
    """Rust is a doctest of `boxnest-cli`, and `test_javascript.py` runs JavaScript."""
    for language, name in ("rust", "rust.md"), ("js", "javascript.md"), ("yaml", "ci.md"):
        assert [page.name for page in PAGES if blocks(page, language)] == [name]


def test_the_jobs_to_paste():
    github, gitlab, hook = map(yaml.safe_load, blocks(ROOT / "docs/ci.md", "yaml"))
    Path("labels").mkdir()
    Path("labels/a.txt").write_text("0 0.5 0.5 0.2 0.2\n0 0.95 0.5 0.2 0.2\n")
    lines = [
        github["jobs"]["boxes"]["steps"][-1]["run"],
        gitlab["boxes"]["script"][-1],
        shlex.join(["boxnest", "scan", *hook["repos"][0]["hooks"][0]["args"]]),
    ]
    runs = [subprocess.run(line, shell=True, capture_output=True, text=True) for line in lines]
    assert [run.returncode for run in runs] == [1, 1, 1]
    assert runs[0].stdout.startswith("::error file=labels/a.txt,line=2,")
    [item] = json.loads(Path(gitlab["boxes"]["artifacts"]["reports"]["codequality"]).read_text())
    assert item["location"] == {"path": "labels/a.txt", "lines": {"begin": 2}}


@each_page
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
