"""Streams that never end, and files whose index is trusted."""

import json
import select
import subprocess

import geopandas
import numpy as np
import pytest
import shapely

POINT = '{"type": "Point", "coordinates": [%d, 1]}\n'
STREAMS = {
    "csv": ("Positions\nx,y\n", "%d,1\n"),
    "json": ("", '{"x": %d, "y": 1}\n'),
    "geojson": ("", POINT),
    "separated": ("", "\x1e" + POINT),
}


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("command", ["scan --all --json", "filter", "join --json"])
def test_each_line_gets_its_result_before_the_next_comes(binary, tmp_path, stream, command):
    (outers := tmp_path / "o.csv").write_text("minx,miny,maxx,maxy\n0,0,999,9\n")
    head, line = STREAMS[stream]
    words = [binary, *command.split(), "-", "--outers", outers]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        for nth in 1, 2, 3:
            run.stdin.write(((head if nth == 1 else "") + line % (700 + nth)).encode())
            wanted, seen = f'"inner":"{nth}"' if "join" in command else str(700 + nth), ""
            while wanted not in seen:
                assert select.select([run.stdout], [], [], 20)[0], seen
                seen += (more := run.stdout.read(4096)).decode()
                assert more
        run.stdin.close()
        assert run.wait() == 0


def test_a_pause_in_a_document_does_not_decide_its_format(binary):
    first = '{"info": {"bbox": [0, 0, 1, 1]},\n"images": [{"id": 1, "width": 9, "height": 9}],\n'
    rest = '"annotations": [{"image_id": 1, "bbox": [5, 5, 5, 1]}]}'
    script = 'printf %s "$1"; sleep 0.2; printf %s "$2"'
    words = ["sh", "-c", f'({script}) | "$0" scan -', binary, first, rest]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 1 and "Read as coco" in done.stdout


@pytest.mark.parametrize("name", ["a.parquet", "a.gpkg", "a.fgb", "plain.parquet"])
def test_a_trusted_index_keeps_the_same_rows(binary, tmp_path, name):
    x, y = np.divmod(np.arange(20_000), 100)
    frame = geopandas.GeoDataFrame(
        {"n": x * 100 + y}, geometry=shapely.box(x, y, x + 2, y + 2), crs=3857
    )
    if is_parquet := name.endswith("parquet"):
        options = {"write_covering_bbox": name == "a.parquet", "data_page_size": 9000}
        frame.to_parquet(tmp_path / name, row_group_size=7000, **options)
    else:
        frame.to_file(tmp_path / name)
    runs = []
    for flags in [], ["--trust-index"]:
        output = tmp_path / f"{len(flags)}{name}"
        words = [
            binary,
            "filter",
            tmp_path / name,
            "--outer",
            "60,10,110,20",
            "--json",
            "-o",
            output,
        ]
        done = subprocess.run([*words, *flags], capture_output=True, text=True, check=True)
        runs.append((geopandas.read_parquet if is_parquet else geopandas.read_file)(output))
    summary = json.loads(done.stdout)
    assert runs[0].equals(runs[1]) and summary["kept"] == len(runs[0]) == 49 * 9
    assert summary["total"] + summary["skipped"] == 20_000
    assert "no index" in done.stderr if name == "plain.parquet" else summary["skipped"] > 19_000
