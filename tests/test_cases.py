"""`cases.json`, put to the command, the server and Python. Rust and JavaScript run it too."""

import json
import signal
import time
from pathlib import Path

import boxnest
import pytest

CASES = json.loads((Path(__file__).parent / "cases.json").read_text())


def each(kind):
    return pytest.mark.parametrize("case", CASES[kind])


def typed(case):
    numbers = ",".join(map(str, case["inner"]))
    return f"{case['format']}:{numbers}" if "format" in case else numbers


def flags(case):
    return ["--tolerance", str(case.get("tolerance", 0))]


def by_command(run, case):
    outer = ",".join(map(str, case["outer"]))
    words = "--outer", outer, "--inner", typed(case), *flags(case)
    return run("check", *words, "--json", status=(0, 1, 2)).lines()[0]


def by_server(ask, url, case):
    """Each way to spell the inner gives an answer."""
    inners = [typed(case)]
    if case.get("format") == "point":
        x, y = case["inner"]
        point = {"type": "Point", "coordinates": [x, y]}
        inners += [[x, y], {"lng": x, "lat": y}, point, {"type": "Feature", "geometry": point}]
    elif case.get("format") == "xywh":
        inners.append(dict(zip(("x", "y", "width", "height"), case["inner"], strict=True)))
    elif "format" not in case:
        inners.append(case["inner"])
    for nth, inner in enumerate(inners):
        body = {"outer": case["outer"], "inner": inner, "tolerance": case.get("tolerance")}
        _, answer = ask(url, "/v1/check", {**body, "id": [nth]})
        assert answer["id"] == [nth]
        yield answer
        _, batch = ask(url, "/v1/batch", {**body, "pairs": [body], "id": "a"})
        assert batch["id"] == "a"
        yield from batch["results"]


def for_python(case):
    box_format = {"point": "xy"}.get(case.get("format"), case.get("format"))
    inner = [float(it) for it in case["inner"]]
    return inner, {"box_format": box_format, "tolerance": case.get("tolerance", 0)}


@each("pairs")
def test_a_pair(case, run, ask, url):
    inner, keywords = for_python(case)
    verdict = boxnest.check(case["outer"], inner, **keywords)
    answers = [by_command(run, case), *by_server(ask, url, case)]
    answers.append({"failed": verdict.failed, "relation": verdict.relation})
    for answer in answers:
        assert (answer["failed"], answer["relation"]) == (case["failed"], case["relation"])
    assert boxnest.contains(case["outer"], [inner], **keywords).tolist() == [not case["failed"]]


@each("invalid")
def test_an_invalid_box(case, run, ask, url):
    inner, keywords = for_python(case)
    with pytest.raises(boxnest.InvalidBox) as raised:
        boxnest.check(case["outer"], inner, **keywords)
    answers = [by_command(run, case), *by_server(ask, url, case), {"errors": raised.value.errors}]
    for answer in answers:
        assert {(it["box"], it["code"]) for it in answer["errors"]} == {(case["box"], case["code"])}


def save(name, boxes):
    rows = [",".join(map(str, [nth, *box])) for nth, box in enumerate(boxes)]
    Path(name).write_text("\n".join(["id,minx,miny,maxx,maxy", *rows]))
    return name


@each("fences")
def test_fences(case, run, ask, serving):
    outers = "--outers", save("outers.csv", case["outers"]), *flags(case)
    inners = save("inners.csv", case["inners"])
    scanned = run("scan", inners, *outers, "--all-outers", "--all", "--json", status=1).lines()[:-1]
    with serving(*outers) as (_, url):
        served = ask(url, "/v1/locate", {"inners": case["inners"]})[1]["results"]
    for answers in scanned, served:
        assert [list(map(int, it["outer_ids"])) for it in answers] == case["containing"]
        nearest = [None if it["outer_ids"] else int(it["outer_id"]) for it in answers]
        assert nearest == case["nearest"]
    index = boxnest.Index(case["outers"], tolerance=case.get("tolerance", 0))
    assert [index.containing(it).tolist() for it in case["inners"]] == case["containing"]
    assert [index.locate(it).nearest for it in case["inners"]] == case["nearest"]


@each("viewports")
def test_a_viewport(case, run):
    index = boxnest.InnerIndex(case["inners"])
    viewport = case["viewport"]
    for search, keep, wanted in (
        (index.within, "contained", case["within"]),
        (index.straddling, "straddling", case["straddling"]),
        (index.intersecting, "contained,straddling", sorted(case["within"] + case["straddling"])),
    ):
        assert sorted(search(viewport)) == wanted
        words = save("a.csv", case["inners"]), "--outer", ",".join(map(str, viewport))
        rows = run("filter", *words, "--keep", keep).stdout.split()[1:]
        assert [int(row.split(",")[0]) for row in rows] == wanted
    assert sorted(index.newly_within(case["before"], viewport)) == case["newly_within"]
    assert sorted(index.newly_within(None, viewport)) == case["within"]


def test_the_server_shows_a_failed_reload(run, ask, serving):
    with serving("--outers", save("a.csv", [[0, 0, 9, 9]])) as (process, url):
        for boxes, is_sound in ([[9, 0, 0, 9]], False), ([[0, 0, 5, 5]], True):
            save("a.csv", boxes)
            process.send_signal(signal.SIGHUP)
            while (ask(url, "/v1/outers")[1]["failed_reload"] is None) != is_sound:
                time.sleep(0.02)
        assert ask(url, "/v1/locate?inner=1,1&id=a%22")[1]["id"] == 'a"'
