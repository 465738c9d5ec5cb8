"""`slice`: each window has the pixels and the labels that other tools cut from the whole."""

import io
import json
import random
import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import boxnest
import numpy as np
import pytest
import shapely
from PIL import Image, ImageOps
from pycocotools import mask as masks

SIZE = (97, 70)
WINDOWS = ["--size", "40x32", "--overlap", "9"]


def noise(mode="RGB", size=SIZE):
    rng = np.random.default_rng(1)
    if mode == "I;16":
        return Image.fromarray(rng.integers(0, 65536, size[::-1], np.uint16))
    image = Image.fromarray(rng.integers(0, 256, (*size[::-1], 4), np.uint8))
    if mode.startswith("P"):
        return image.convert("RGB").quantize(int(mode[1:]))
    return image.convert(mode)


def save(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content) if isinstance(content, str) else content.save(path)


def save_coco(annotations, names=("a.png",), path="a.json"):
    images = [
        {"id": nth, "file_name": name, "width": SIZE[0], "height": SIZE[1], "camera": "north"}
        for nth, name in enumerate(names)
    ]
    labels = [{"id": nth + 50, "image_id": 0, **it} for nth, it in enumerate(annotations)]
    save(path, json.dumps({"annotations": labels, "images": images, "info": [1]}, indent=1))


def pieces(path="out/a.json"):
    """Each annotation, after the window that it is in."""
    data = json.loads(Path(path).read_text())
    windows = {image["id"]: image["window"] for image in data["images"]}
    return [(windows[it["image_id"]], it) for it in data["annotations"]]


def window_of(path):
    return [int(bound) for bound in path.stem.split("_")[-4:]]


