import re
import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

OUTER = [0, 0, 10, 10]


def test_every_way_to_write_a_check_gives_the_command_s_answer(ask, url, run):
    want = run(
        "check", "--outer", "0,0,10,10", "--inner", "2,2,12.1,8", "--json", status=1
    ).lines()[0]
    names, inner = ["min_x", "min_y", "max_x", "max_y"], [2, 2, 12.1, 8]
    fields = {
        f"{box}_{name}": n
        for box, bounds in [("outer", OUTER), ("inner", inner)]
        for name, n in zip(names, bounds, strict=True)
    }
    for body in (
        fields,
        *(
            {"outer": OUTER, "inner": box}
            for box in (inner, dict(zip(names, inner, strict=True)), "xywh:2,2,10.1,6")
        ),
    ):
        assert ask(url, "/v1/check", body) == (200, want)
    assert ask(url, "/v1/check", {**fields, "tolerance": "21%"})[1]["contains"]


def test_invalid_boxes_get_every_error(ask, url):
    status, answer = ask(
        url, "/v1/check", b'{"outer": [9, 0, 1, 1e999], "inner": [true, 1, 2, null]}'
    )
    assert status == 422 and "contains" not in answer
    assert [error["code"] for error in answer["errors"]] == [
        "inverted",
        "not_finite",
        "not_a_number",
        "missing",
    ]


@pytest.mark.parametrize(
    "path, body, status",
    [
        ("/v1/check", b"outer=1", 400),
        ("/v1/check", b"", 400),
        ("/v1/check", b"[" * 60_000, 400),
        ("/v1/check", [OUTER, OUTER], 422),
        ("/v1/check", b" " * 3_000_000, 413),
        ("/v1/batch", {"outer": OUTER, "inners": [0] * 250_001}, 413),
        ("/v1/batch", {"outer": [1, 1, 0, 0], "inners": [OUTER]}, 422),
        ("/v1/batch", {"outer": OUTER}, 422),
        ("/v1/check", None, 405),
        ("/v2", None, 404),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_are_json(ask, url, path, body, status):
    got, answer = ask(url, path, body)
    assert got == status and answer["errors"][0]["message"]


def test_a_batch_answers_in_order_past_invalid_items(ask, url):
    inners = [[1, 1, 2, 2], [2, 2, 1, 1], None, [1, 1, 11, 2]]
    for body in (
        {"outer": OUTER, "inners": inners},
        {"pairs": [{"outer": OUTER, "inner": inner} for inner in inners]},
    ):
        status, answer = ask(url, "/v1/batch", body)
        assert status == 200 and [result.get("contains") for result in answer["results"]] == [
            True,
            None,
            None,
            False,
        ]
    _, answer = ask(
        url,
        "/v1/batch",
        {"outer": [0, 0, 49_999, 9], "inners": [[i, 0, i, 0] for i in range(100_000)]},
    )
    assert [result["contains"] for result in answer["results"]] == [True] * 50_000 + [
        False
    ] * 50_000


def test_idle_and_slow_clients_time_out_and_starve_nobody(ask, url):
    address = urlsplit(url)
    clients = [
        socket.create_connection((address.hostname, address.port), timeout=60) for _ in range(100)
    ]
    for client in clients[::2]:
        client.sendall(b"POST /v1/check HTTP/1.1\r\nHost:")
    assert ask(url, "/healthz") == (200, {"status": "ok"})
    for client in clients:
        with client:
            assert client.recv(12) in (b"", b"HTTP/1.1 408")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly(ask, serving, stop):
    with serving() as (process, url):
        ask(url, "/healthz")
        process.send_signal(stop)
        assert process.wait(timeout=30) == 0


def test_a_port_in_use_names_the_flag(url, run):
    assert "--bind" in run("serve", "--bind", urlsplit(url).netloc, status=2).stderr


def test_the_openapi_document_matches_the_behaviour(serving, tmp_path):
    # A schema cannot say that min ≤ max, so a request that fits it may still get 422.
    (tmp_path / "schemathesis.toml").write_text(
        '[checks.positive_data_acceptance]\nexpected-statuses = ["200", "422"]\n'
    )
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        "--checks=all",
        "--seed=1",
        "--max-examples=40",
    ]
    (tmp_path / "outers.csv").write_text("minx,miny,maxx,maxy\n0,0,10,10\n")
    with serving("--outers", tmp_path / "outers.csv") as (_, url):
        command.append(url + "openapi.json")
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_batches_share_a_bounded_memory(serving):
    large = b'{"pairs": [{}]' + b" " * (60 << 20) + b"}"
    wordy = b'{"pairs": [' + b",".join([b"{}"] * 60_000) + b"]}"

    def status(body):
        try:
            with urllib.request.urlopen(url + "v1/batch", body) as answer:
                return answer.status, answer.read().count(b'"errors"')
        except urllib.error.HTTPError as error:
            return error.status, error.headers["Retry-After"]

    with serving() as (process, url), ThreadPoolExecutor(12) as pool:
        answers = pool.map(status, [wordy] * 2 + [large] * 10)
        assert urllib.request.urlopen(url + "healthz").status == 200
        assert {(200, 1)} <= set(answers) <= {(200, 1), (200, 60_000), (503, "5")}
        peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        assert int(peak[1]) < 200_000


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("127.0.0.1", 200),
        ("[::1]:8080", 200),
        ("Maps.Example.org:443", 200),
        ("other.example.org", 403),
        ("localhost.example.org", 403),
        ("other.example.org@localhost", 403),
    ],
)
def test_on_a_loopback_address_only_known_names_are_answered(serving, host, status):
    with serving("--allow-host", "maps.example.org") as (_, url):
        connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
        connection.request("GET", "/healthz", headers={"Host": host})
        assert connection.getresponse().status == status
