"""Each test states the rule of a tool's loader, and holds `filter`'s output to it."""

import json
import os
import random
import re
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
import yaml
from PIL import Image

CORNERS = ["xtl", "ytl", "xbr", "ybr"]


def import_cvat(path, frames):
    """Only keyframes are read. A box moves straight to the next, until one is outside."""
    shown = {}
    for track in ET.parse(path).iter("track"):
        keys = [shape for shape in track if shape.get("keyframe") == "1"]
        assert keys, "the importer fails on a track with no keyframe"
        assert keys[0].get("outside") == "0"
        for key, following in zip(keys, [*keys[1:], None], strict=True):
            start = int(key.get("frame"))
            end = frames if following is None else int(following.get("frame"))
            assert start < end
            first = [float(key.get(name)) for name in CORNERS]
            last = first if following is None else [float(following.get(name)) for name in CORNERS]
            for frame in range(start, end if key.get("outside") == "0" else start):
                share = (frame - start) / (end - start)
                box = [a + (b - a) * share for a, b in zip(first, last, strict=True)]
                shown[track.get("id"), frame] = [round(bound, 6) for bound in box]
    return shown


def random_track(rng, number, frames):
    """As CVAT exports it: a shape for every frame in sight, of which few are keyframes."""
    shapes = []
    x = rng.randrange(-30, 120)
    speed = 0
    frame = rng.randrange(5)
    is_key = True
    while frame < frames:
        is_end = not is_key and rng.random() < 0.08
        is_key = is_key or is_end or frame == frames - 1 or rng.random() < 0.2
        flags = f'frame="{frame}" outside="{is_end:d}" keyframe="{is_key:d}"'
        shapes.append(f'<box {flags} xtl="{x}" ytl="10" xbr="{x + 20}" ybr="20"/>')
        if is_key:
            speed = rng.randrange(-25, 26)
        x += speed
        frame += rng.randrange(2, 5) if is_end else 1
        is_key = is_end
    return f'<track id="{number}" label="car">' + "\n".join(shapes) + "</track>\n"


@pytest.mark.parametrize("clip", [[], ["--clip", "--no-exif"]], ids=["drop", "clip"])
def test_cvat_imports_just_the_boxes_that_were_kept(run, clip):
    rng = random.Random(1)
    size = "<original_size><width>100</width><height>100</height></original_size>"
    tracks = "".join(random_track(rng, number, 30) for number in range(150))
    Path("a.xml").write_text(f"<annotations><meta><task>{size}</task></meta>{tracks}</annotations>")
    run("filter", "a.xml", "-o", "kept.xml", "--rejects", "rejects.xml", *clip)

    kept = {}
    rejected = {}
    for place, (left, top, right, bottom) in import_cvat("a.xml", 30).items():
        if (right > 0 and left < 100) if clip else (left >= 0 and right <= 100):
            kept[place] = [max(left, 0), top, min(right, 100), bottom]
        else:
            rejected[place] = [left, top, right, bottom]
    assert min(len(kept), len(rejected)) > 500
    assert import_cvat("kept.xml", 30) == kept
    assert import_cvat("rejects.xml", 30) == rejected


def baselines(path):
    """Where each line's baseline crosses x = 300. It is measured from the box's bottom left."""
    titles = re.findall(
        r"id='(\w+)' title='bbox ([^;]+); baseline ([^']+)'", Path(path).read_text()
    )
    heights = {}
    for name, box, baseline in titles:
        left, _, _, bottom = map(int, box.split())
        slope, offset = baseline.split()
        heights[name] = bottom + int(offset) + float(slope) * (300 - left)
    return heights


@pytest.mark.parametrize(
    "how", [["--grow", "--against", "parent"], ["--clip", "--outer", "150,0,400,305"]], ids=str
)
def test_a_baseline_stays_where_it_is_on_the_page(run, how):
    rng = random.Random(2)
    lines = []
    for number in range(100):
        left = rng.randrange(100, 200)
        bottom = rng.randrange(290, 320)
        word = f"{left - rng.randrange(60)} 280 390 {bottom + rng.randrange(20)}"
        baseline = f"{rng.randrange(-40, 40) / 1000} {rng.randrange(-9, 1)}"
        lines.append(
            f"<p class='ocr_line' id='l{number}' "
            f"title='bbox {left} 280 390 {bottom}; baseline {baseline}'>"
            f"<i class='ocrx_word' title='bbox {word}'>a</i></p>"
        )
    page = "<div class='ocr_page' title='bbox 0 0 500 500'>" + "\n".join(lines) + "</div>"
    Path("a.hocr").write_text(f"<html><body>{page}</body></html>")
    run("filter", "a.hocr", "-o", "b.hocr", *how)
    assert Path("a.hocr").read_text() != Path("b.hocr").read_text()
    assert baselines("b.hocr") == pytest.approx(baselines("a.hocr"), abs=0.5001)