@pytest.mark.parametrize(
    ("mode", "ending"),
    [
        *[(mode, "png") for mode in ["RGB", "RGBA", "L", "LA", "1", "I;16", "P200", "P9", "P3"]],
        *[(mode, "tif") for mode in ["RGB", "RGBA", "L", "I;16"]],
        ("RGB", "bmp"),
        ("RGB", "webp"),
    ],
)
def test_each_window_is_pillows_crop(run, mode, ending):
    save(f"a.{ending}", noise(mode))
    if ending == "webp":
        noise(mode).save("a.webp", lossless=True)
    save_coco([{"bbox": [1, 1, 5, 5]}], [f"a.{ending}"])
    run("slice", "a.json", *WINDOWS, "-o", "out")
    whole = Image.open(f"a.{ending}")
    files = sorted(Path("out/images").iterdir())
    assert sorted(map(window_of, files)) == sorted(
        boxnest.windows(SIZE, (40, 32), overlap=9).tolist()
    )
    for file in files:
        part = Image.open(file)
        assert (part.mode, part.format) == (whole.mode, whole.format)
        assert np.array_equal(part, whole.crop(window_of(file)))
        assert part.getpalette() == whole.getpalette()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_and_loses_its_exif(run, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Path("set").mkdir()
    noise(size=(4, 3)).resize(SIZE, Image.BICUBIC).save("set/a.jpg", exif=exif, quality=95)
    save("set/a.txt", "0 0.5 0.5 0.2 0.2\n")
    run("slice", "set", *WINDOWS, "-o", "out")
    whole = ImageOps.exif_transpose(Image.open("set/a.jpg"))
    assert len(files := list(Path("out").glob("*.jpg"))) >= 8
    for file in files:
        assert not Image.open(file).getexif()
        difference = np.asarray(Image.open(file), int) - whole.crop(window_of(file))
        assert np.abs(difference).mean() < 3


@pytest.mark.parametrize("is_packed", [True, False])
def test_a_cut_mask_is_the_crop_of_the_whole_one(run, is_packed):
    rng = np.random.default_rng(2)
    wholes = [rng.random(SIZE[::-1]) < share for share in (0.002, 0.5, 0.97, 2)]
    wholes.append(np.pad(np.ones((30, 50), bool), [(5, 35), (20, 27)]))
    annotations = []
    for whole in wholes:
        mask = masks.encode(np.asfortranarray(whole, np.uint8))
        changes = np.flatnonzero(np.diff(whole.T.ravel(), prepend=False))
        runs = np.diff([0, *changes, whole.size]).tolist()
        counts = mask["counts"].decode() if is_packed else runs
        segmentation = {"counts": counts, "size": mask["size"]}
        area = int(whole.sum())
        annotations.append(
            {"segmentation": segmentation, "bbox": masks.toBbox(mask).tolist(), "area": area}
        )
    save_coco(annotations)
    run("slice", "a.json", *WINDOWS, "--labels-only", "-o", "out")
    windows = boxnest.windows(SIZE, (40, 32), overlap=9)
    crops = [whole[y:to_y, x:to_x] for whole in wholes for x, y, to_x, to_y in windows]
    assert len(pieces()) == sum(crop.any() for crop in crops)
    for (x, y, to_x, to_y), piece in pieces():
        mask = piece["segmentation"]
        assert isinstance(mask["counts"], str) == is_packed
        mask = mask if is_packed else masks.frPyObjects(mask, *mask["size"])
        assert np.array_equal(masks.decode(mask), wholes[piece["source_id"] - 50][y:to_y, x:to_x])
        assert (piece["area"], piece["bbox"]) == (masks.area(mask), masks.toBbox(mask).tolist())
    run("scan", "out")


def star(rng):
    x, y = rng.uniform(0, SIZE[0]), rng.uniform(0, SIZE[1])
    angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    reaches = np.array([rng.uniform(3, 25) for _ in angles])
    return np.column_stack([x + reaches * np.cos(angles), y + reaches * np.sin(angles)]).round(2)


def test_polygons_are_what_shapely_leaves_of_them(run):
    rng = random.Random(3)
    shapes = [shapely.MultiPolygon([(star(rng), [])]) for _ in range(40)]
    annotations = []
    for shape in shapes:
        x, y, to_x, to_y = shape.bounds
        ring = np.ravel(shape.geoms[0].exterior.coords[:-1]).tolist()
        box = [x, y, round(to_x - x, 2), round(to_y - y, 2)]
        annotations.append(
            {"segmentation": [ring], "bbox": box, "area": shape.area, "by": {"id": 1}}
        )
    save_coco(annotations)
    run("slice", "a.json", *WINDOWS, "--labels-only", "-o", "out")
    windows = boxnest.windows(SIZE, (40, 32), overlap=9)
    assert len(pieces()) == sum((it & shapely.box(*w)).area > 0 for it in shapes for w in windows)
    for window, piece in pieces():
        wanted = shapes[piece["source_id"] - 50] & shapely.box(*window)
        rings = [np.reshape(ring, (-1, 2)) + window[:2] for ring in piece["segmentation"]]
        assert (shapely.union_all([shapely.Polygon(it) for it in rings]) ^ wanted).area < 1e-6
        x, y, width, height = piece["bbox"]
        corners = np.add([x, y, x + width, y + height], window[:2] * 2)
        assert [*corners, piece["area"]] == pytest.approx([*wanted.bounds, wanted.area])
        assert piece["by"] == {"id": 1}
    run("scan", "out")
    run("scan", "out", "--against", "bbox")


def random_line(rng, kind):
    box = [rng.uniform(0, 1), rng.uniform(0, 1), rng.uniform(0.01, 0.5), rng.uniform(0.01, 0.5)]
    if kind == "yolo-seg":
        return (star(rng) / SIZE).ravel()
    if kind == "yolo-obb":
        line = shapely.LineString([(rng.random(), rng.random()) for _ in range(2)])
        return np.ravel(line.buffer(0.02, cap_style="flat").exterior.coords[:4])
    points = [[box[0] + rng.uniform(-0.5, 0.5) * box[2], box[1], 2] for _ in range(3)]
    return box + (np.ravel(points).tolist() if kind == "yolo-pose" else [])


@pytest.mark.parametrize("kind", ["yolo", "yolo-seg", "yolo-obb", "yolo-pose"])
@pytest.mark.parametrize("source", ["set", "set.zip"])
def test_yolo_trains_as_it_is(run, kind, source):
    rng = random.Random(4)
    for split in "train", "val":
        lines = [" ".join(f"{it:.6f}" for it in random_line(rng, kind)) for _ in range(30)]
        save(f"set/labels/{split}/a.txt", "".join(f"0 {line}\r\n" for line in lines))
        save(f"set/images/{split}/a.png", noise())
    save("set/images/train/empty.png", noise())
    save("set/val.txt", "./images/val/a.png\n")
    shape = "kpt_shape: [3, 3]\n" * (kind == "yolo-pose")
    save("set/data.yaml", f"path: /old/set\ntrain: images/train\nval: val.txt\nnames: [a]\n{shape}")
    shutil.make_archive("set", "zip", "set")
    [counts] = run("slice", source, "--format", kind, *WINDOWS, "-o", "out", "--json").lines()
    assert (counts["total"], counts["windows"], counts["lost"]) == (60, 27, 0)
    assert "path" not in Path("out/data.yaml").read_text()
    listed = Path("out/val.txt").read_text().split()
    assert sorted(Path("out", it) for it in listed) == sorted(Path("out/images/val").iterdir())
    assert len(list(Path("out/images/train").iterdir())) == 18
    scanned = run("scan", "out", "--format", kind, "--images", "out", "--json").lines()[-1]
    assert scanned["contained"] == counts["written"] > 100


def test_yolos_boxes_are_those_of_crop(run):
    rng = random.Random(5)
    boxes = np.round([random_line(rng, "yolo") for _ in range(50)], 6)
    save("set/a.txt", "".join(f"{nth} {x} {y} {w} {h}\n" for nth, (x, y, w, h) in enumerate(boxes)))
    save("set/a.png", noise())
    run("slice", "set", *WINDOWS, "--min-inside", "30%", "--min-size", "2px", "-o", "out")
    for file in Path("out").glob("*.txt"):
        rule = {"min_inside": 0.3, "min_size": 2, "box_format": "cxcywh"}
        wanted, kept = boxnest.crop(window_of(file), boxes * (SIZE * 2), **rule)
        lines = np.loadtxt(file, ndmin=2)
        assert lines[:, 0].tolist() == kept.tolist()
        assert np.allclose(lines[:, 1:] * (40, 32, 40, 32), wanted, atol=1e-3)


def test_a_label_that_ends_on_a_windows_edge_leaves_no_sliver(run):
    save("set/a.txt", "0 0.166667 0.5 0.333334 0.5\n")
    save("set/a.png", noise(size=(90, 30)))
    [counts] = run("slice", "set", "--size", "30", "--overlap", "0", "-o", "o", "--json").lines()
    assert (counts["written"], counts["clipped"]) == (1, 0)


def test_voc_keeps_its_tree_its_lists_and_its_parts(run):
    def box(*bounds):
        names = "xmin", "ymin", "xmax", "ymax"
        cells = "".join(f"<{name}>{it}</{name}>" for name, it in zip(names, bounds, strict=True))
        return f"<bndbox>{cells}</bndbox>"

    parts = f"<part>{box(31, 2, 35, 6)}</part><part>{box(61, 2, 65, 6)}</part>"
    save(
        "set/Annotations/a.xml",
        f"<annotation><filename>a&amp;b.png</filename><object><name>x</name>{box(30, 1, 70, 9)}"
        f"{parts}</object><object>{box(9, 9, 1, 1)}</object></annotation>",
    )
    save("set/JPEGImages/a&b.png", noise(size=(100, 50)))
    save("set/ImageSets/Main/train.txt", "a  1\n")
    run("slice", "set", "--size", "50", "--overlap", "0", "-o", "out", status=3)
    assert Path("out/ImageSets/Main/train.txt").read_text() == "a_0_0_50_50  1\na_50_0_100_50  1\n"
    root = ElementTree.parse("out/Annotations/a_50_0_100_50.xml")
    assert root.findtext("filename") == "a&b_50_0_100_50.png"
    boxes = [[it.text for it in box] for box in root.iter("bndbox")]
    assert boxes == [["0", "1", "20", "9"], ["11", "2", "15", "6"]]
    run("scan", "out")
    run("scan", "out", "--images", "out")


def test_each_faulty_image_is_named_and_costs_no_other(run):
    names = ["good.png", "gone.png", "short.jpg", "short.png", "small.png", "other.ppm"]
    save_coco([{"bbox": [1, 1, 5, 5], "image_id": nth} for nth in range(len(names))], names)
    for name in "good.png", "short.jpg", "short.png", "other.ppm":
        save(name, noise())
    save("small.png", noise(size=(50, 50)))
    for name in "short.jpg", "short.png":
        Path(name).write_bytes(Path(name).read_bytes()[:2000])
    done = run("slice", "a.json", *WINDOWS, "-o", "out", "--json", status=3)
    assert all(name in done.stderr for name in names[1:])
    [counts] = done.lines()
    assert [counts[it] for it in ("sliced_images", "written", "lost", "invalid")] == [1, 1, 4, 1]
    assert {file.name[:4] for file in Path("out/images").iterdir()} == {"good"}
    run("scan", "out", "--images", "out")


def test_splits_of_coco_stay_apart_and_names_stay_inside(run):
    for split, colour in ("train", "red"), ("val", "blue"):
        save_coco([{"bbox": [1, 1, 5, 5]}], [f"../{split}/a.png"], f"set/labels/{split}.json")
        save(f"set/{split}/a.png", Image.new("RGB", SIZE, colour))
    run("slice", "set", "--size", "99", "-o", "out")
    for split, colour in ("train", (255, 0, 0)), ("val", (0, 0, 255)):
        [image] = json.loads(Path(f"out/labels/{split}.json").read_text())["images"]
        assert ".." not in image["file_name"] and image["camera"] == "north"
        assert Image.open(Path("out/labels/images", image["file_name"])).getpixel((0, 0)) == colour


def test_what_it_refuses_leaves_no_folder(run):
    save("a.csv", "minx,miny,maxx,maxy\n1,1,2,2\n")
    save_coco([{"bbox": [1, 1, 5, 5], "face_box": [2, 2, 2, 2]}], path="faces.json")
    huge = {"images": [{"id": 1, "width": 10**9, "height": 10**9}], "annotations": []}
    save("huge.json", json.dumps(huge))
    for name, word in ("a.csv", "csv"), ("faces.json", "--no-parts"), ("huge.json", "limit"):
        flags = "--size", "9", "--labels-only", "--allow-empty", "-o", "out"
        assert word in run("slice", name, *flags, status=2).stderr
        assert not Path("out").exists()


def test_the_page_draws_what_was_lost_and_keeps_names_text(run):
    save_coco([{"bbox": [1, 1, 90, 60]}, {"bbox": [1, 1, 5, 5]}], ["<b>.png"])
    save("<b>.png", noise())
    run("slice", "a.json", *WINDOWS, "--min-inside", "90%", "-o", "out", "--html", "a.html")
    page = Path("a.html").read_text()
    assert [page.count(f'<rect class="{it}"') for it in ("window", "whole", "lost")] == [9, 1, 1]
    assert "&lt;b&gt;.png" in page and "data:image/jpeg" in page


def test_python_slices_as_the_command_does(run):
    save_coco([{"bbox": [30, 1, 20, 5]}], ["a.png", "gone.png"])
    with zipfile.ZipFile("set.zip", "w") as archive:
        archive.write("a.json")
        noise().save(image := io.BytesIO(), "PNG")
        archive.writestr("a.png", image.getvalue())
    with pytest.warns(UserWarning, match="gone.png"):
        report = boxnest.slice("set.zip", "out", size=(40, 32), overlap=9, drop_empty=True)
    assert (report.ok, report.windows, report.written, report.clipped) == (False, 2, 2, 2)
