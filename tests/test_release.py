"""What has been released keeps working: flags, JSON keys, exit statuses, routes and signatures.

`released/` holds what the latest release gave, which takes in all before it, and a pickle of each
format version. Run this file as a script to record a new release.
"""

import dataclasses
import inspect
import json
import pickle
import re
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

import boxnest
import boxnest.dask
import pytest

RELEASED = Path(__file__).parent / "released"
EXAMPLES = Path(__file__).parents[1] / "examples"
CITY = "--outer 9.7,53.4,10.3,53.7"
FILES = {
    "bad.csv": "id,minx,miny,maxx,maxy\na,1,1,2,2\nb,3,1,2,2\n",
    "blank.csv": "minx,miny,maxx,maxy\n",
    "unsized.csv": "image,xmin,ymin,xmax,ymax\nstreet.png,1,1,9,9\nfield.png,5,5,9000,9\n",
}
RUNS = [
    "check --outer 0,0,9,9 --inner 1,1,2,2 --json",
    "check --outer 0,0,9,9 --inner 1,1,20,2 --json",
    "check --outer 0,0,9,9 --inner 3,1,2,2 --json",
    f"scan examples/zones.csv {CITY} --json --all",
    "scan examples/zones.csv --outers examples/sheets.csv --json",
    "scan examples/instances.json --json",
    "scan examples/letter.hocr --against parent --json",
    "scan bad.csv gone.csv --outer 0,0,9,9 --json",
    "scan blank.csv --outer 0,0,9,9 --json",
    "scan blank.csv --outer 0,0,9,9 --json --allow-empty",
    "filter examples/instances.json --clip -o out.json --json --allow-empty",
    "filter bad.csv --outer 0,0,9,9 -o out.csv --json",
    "filter gone.csv --outer 0,0,9,9",
    "join examples/zones.csv bad.csv --outers examples/sheets.csv --json --unmatched",
    "scan examples/dataset --images examples/dataset/images --json --all",
    "filter examples/letter.hocr --against parent --grow -o out.hocr --json",
    f"filter examples/zones.csv {CITY} --keep straddling -o out.csv --json",
    "tile 1,1,2,2",
    "tile 0,80,1,89",
    "completions bash",
]
# Runs whose whole standard output is promised, line by line.
WRITING_RUNS = [
    f"scan examples/zones.csv {CITY} --csv --all",
    "scan examples/instances.json --csv",
    "scan examples/letter.hocr --against parent --csv --all",
    "scan bad.csv --outer 0,0,9,9 --csv --carry minx",
    "join examples/zones.csv --outers examples/sheets.csv --unmatched",
    "tile examples/zones.csv",
    f"filter examples/zones.csv {CITY} --keep straddling",
    f"filter examples/zones.csv {CITY} --keep contained,disjoint",
    f"filter examples/zones.csv {CITY} --min-inside 50%",
    f"filter examples/zones.csv {CITY} --clip",
    "filter examples/instances.json --clip",
    "filter examples/letter.hocr --against parent --grow",
    "filter examples/catalogue.json --against bbox --grow",
    "scan examples/dataset --images examples/dataset/images --csv --all",
    "scan unsized.csv --images examples/dataset/images --csv --all",
    "filter unsized.csv --images examples/dataset/images --clip",
]
REQUESTS = [
    ("/", None),
    ("/healthz", None),
    ("/nowhere", None),
    ("/v1/check", '{"outer": [0,0,9,9], "inner": "1,1,20,2", "tolerance": 1, "y_down": true}'),
    ("/v1/check", '{"outer": [0,0,9,9], "inner": [3,1,2,2]}'),
    ("/v1/check", "{"),
    ("/v1/batch", '{"outer": [0,0,9,9], "inners": [[1,1,20,2], [3,1,2,2]]}'),
    ("/v1/batch", '{"pairs": [{"outer": [0,0,9,9], "inner": [1,1,20,2]}]}'),
]


