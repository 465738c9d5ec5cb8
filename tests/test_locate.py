import json
import signal
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

FENCES = "name,minx,miny,maxx,maxy\ndepot,0,0,10,10\nyard,0,0,5,5\nport,10,0,20,10\n"


@pytest.fixture
def fences(tmp_path):
    path = tmp_path / "fences.csv"
    path.write_text(FENCES)
    return path


def test_an_answer_is_the_record_of_a_scan(ask, serving, run, fences, tmp_path):
    boxes = [[1, 1, 2, 2], [8, 1, 16, 3], [50, 50, 60, 60], [2, 2, 1, 1]]
    (tmp_path / "a.json").write_text(json.dumps([{"xyxy": box} for box in boxes]))
    for more in [], ["--union", "--tolerance", "1"]:
        flags = "--outers", fences, "--outer-id", "name", *more
        scan = run("scan", tmp_path / "a.json", *flags, "--all-outers", "--all", "--json", status=2)
        about_files = "type", "file", "record", "line", "id"
        want = [{k: v for k, v in r.items() if k not in about_files} for r in scan.lines()[:3]]
        with serving(*flags) as (_, url):
            *valid, invalid = ask(url, "/v1/locate", {"inners": boxes})[1]["results"]
            assert valid == want and invalid["errors"][0]["code"] == "inverted"
            assert ask(url, "/v1/locate", {"inner": boxes[1]}) == (200, want[1])
            assert ask(url, "/v1/locate?inner=8,1,16,3") == (200, want[1])
            assert ask(url, "/v1/locate", {"inner": boxes[3]})[0] == 422
            assert ask(url, "/v1/locate", {"inner": boxes[0], "tolerance": 5})[0] == 422
            assert len(ask(url, "/v1/locate", {"inners": boxes * 3000})[1]["results"]) == 12_000


@pytest.mark.parametrize(
    "box, corners",
    [
        ([3, 4], [3, 4, 3, 4]),
        ({"lon": 3, "lat": 4}, [3, 4, 3, 4]),
        ({"Latitude": "4", "Longitude": 3, "speed": 9}, [3, 4, 3, 4]),
        ({"west": 1, "south": 2, "east": 3, "north": 4}, [1, 2, 3, 4]),
        ({"minX": 1, "minY": 2, "maxX": 3, "maxY": 4}, [1, 2, 3, 4]),
        ({"x": 1, "y": 2, "width": 2, "height": 2}, [1, 2, 3, 4]),
        ({"xyxy": [1, 2, 3, 4]}, [1, 2, 3, 4]),
        ({"min_x": 1, "min_y": 2, "max_x": 3}, None),
        ({"lon": 3, "lat": None}, None),
        ({"xmin": 1, "ymin": 2, "xmax": 3, "ymax": 4, "zmin": 2, "zmax": 1}, None),
    ],
    ids=str,
)
def test_a_box_may_have_any_names_that_a_file_may(ask, url, box, corners):
    status, answer = ask(url, "/v1/check", {"outer": [0, 0, 9, 9], "inner": box})
    if corners is None:
        assert status == 422
    else:
        assert [
            answer["edges"][e]["inner"] for e in ("min_x", "min_y", "max_x", "max_y")
        ] == corners


def test_without_outers_the_routes_name_the_flag(ask, url):
    for path, body in ("/v1/outers", None), ("/v1/locate?inner=1,1", None), ("/v1/locate", {}):
        status, answer = ask(url, path, body)
        assert status == 404 and "--outers" in answer["errors"][0]["message"]


def test_a_bad_file_keeps_it_from_starting(run, fences):
    for text in FENCES + "bad,5,5,1,1\n", FENCES.split("\n")[0] + "\n":
        fences.write_text(text)
        done = run("serve", "--bind", "127.0.0.1:0", "--outers", fences, status=2)
        assert "fences.csv" in done.stderr and "Serving" not in done.stderr


def test_a_hangup_loads_again_and_no_request_sees_a_mix(ask, serving, fences):
    def version(name):
        return "name,minx,miny,maxx,maxy\n" + "".join(f"{name},0,0,9,9\n" for _ in range(50))

    fences.write_text(version("old"))
    seen, stop = [], threading.Event()
    with serving("--outers", fences, "--outer-id", "name") as (process, url):

        def keep_asking():
            while not stop.is_set():
                results = ask(url, "/v1/locate", {"inners": [[1, 1]] * 20})[1]["results"]
                seen.append({name for result in results for name in result["outer_ids"]})

        asking = threading.Thread(target=keep_asking)
        assert "Holding 50 outers" in process.stderr.readline()
        before = ask(url, "/v1/outers")[1]
        asking.start()
        for text, said in (version("new"), "Holding"), ("name,minx\n", "stay as they were"):
            fences.write_text(text)
            process.send_signal(signal.SIGHUP)
            assert any(said in line for line in process.stderr)
        stop.set()
        asking.join()
        after = ask(url, "/v1/outers")[1]
        assert ask(url, "/v1/locate?inner=1,1")[1]["outer_ids"] == ["new"] * 50
    assert seen and all(len(names) == 1 for names in seen)
    assert (after["count"], after["extent"]) == (50, [0, 0, 9, 9])
    assert after["loaded_at"] > before["loaded_at"]


def test_keys_choose_among_the_outers(ask, serving, fences):
    with serving("--outers", fences, "--on", "name", "--outer-id", "name") as (_, url):
        assert ask(url, "/v1/locate?inner=1,1&key=yard")[1]["outer_ids"] == ["yard"]
        assert ask(url, "/v1/locate", {"inner": [1, 1], "key": "port"})[1]["outcome"] == "outside"
        assert ask(url, "/v1/locate?inner=1,1")[0] == 422


def test_only_the_named_origins_are_allowed(serving, url, run):
    def allowed(address, origin):
        connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
        asked = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        connection.request("OPTIONS", "/v1/check", headers=asked)
        return connection.getresponse().headers["Access-Control-Allow-Origin"]

    assert allowed(url, "https://map.example.org") is None
    with serving("--allow-origin", "https://Map.example.org:443/") as (_, own):
        assert allowed(own, "https://map.example.org") == "https://map.example.org"
        assert allowed(own, "https://other.example.org") is None
    assert "no path" in run("serve", "--allow-origin", "map.example.org", status=2).stderr
