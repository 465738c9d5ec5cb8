"""Labels beside real images, and cut polygons beside shapely and pycocotools."""

import json
import struct
import subprocess
import zlib

import boxnest
import numpy as np
import pytest
import shapely
from PIL import Image
from pycocotools.coco import COCO


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(tmp_path, name, content):
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, tuple):
        exif = Image.Exif()
        exif[274] = content[2]
        Image.new("RGB", content[:2], "teal").save(path, exif=exif)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def coco(names, annotations=None, size=(64, 48)):
    images = [
        {"id": i, "file_name": name, "width": size[0], "height": size[1]}
        for i, name in enumerate(names)
    ]
    annotations = annotations or [{"image_id": i, "bbox": [0, 0, 9, 9]} for i in range(len(names))]
    listed = [{"id": i, "image_id": 0, "category_id": 1, **it} for i, it in enumerate(annotations)]
    return {"images": images, "annotations": listed, "categories": [{"id": 1, "name": "cat"}]}


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif", "bmp", "gif"])
def test_sizes_come_from_the_image_as_it_is_shown(tmp_path, kind):
    write(tmp_path, f"pics/2024/a.{kind}", (64, 48, 6))
    labels = write(tmp_path, "a.json", coco([f"A.{kind}"]))
    is_turned = kind not in ("bmp", "gif")
    report = boxnest.scan(labels, images="pics", records="all")
    assert report.records[0]["outer"] == ([0, 0, 48, 64] if is_turned else [0, 0, 64, 48])
    assert report.images == {"read": 1, "missing": 0, "wrong_size": is_turned}
    assert [wrong["actual"] for wrong in report.wrong_sizes] == [[48, 64]] * is_turned
    assert boxnest.scan(labels, images="pics", no_exif=True).images["wrong_size"] == 0


def test_which_image_a_label_means(tmp_path):
    for name, width in ("pics/x/a.png", 10), ("pics/y/a.png", 20), ("secret.png", 30):
        write(tmp_path, name, (width, 9, 1))
    write(tmp_path, "pics/empty.png", "")
    names = [
        "y/a.png",
        "D:\\old\\x\\a.png",
        "a.png",
        "../secret.png",
        str(tmp_path / "secret.png"),
        "empty.png",
    ]
    report = boxnest.scan(write(tmp_path, "a.json", coco(names)), images="pics", records="all")
    assert [record["outer"][2] for record in report.records[:2]] == [20, 10]
    errors = [record["errors"][0]["message"] for record in report.records[2:]]
    assert all(
        words in error
        for words, error in zip(
            ["could be", "not under", "not under", "cannot be read"], errors, strict=True
        )
    )


def test_a_yolo_data_set_from_scan_to_training(tmp_path, binary):
    write(tmp_path, "set/data.yaml", "names: [cat, 'traffic light']\nkpt_shape: [3, 2]\n")
    for split, width in ("train", 100), ("val", 200):
        write(tmp_path, f"set/images/{split}/1.jpg", (width, 50, 1))
        write(tmp_path, f"set/labels/{split}/1.txt", "1 0.9 0.5 0.4 0.2 0.9 0.5 1.05 0.5 0 0\n")
    flags = ["--format", "yolo-pose", "--parts", "--images", "set/images"]
    done = subprocess.run(
        [binary, "scan", "set", *flags, "--html", "r.html"], capture_output=True, text=True
    )
    assert all(words in done.stdout for words in ['"traffic light"', "(10 px)", "(20 px)"])
    assert (tmp_path / "r.html").read_text().count("data:image/jpeg") == 2
    subprocess.run(
        [binary, "filter", "set", *flags, "--clip", "--link-images", "-o", "new"], check=True
    )
    assert (
        tmp_path / "new/labels/val/1.txt"
    ).read_text() == "1 0.85 0.5 0.3 0.2 0.9 0.5 -0.001 -0.001 0 0\n"
    assert Image.open(tmp_path / "new/images/val/1.jpg").size == (200, 50)


def test_a_huge_header_gives_a_size_and_no_thumbnail(tmp_path, binary):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 90_000, 90_000, 8, 2, 0, 0, 0))
    (tmp_path / "a.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT0") + chunk(b"IEND")
    )
    write(tmp_path, "a.json", coco(["a.png"], [{"bbox": [-1, 0, 80_000, 9]}]))
    done = subprocess.run(
        [binary, "scan", "a.json", "--images", ".", "--html", "r.html"], capture_output=True
    )
    assert done.returncode == 1 and b"90000" in done.stderr
    assert "data:image" not in (tmp_path / "r.html").read_text()


