"""What is peculiar to Windows. `scripts/check-release` runs this with the command under Wine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
TABLE = "min_x,min_y,max_x,max_y\r\n1,1,2,2\r\n1,1,12,2\r\n"
OUTER = "--outer", "0,0,10,10"


def files_of(done):
    return [line["file"] for line in done.lines()[:-1]]


@pytest.fixture
def tables(run):
    Path("my maps [old]").mkdir()
    for name in "a.csv", "B.CSV", "süd.csv":
        Path("my maps [old]", name).write_text(TABLE, newline="")


def test_backslashes_and_drive_letters(run, tables):
    for folder in ".", "Z:" + str(Path.cwd()).replace("/", "\\"):
        path = rf"{folder}\my maps [old]\süd.csv"
        assert files_of(run("scan", path, *OUTER, "--json", status=1)) == [path]
        run("filter", path, *OUTER, "-o", rf"{folder}\kept.csv")
        assert Path("kept.csv").read_bytes() == TABLE.encode().removesuffix(b"1,1,12,2\r\n")


def test_patterns_are_expanded_in_paths_alone(run, tables):
    done = run("scan", r"my maps [old]\*.csv", *OUTER, "--json", status=1)
    names = sorted(file.split("\\")[-1] for file in files_of(done))
    assert names == ["B.CSV", "a.csv", "süd.csv"]
    assert "*.json: no such file" in run("scan", "*.json", *OUTER, status=2).stderr

    Path("a.json").write_text('{"pages": [{"bbox": [1, 1, 2, 2]}]}')
    assert run("scan", "*.json", "--key", "**", *OUTER, "--json").lines()[-1]["total"] == 1


def test_annotations_have_forward_slashes(run, tables):
    done = run("scan", r".\my maps [old]\a.csv", *OUTER, "--annotations", "gitlab", status=1)
    assert json.loads(done.stdout)[0]["location"]["path"] == "my maps [old]/a.csv"


def test_a_target_that_is_open_stays_whole(run, tables):
    Path("kept.csv").write_text("earlier")
    hold = ["wine", os.environ["HOLD"], "kept.csv"]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"held"
        done = run("filter", r"my maps [old]\a.csv", *OUTER, "-o", "kept.csv", status=2)
    assert "kept.csv" in done.stderr and "close" in done.stderr
    assert Path("kept.csv").read_text() == "earlier"
    assert sorted(os.listdir()) == ["kept.csv", "my maps [old]"]


def test_the_input_is_known_under_any_spelling(run):
    Path("a.csv").write_text(TABLE, newline="")
    os.link("a.csv", "linked.csv")
    for output in "A.CSV", r".\a.csv", "linked.csv":
        run("filter", "a.csv", *OUTER, "-o", output, status=2)
    assert Path("a.csv").read_bytes() == TABLE.encode()


def test_images_are_found_and_linked(run):
    shutil.copytree(EXAMPLES / "dataset", "set")
    run("filter", ".\\set\\", "--images", "set", "--clip", "--link-images", "-o", "clean")
    image = Path("images/train/street.png")
    assert Path("clean", image).samefile(Path("set", image))
    assert "\\" not in Path("clean/data.yaml").read_text()
    assert run("scan", "clean", "--images", "clean", "--json").lines()[-1]["contained"] == 3
