"""Input past the limits, and runs that are cut off."""

import gzip
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

OUTER = ("--outer", "0,0,10,10")
ROWS = "id,minx,miny,maxx,maxy\n" + "a,1,1,2,2\nb,1,1,20,2\n" * 50_000
DEEP = 200_000


def endless(start, filler):
    return gzip.compress(start) + gzip.compress(filler * (1 << 20)) * 2000


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    page = '<Page WIDTH="9" HEIGHT="9"><String HPOS="&e12;" VPOS="0" WIDTH="1" HEIGHT="1"/></Page>'
    return f'<!DOCTYPE alto [<!ENTITY e0 "1">{entities}]><alto>{page}</alto>'


HOSTILE = {
    "collections.geojson": lambda: (
        '{"type":"GeometryCollection","geometries":[' * DEEP + "]}" * DEEP
    ),
    "arrays.json": lambda: "[" * DEEP + "]" * DEEP,
    "collections.csv": lambda: f'wkt\n"{"GEOMETRYCOLLECTION(" * DEEP}POINT(1 1){")" * DEEP}"\n',
    "nested.xml": lambda: "<alto>" + "<a>" * 3_000_000,
    "nested.hocr": lambda: "<div>" * 3_000_000,
    "entities.xml": laughs,
    "exponent.csv": lambda: "x,y\n1e-999999999,1\n",
    "quote.csv": lambda: 'x,y\n"1,1\n' + "1,1\n" * 1000,
    "columns.csv": lambda: "x,y" + ",a" * 70_000 + "\n1,1\n",
    "fields.json": lambda: '[{"x": 1, "y": 1}, {' + '"a": 1, ' * 70_000 + '"x": 1, "y": 1}]',
    "numbers.txt": lambda: "0" + " 0.5" * 70_000,
    "elements.xml": lambda: "<alto>" + "<a/>" * 2_000_001 + "</alto>",
    "line.csv.gz": lambda: endless(b"x,y\n1,", b"1"),
    "quote.csv.gz": lambda: endless(b'x,y\n"', b"a"),
    "string.geojson.gz": lambda: endless(b'{"type":"FeatureCollection","features":[{"id":"', b"a"),
    "coco.json.gz": lambda: endless(b'{"images":[{"id":1}],"annotations":[{"image_id":"', b"a"),
    "line.txt.gz": lambda: endless(b"0 0.5 0.5 0.1 0.", b"1"),
    "text.xml.gz": lambda: endless(b"<alto>", b"a"),
    "bomb.parquet.gz": lambda: endless(b"PAR1", b"\0"),
    "zeros.parquet.gz": lambda: gzip.compress(b"\0" * 99),
}
REFUSALS = {
    **dict.fromkeys(["collections.geojson", "arrays.json", "collections.csv"], "256 levels"),
    **dict.fromkeys(["nested.xml", "nested.hocr"], "256 levels"),
    "entities.xml": '"&e12;", which is not a number',
    "exponent.csv": "4 digits of exponent",
    "quote.csv": "the row has a quote that never closes",
    "columns.csv": "limit of 65536 columns",
    "fields.json": "limit of 65536 fields",
    "numbers.txt": "limit of 65536 numbers",
    "elements.xml": "limit of 2000000 elements",
    "bomb.parquet.gz": "limit of 250 times",
    "zeros.parquet.gz": "damaged",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_input_past_a_limit_is_refused_in_bounded_memory(run, name):
    content = HOSTILE[name]()
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    done = run(
        "scan",
        name,
        *OUTER,
        "--threads",
        "2",
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9)),
    )
    said = done.stdout + done.stderr
    assert name in said and REFUSALS.get(name, "limit of 256 MiB") in said and len(said) < 700


def test_a_full_disk_leaves_the_earlier_output(run):
    Path("a.csv").write_text(ROWS)
    Path("b.csv").write_text("earlier")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))

    assert (
        "b.csv"
        in run("filter", "a.csv", *OUTER, "-o", "b.csv", status=2, preexec_fn=small_disk).stderr
    )
    assert Path("b.csv").read_text() == "earlier" and len(os.listdir()) == 2