def test_a_swapped_frame_is_told_from_the_whole_file(tmp_path):
    filler = [{"image_id": 2, "bbox": [0, 0, 9, 9]}] * 9000
    slight, far = [{"bbox": [0, 0, 9, height]} for height in (49, 60)]
    other = [{**far, "image_id": 1}, *filler, {"image_id": 1, "bbox": [0, 0, 60, 9]}]
    labels = write(tmp_path, "a.json", coco("abc", [slight, *other, far]))
    report = boxnest.filter(labels, "b.json", clip=True)
    assert (report.unclipped, report.clipped, report.dropped) == (2, 1, 0)
    assert boxnest.filter(labels, "c.json", clip=True, no_exif=True).clipped == 3


def rings(count):
    """Stars, of which half have whole numbers and so touch the frame; and a U around it."""
    rng = np.random.default_rng(1)
    yield np.array(
        [
            [9, 9],
            [-9, 9],
            [-9, -9],
            [70, -9],
            [70, 9],
            [60, 9],
            [60, 5],
            [66, 5],
            [66, -5],
            [-5, -5],
            [-5, 5],
            [9, 5],
        ]
    )
    for nth in range(count):
        angles = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(3, 30)))
        spokes = np.stack([np.cos(angles), np.sin(angles)], 1) * rng.uniform(
            2, 70, (len(angles), 1)
        )
        ring = (rng.uniform(-20, 80, 2) + spokes).round(nth % 2 * 4)
        if shapely.Polygon(ring).is_valid:
            yield ring


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
def test_cut_polygons_are_shapelys(tmp_path):
    polygons, frame = [shapely.Polygon(ring) for ring in rings(1500)], shapely.box(0, 0, 64, 48)
    annotations = [
        {
            "bbox": [*p.bounds[:2], *np.subtract(p.bounds[2:], p.bounds[:2])],
            "area": p.area,
            "segmentation": [[-9, 0, -5, 0, -5, 5]] * (i % 9 == 5)
            + [np.ravel(p.exterior.coords[:-1]).tolist()],
        }
        for i, p in enumerate(polygons)
    ]
    labels = write(tmp_path, "a.json", coco(["a.jpg"], annotations))
    boxnest.filter(labels, "b.json", clip=True, parts=True, no_exif=True)
    kept = COCO("b.json")
    assert boxnest.scan("b.json", parts=True).ok and len(kept.anns) > 500
    assert boxnest.scan("b.json", against="bbox", tolerance=1e-12).ok
    for nth, polygon in enumerate(polygons):
        pieces = [part for part in shapely.get_parts(polygon & frame) if part.area > 0]
        assert (nth in kept.anns) == bool(pieces)
        if pieces:
            got, want = kept.anns[nth], shapely.MultiPolygon(pieces)
            area = sum(
                shapely.Polygon(np.reshape(ring, (-1, 2))).area for ring in got["segmentation"]
            )
            assert [area, got["area"]] == pytest.approx([want.area] * 2, abs=1e-9, rel=0)
            x, y, width, height = got["bbox"]
            assert nth % 9 == 5 or [x, y, x + width, y + height] == pytest.approx(
                want.bounds, abs=1e-9
            )
            assert kept.annToMask(got).shape == (48, 64)


def test_a_yolo_polygon_in_pieces_stays_one_ring(tmp_path):
    polygons = [shapely.Polygon(ring / 64) for ring in rings(300)]
    lines = (" ".join(map(str, [i, *np.ravel(p.exterior.coords)])) for i, p in enumerate(polygons))
    boxnest.filter(
        write(tmp_path, "a.txt", "\n".join(lines)), "b.txt", clip=True, format="yolo-seg"
    )
    assert len(kept := (tmp_path / "b.txt").read_text().splitlines()) > 100
    for nth, *numbers in map(str.split, kept):
        got = shapely.Polygon(np.array(numbers, float).reshape(-1, 2))
        assert got.area == pytest.approx(
            (polygons[int(nth)] & shapely.box(0, 0, 1, 1)).area, abs=1e-9
        )