def keys(value, path=""):
    """Each path in a JSON value, with its type."""
    if isinstance(value, dict):
        return {fact for key, item in value.items() for fact in keys(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {f"{path}: list"} | {fact for item in value for fact in keys(item, f"{path}[]")}
    return {f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"}


def keys_in(text):
    lines = [json.loads(line) for line in text.splitlines() if line.startswith('{"')]
    return {fact for line in lines for fact in keys(line, line.get("type", ""))}


def flags(binary, url):
    for command in "check", "scan", "filter", "join", "tile", "serve":
        text = subprocess.check_output([binary, command, "--help"], text=True)
        found = re.findall(r"^ {2,6}(?:(-\w), )?(--[a-z-]+)( <)?", text, re.M)
        names = {name + " VALUE" * bool(value) for *both, value in found for name in both if name}
        formats = re.search(r"possible values:\s+(csv[^]]*)", text)
        yield command, names | set(re.split(r",\s+", formats[1]) if formats else [])


def run_each(binary, lines):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "examples").symlink_to(EXAMPLES)
        for name, text in FILES.items():
            (Path(folder) / name).write_text(text)
        for line in lines:
            done = subprocess.run([binary, *line.split()], cwd=folder, capture_output=True)
            yield line, f"exit {done.returncode}", done.stdout.decode()


def runs(binary, url):
    for line, status, text in run_each(binary, RUNS):
        yield line, {status, *keys_in(text)}


def outputs(binary, url):
    for line, status, text in run_each(binary, WRITING_RUNS):
        rows = text.splitlines()
        numbered = {f"line {number}: {row}" for number, row in enumerate(rows, 1)}
        yield line, {status, f"{len(rows)} lines", *numbered}


def routes(binary, url):
    for route, body in REQUESTS:
        try:
            answer = urllib.request.urlopen(url + route[1:], body and body.encode())
        except urllib.error.HTTPError as error:
            answer = error
        yield f"{route} {body}", {f"status {answer.status}", *keys_in(answer.read().decode())}
    paths = json.load(urllib.request.urlopen(url + "openapi.json"))["paths"]
    yield "/openapi.json", {f"{method} {path}" for path in paths for method in paths[path]}


def parameters(function):
    signature = inspect.signature(function)
    for place, one in enumerate(signature.parameters.values()):
        where = "keyword" if one.kind in (one.KEYWORD_ONLY, one.VAR_KEYWORD) else place
        yield f"{where} {one.name}" + ("" if one.default is one.empty else f"={one.default!r}")
    needed = [one.name for one in signature.parameters.values() if one.default is one.empty]
    yield f"needs {needed} and returns {signature.return_annotation}"


def python(binary, url):
    for module in boxnest, boxnest.dask:
        for name in module.__all__:
            item, name = getattr(module, name), f"{module.__name__}.{name}"
            yield name, set(parameters(item))
            if dataclasses.is_dataclass(item):
                yield f"{name} fields", {f"{f.name}: {f.type}" for f in dataclasses.fields(item)}
            members = vars(item) if inspect.isclass(item) else {}
            for member in (member for member in members if not member.startswith("_")):
                value = getattr(item, member)
                yield f"{name}.{member}", set(parameters(value) if callable(value) else ["exists"])
    yield "keywords", set(boxnest._files.Options.__annotations__)
    yield "records", keys(boxnest.scan(EXAMPLES / "instances.json").records)


SURFACES = [flags, runs, outputs, routes, python]
RECORDED = [
    pytest.param(path, surface, id=f"{path.stem}-{surface.__name__}")
    for path in sorted(RELEASED.glob("*.json"))
    for surface in SURFACES
    if surface.__name__ in json.loads(path.read_text())
]


@pytest.mark.parametrize(("release", "surface"), RECORDED)
def test_nothing_released_is_gone_or_changed(release, surface, binary, url):
    now, then = dict(surface(binary, url)), json.loads(release.read_text())[surface.__name__]
    lost = {name: set(facts) - now.get(name, set()) for name, facts in then.items()}
    assert {name: facts for name, facts in lost.items() if facts} == {}


def indexes():
    huge = 2**60
    return [
        boxnest.Index([(0, 0, 10, 10), (5, 0, 15, 10), (1, 1, 1, 1)], tolerance="10%"),
        boxnest.Index([(0, 0, huge + 1, 1), (0, 0, huge, 1)]),
        boxnest.Index([]),
        boxnest.InnerIndex([(1, 1, 2, 2), (8, 8, 12, 12), (20, 20, 21, 21), (0, 0, 10, 10)]),
        boxnest.InnerIndex([(1, 1, 2, 2), (3, 1, 2, 2), (4, 4, 5, 5)], invalid="mask"),
        boxnest.InnerIndex([]),
    ]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.pickle")), ids=lambda path: path.stem)
def test_a_released_index_loads_and_answers_as_it_did(path):
    widened, exact, empty = pickle.loads(path.read_bytes())[:3]
    outer, inner = widened.join([(4, 0, 11, 1), (-1.5, 0, 1, 1), (1, 1, 1, 1), (16, 11, 16, 11)])
    assert (outer.tolist(), inner.tolist()) == ([0, 1, 0, 2, 1], [0, 0, 2, 2, 3])
    assert exact.containing((0, 0, 2**60 + 1, 1)).tolist() == [0]
    assert (len(widened), len(exact), len(empty)) == (3, 2, 0)


def test_a_released_inner_index_loads_and_answers_as_it_did():
    plain, masked, empty = pickle.loads((RELEASED / "a42f37f.pickle").read_bytes())[3:]
    viewport = (0, 0, 10, 10)
    assert plain.within(viewport).tolist() == [0, 3]
    assert plain.straddling(viewport).tolist() == [1]
    assert masked.within(viewport).tolist() == [0, 2]
    assert (len(plain), len(masked), len(empty)) == (4, 3, 0)


if __name__ == "__main__":
    commit, binary, url = sys.argv[1:]  # The address is that of a running `boxnest serve`.
    facts = {s.__name__: {name: sorted(f) for name, f in s(binary, url)} for s in SURFACES}
    (RELEASED / f"{commit}.json").write_text(json.dumps(facts, indent=0) + "\n")
    (RELEASED / f"{commit}.pickle").write_bytes(pickle.dumps(indexes(), protocol=4))