@pytest.mark.parametrize("words", [["filter"], ["scan", "--json"]])
def test_a_closed_pipe_is_quiet(binary, tmp_path, words):
    (tmp_path / "a.csv").write_text(ROWS)
    with subprocess.Popen(
        [binary, *words, tmp_path / "a.csv", *OUTER], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("stop", "status"),
    [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGQUIT, 131), (signal.SIGKILL, -9)],
)
def test_a_signal_leaves_the_earlier_output(binary, tmp_path, stop, status):
    (target := tmp_path / "b.csv").write_text("earlier")
    with subprocess.Popen(
        [binary, "filter", "-", *OUTER, "-o", target], stdin=subprocess.PIPE
    ) as process:
        process.stdin.write(ROWS.encode())
        process.stdin.flush()
        while not any(path.stat().st_size for path in tmp_path.glob(".boxnest-*/b.csv")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(stop)
        assert process.wait() == status
    assert target.read_text() == "earlier"
    assert stop == signal.SIGKILL or os.listdir(tmp_path) == ["b.csv"]


def test_a_signal_that_is_ignored_stays_so(binary, tmp_path):
    command = ["nohup", binary, "filter", "-", *OUTER, "-o", tmp_path / "b.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(ROWS.encode())
        process.send_signal(signal.SIGHUP)
        process.communicate(ROWS.encode())
    assert process.returncode == 0


def test_a_report_that_cannot_be_written_leaves_the_earlier_output(binary, tmp_path):
    (tmp_path / "a.csv").write_text(ROWS)
    (tmp_path / "b.csv").write_text("earlier")
    for flags in "--html /dev/full", "--json >/dev/full":
        line = f"{binary} filter a.csv --outer 0,0,9,9 -o b.csv {flags}"
        assert subprocess.run(line, shell=True, cwd=tmp_path).returncode == 2
        assert (tmp_path / "b.csv").read_text() == "earlier"


def test_the_memory_of_a_join_does_not_grow_with_its_pairs(run):
    Path("a.csv").write_text("minx,miny,maxx,maxy\n" + "1,1,2,2\n" * 5000)
    Path("o.csv").write_text("minx,miny,maxx,maxy\n" + "0,0,9,9\n" * 1500)
    limit = lambda: resource.setrlimit(resource.RLIMIT_DATA, (64 * 10**6,) * 2)  # noqa: E731
    words = "join", "a.csv", "--outers", "o.csv", "--threads", "2", "-o", "/dev/null"
    assert "7,500,000 pairs" in run(*words, preexec_fn=limit).stderr


def test_links(run):
    Path("set").mkdir()
    Path("set/a.csv").write_text("x,y\n1,1\n")
    Path("set/up").symlink_to("..")
    Path("alias.txt.link").symlink_to("set/a.csv")
    assert run("scan", "set", *OUTER, "--json").lines()[0]["total"] == 1
    run("filter", "set/a.csv", *OUTER, "-o", "alias.txt.link", status=2)
    Path("set/b.csv").symlink_to("b.csv")
    assert "b.csv" in run("filter", "set", *OUTER, "-o", "new", status=2).stderr
    assert not Path("new").exists()


def test_colour_is_for_terminals_that_want_it(binary):
    def on_terminal(**variables):
        ours, theirs = os.openpty()
        command = [binary, "check", "--outer", "0,0,1,1", "--inner", "0,0,1,1"]
        subprocess.run(command, stdout=theirs, env={"TERM": "xterm", **variables}, check=True)
        return os.read(ours, 999)

    assert b"\x1b[" in on_terminal() and b"\x1b" not in on_terminal(NO_COLOR="1")


def test_coco_from_gzip_is_read_twice_and_its_checksum_counts(run, tmp_path):
    annotations = ",".join(['{"image_id": 1, "bbox": [1, 1, 2, 2]}'] * 20_000)
    images = '[{"id": 1, "width": 9, "height": 9}]'
    packed = gzip.compress(f'{{"images": {images}, "annotations": [{annotations}]}}'.encode())
    Path("a.json.gz").write_bytes(packed)
    Path("b.json.gz").write_bytes(packed[:-8] + b"\0\0\0\0" + packed[-4:])
    env = {"TMPDIR": str(tmp_path)}
    assert run("scan", "a.json.gz", "--json", env=env).lines()[0]["contained"] == 20_000
    assert "b.json.gz" in run("scan", "b.json.gz", status=2, env=env).stderr
    assert len(os.listdir()) == 2