def ultralytics_splits(path):
    """A split is joined to `path`, or the file's folder. Only a missing one loses its `../`."""
    data = yaml.safe_load(path.read_text())
    root = Path(data.get("path") or path.parent)
    for name in "train", "val":
        if isinstance(data[name], list):
            yield from ((root / split).resolve() for split in data[name])
        elif (root / data[name]).resolve().exists() or not data[name].startswith("../"):
            yield (root / data[name]).resolve()
        else:
            yield (root / data[name][3:]).resolve()


@pytest.mark.parametrize("output", ["clean", "set/clean"])
@pytest.mark.parametrize(
    "settings",
    [
        "train: ../train/images\nval: ../valid/images # Roboflow's",
        "train: train/images\nval: './valid/images'",
        "train: ../set/train/images\nval: [../set/valid/images]",
        "train: HERE/set/train/images\nval:\n  - HERE/set/valid/images",
        "path: HERE/set\ntrain: train/images\nval: valid/images",
        "path: HERE\ntrain: set/train/images\nval: set/valid/images",
        "path: HERE/set/train\ntrain: images\nval: ../valid/images",
    ],
)
def test_the_trainer_finds_the_new_labels(run, tmp_path, settings, output):
    for split in "train", "valid":
        for kind in "images", "labels":
            Path("set", split, kind).mkdir(parents=True)
        Image.new("RGB", (8, 8)).save(f"set/{split}/images/a.jfif", "JPEG")
        Path("set", split, "labels/a.txt").write_text("0 0.95 0.5 0.2 0.2\n")
    Path("set/data.yaml").write_text(settings.replace("HERE", str(tmp_path)) + "\nnc: 1\n")
    old = list(ultralytics_splits(Path("set/data.yaml")))
    assert old == [tmp_path / "set" / split / "images" for split in ("train", "valid")]

    run("filter", "set", "--clip", "--link-images", "-o", output)
    new = list(ultralytics_splits(Path(output, "data.yaml")))
    assert new == [tmp_path / output / split / "images" for split in ("train", "valid")]
    for link in (folder / "a.jfif" for folder in new):
        assert link.is_file()
        assert not os.path.isabs(os.readlink(link))


@pytest.mark.parametrize("stride", [2, 3])
def test_the_trainer_takes_every_pose_that_was_cut(run, stride):
    """It drops an image for a coordinate beyond -0.01 to 1.01, whatever its visibility."""
    rng = random.Random(3)

    def keypoint():
        point = [round(rng.uniform(-0.3, 1.3), 3) for _ in range(2)]
        return rng.choice([point, point, [0, 0]]) + [rng.randrange(3)] * (stride - 2)

    def labelled(numbers):
        return numbers[2] > 0 if stride == 3 else min(numbers) >= 0

    poses = [[keypoint() for _ in range(4)] for _ in range(300)]
    lines = ["0 0.5 0.5 0.2 0.2 " + " ".join(str(n) for k in pose for n in k) for pose in poses]
    Path("set/labels").mkdir(parents=True)
    Path("set/data.yaml").write_text(f"kpt_shape: [4, {stride}]\nnc: 1\n")
    Path("set/labels/a.txt").write_text("\n".join(lines) + "\n")
    run("filter", "set", "--parts", "--clip", "-o", "clean")
    for pose, line in zip(poses, Path("clean/labels/a.txt").read_text().splitlines(), strict=True):
        numbers = [float(word) for word in line.split()[5:]]
        assert len(numbers) == 4 * stride
        for nth, old in enumerate(pose):
            new = numbers[nth * stride : (nth + 1) * stride]
            assert all(-0.01 <= number <= 1.01 for number in new[:2])
            stays = labelled(old) and all(0 <= number <= 1 for number in old[:2])
            assert new == old if stays else not labelled(new)


def test_images_without_labels_are_looked_for_and_namesakes_are_not_taken(run):
    for folder in "pics/train", "pics/val":
        Path(folder).mkdir(parents=True)
    Image.new("RGB", (8, 6)).save("pics/train/1.png")
    names = ["train/1.png", "1.png", "C:\\data\\val\\1.png", "val/1.png", "test/1.png"]
    images = [
        {"id": nth, "file_name": name, "width": 6, "height": 8} for nth, name in enumerate(names)
    ]
    labels = [{"id": 1, "image_id": 0, "bbox": [1, 1, 2, 2]}]
    Path("a.json").write_text(json.dumps({"images": images, "annotations": labels}))
    done = run("scan", "a.json", "--images", "pics", "--json", "--html", "r.html")
    summary = done.lines()[-1]
    assert summary["images"] == {"read": 1, "missing": 2, "wrong_size": 1}
    assert summary["wrong_sizes"][0]["image"] == "pics/train/1.png"
    assert "--no-exif" in done.stderr
    assert "resized" not in done.stderr
    header, rest = Path("r.html").read_text().split("</header>")
    assert "2 images are missing" in header
    assert rest.index("val/1.png") < rest.index("What was checked")


def test_a_report_is_written_even_if_the_reader_of_the_results_goes_away(binary, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n" + "5,5\n" * 50_000)
    command = [binary, "scan", "a.csv", "--outer", "0,0,1,1", "--json", "--html", "r.html"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.wait() == 141
    assert "0 of 50,000" in (tmp_path / "r.html").read_text()
