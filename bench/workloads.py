"""Seeded synthetic data. Each file is made once, under `data/`."""

import io
import json
import subprocess
import zipfile
from collections.abc import Callable
from functools import wraps
from pathlib import Path

import geopandas
import numpy as np
import polars
import shapely
import xlsxwriter
from PIL import Image

DATA = Path(__file__).parent / "data"


def cached(extension: str) -> Callable[[Callable[..., object]], Callable[..., Path]]:
    def decorate(make: Callable[..., object]) -> Callable[..., Path]:
        @wraps(make)
        def path_to(*arguments: object) -> Path:
            path = DATA / ("-".join(map(str, [make.__name__, *arguments])) + extension)
            done = path.with_name(path.name + ".done")
            if not done.exists():
                DATA.mkdir(exist_ok=True)
                make(path, *arguments)
                done.touch()
            return path

        return path_to

    return decorate


def random_boxes(count: int) -> np.ndarray:
    rng = np.random.default_rng(1)
    corners = rng.uniform(0, 1000, (count, 2))
    return np.hstack([corners, corners + rng.uniform(0, 10, (count, 2))])


def join_side(shape: str, count: int, outers: int, is_outer: bool) -> np.ndarray:
    rng = np.random.default_rng(2 + is_outer)
    step = 1000 / outers**0.5
    corners = rng.uniform(0, 1000, (count, 2))
    sizes = rng.uniform(*((0.5, 1.7) if is_outer else (0, 0.2)), (count, 2)) * step
    if shape == "clustered":
        shared = np.random.default_rng(4)
        centres = shared.uniform(0, 1000, (200, 2))
        spreads = shared.lognormal(2.3, 0.5, 200)
        weights = 1 / np.arange(1, 201)
        cluster = rng.choice(200, count, p=weights / weights.sum())
        corners = rng.normal(centres[cluster], spreads[cluster, None])
        sizes = rng.lognormal(np.log(step * (0.2 if is_outer else 0.02)), 0.6, (count, 2))
        if is_outer:
            corners[:10] = rng.uniform(0, 684, (10, 2))
            sizes[:10] = 316
    elif is_outer and shape == "identical":
        corners[:] = 500
        sizes[:] = 20
    elif is_outer and shape == "nested":
        sizes[:] = rng.uniform(0, 40, (count, 1))
        corners = 500 - sizes / 2
    elif is_outer and shape == "thin":
        for axis in (0, 1):
            corners[axis::2, axis] = 0
            sizes[axis::2, axis] = 1000
            sizes[axis::2, 1 - axis] = step / 20
    elif is_outer and shape == "points":
        sizes[:] = 0
    elif shape == "extremes":
        corners = 10 ** rng.uniform(-320, 307, (count, 2))
        sizes = corners * (9 if is_outer else 0.1)
    return np.hstack([corners, corners + sizes])


@cached(".f64")
def boxes(path: Path, count: int) -> None:
    random_boxes(count).tofile(path)


@cached(".f64")
def side(path: Path, shape: str, count: int, outers: int, is_outer: bool) -> None:
    join_side(shape, count, outers, is_outer).tofile(path)


@cached(".f64")
def viewports(path: Path, shape: str, count: int, share: float) -> None:
    """Squares centred on inners, each just large enough to hold a share of them."""
    inners = np.fromfile(side(shape, count, 10_000, False)).reshape(-1, 4)
    sample = inners[:: max(1, round(share * count / 30))].T.copy()
    squares = []
    held = round(share * sample.shape[1])
    for box in inners[: round(20 / share**0.5)]:
        x, y = (box[:2] + box[2:]) / 2
        reach = np.maximum(
            np.maximum(x - sample[0], y - sample[1]), np.maximum(sample[2] - x, sample[3] - y)
        )
        half = np.partition(reach, held)[held]
        squares.append([x - half, y - half, x + half, y + half])
    np.array(squares).tofile(path)


@cached(".csv")
def pandas_table(path: Path, count: int) -> None:
    """Shortest round-trip floats, and a quoted name with a comma."""
    frame = polars.DataFrame(random_boxes(count), ["min_x", "min_y", "max_x", "max_y"])
    name = polars.format("Plot {}, north", "id").alias("name")
    frame.with_row_index("id").select("id", name, *frame.columns).write_csv(path)


@cached(".csv")
def table(path: Path, count: int) -> None:
    frame = polars.DataFrame(random_boxes(count), ["min_x", "min_y", "max_x", "max_y"])
    frame.with_row_index("id").write_csv(path, float_precision=7)


def polygons(count: int) -> geopandas.GeoDataFrame:
    """Twelve vertices each, and three attributes."""
    rng = np.random.default_rng(5)
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    spokes = np.stack([np.cos(angles), np.sin(angles)], axis=1) * rng.uniform(1, 4, (count, 12, 1))
    rings = np.round(rng.uniform(0, 1000, (count, 1, 2)) + spokes, 6)
    ids = np.arange(count)
    attributes = {
        "id": ids,
        "name": np.char.add("parcel ", ids.astype(str)),
        "value": rng.uniform(0, 1e4, count).round(2),
    }
    return geopandas.GeoDataFrame(attributes, geometry=shapely.polygons(rings), crs=3857)


@cached(".geojsonl")
def sequence(path: Path, count: int) -> None:
    features = polygons(count).iterfeatures(drop_id=True)
    path.write_text("".join(json.dumps(feature) + "\n" for feature in features))


@cached(".geojson")
def collection(path: Path, count: int) -> None:
    features = ",\n".join(sequence(count).read_text().splitlines())
    path.write_text(f'{{"type": "FeatureCollection", "features": [\n{features}\n]}}\n')


@cached(".parquet")
def geoparquet(path: Path, count: int) -> None:
    polygons(count).to_parquet(path, row_group_size=100_000)


@cached("")
def sorted_map(path: Path, count: int) -> None:
    path.mkdir(exist_ok=True)
    frame = polygons(count)
    frame = frame.iloc[frame.hilbert_distance().argsort()].reset_index(drop=True)
    frame.to_parquet(path / "a.parquet", row_group_size=100_000, write_covering_bbox=True)
    for name in "a.gpkg", "a.fgb":
        frame.to_file(path / name, use_arrow=True)


@cached("")
def container(path: Path, count: int, extension: str) -> None:
    path.mkdir(exist_ok=True)
    subprocess.run(
        [
            "ogr2ogr",
            "-a_srs",
            "EPSG:3857",
            "-nln",
            "parcels",
            path / f"parcels.{extension}",
            collection(count),
        ],
        check=True,
    )


@cached(".json")
def coco(path: Path, count: int) -> None:
    rng = np.random.default_rng(6)
    images = count // 7 + 1
    boxes = np.round(rng.uniform(0, 1, (count, 4)) * [440, 290, 210, 200], 2).tolist()
    with path.open("w") as file:
        listed = [
            {"id": i, "file_name": f"{i:012}.jpg", "width": 640, "height": 480}
            for i in range(images)
        ]
        file.write(f'{{"images": {json.dumps(listed)}, "annotations": [')
        for i, box in enumerate(boxes):
            outline = np.round(rng.uniform(0, 480, 2 * rng.integers(8, 45)), 2).tolist()
            annotation = {
                "segmentation": [outline],
                "area": box[2] * box[3], "iscrowd": 0, "image_id": int(rng.integers(images)),
                "bbox": box, "category_id": i % 80, "id": i,
            }  # fmt: skip
            file.write((", " if i else "") + json.dumps(annotation))
        file.write(
            f'], "categories": {json.dumps([{"id": i, "name": f"class {i}"} for i in range(80)])}}}'
        )


@cached("")
def photos(path: Path, count: int) -> None:
    """JPEGs of 640 by 480 with an EXIF block, and a COCO file with a box on each."""
    path.mkdir(exist_ok=True)
    noise = np.random.default_rng(8).integers(0, 256, (30, 40, 3), np.uint8)
    exif = Image.Exif()
    jpeg = io.BytesIO()
    exif.update({271: "Maker", 272: "Model", 274: 1, 306: "2020:01:01 00:00:00"})
    Image.fromarray(noise).resize((640, 480)).save(jpeg, "JPEG", exif=exif)
    images = [
        {"id": i, "file_name": f"{i:012}.jpg", "width": 640, "height": 480} for i in range(count)
    ]
    for image in images:
        (path / str(image["file_name"])).write_bytes(jpeg.getvalue())
    annotations = [{"id": i, "image_id": i, "bbox": [1, 1, 9, 9]} for i in range(count)]
    (path / "labels.json").write_text(json.dumps({"images": images, "annotations": annotations}))


@cached("")
def yolo(path: Path, count: int) -> None:
    rng = np.random.default_rng(7)
    path.mkdir(exist_ok=True)
    for i in range(count):
        labels = rng.uniform([0.2, 0.2, 0, 0], [0.8, 0.8, 0.41, 0.41], (rng.integers(1, 14), 4))
        (path / f"{i:012}.txt").write_text(
            "".join("3 {:.6f} {:.6f} {:.6f} {:.6f}\n".format(*box) for box in labels)
        )


@cached("")
def labelled_photos(path: Path, count: int) -> None:
    """A YOLO data set."""
    photo = (photos(1) / f"{0:012}.jpg").read_bytes()
    for kind, ending, content in ("images", "jpg", photo), ("labels", "txt", b"0 .5 .5 .1 .1\n"):
        (path / kind).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            (path / kind / f"{number}.{ending}").write_bytes(content)


@cached("")
def cameras(path: Path, count: int) -> None:
    """Each camera has a folder, and its one image has the same name as all the others."""
    image = io.BytesIO()
    Image.new("RGB", (64, 48)).save(image, "JPEG")
    label = b"0 0.5 0.5 0.1 0.1\n"
    for camera in range(count):
        for kind, name, content in (
            ("images", "0.jpg", image.getvalue()),
            ("labels", "0.txt", label),
        ):
            (folder := path / kind / str(camera)).mkdir(parents=True)
            (folder / name).write_bytes(content)


@cached(".kml")
def kml(path: Path, count: int) -> None:
    subprocess.run(
        ["ogr2ogr", "-f", "KML", path, container(count, "gpkg") / "parcels.gpkg"], check=True
    )


@cached(".zip")
def zipped(path: Path, count: int) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in container(count, "shp").iterdir():
            archive.write(file, file.name)


@cached(".xlsx")
def workbook(path: Path, count: int) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "minx", "miny", "maxx", "maxy"])
        for row, box in enumerate(random_boxes(count).round(7).tolist(), 1):
            sheet.write_row(row, 0, [f"zone {row}", *box])


@cached("")
def rows(path: Path, count: int) -> None:
    """A row for each image, with 0 to 14 boxes and two lists beside them."""
    path.mkdir(exist_ok=True)
    rng = np.random.default_rng(9)
    with (path / "rows.jsonl").open("w") as file:
        for image in range(count):
            # Quarters add up exactly, so the peers agree on the boxes that touch an edge.
            boxes = rng.integers(4, [2000, 1400, 900, 800], (rng.integers(15), 4)) / 4
            objects = {
                "bbox": boxes.tolist(),
                "category": rng.integers(80, size=len(boxes)).tolist(),
                "id": list(range(15 * image, 15 * image + len(boxes))),
            }
            row = {"file_name": f"{image:012}.jpg", "width": 640, "height": 480, "objects": objects}
            file.write(json.dumps(row) + "\n")
    polars.read_ndjson(path / "rows.jsonl").write_parquet(path / "rows.parquet")


@cached(".csv")
def world_table(path: Path, count: int) -> None:
    degrees = random_boxes(count) * ([0.356, 0.168] * 2) - [180, 85] * 2
    frame = polars.DataFrame(degrees, ["min_x", "min_y", "max_x", "max_y"])
    frame.with_row_index("id").write_csv(path, float_precision=7)


@cached("")
def parcels_and_sheets(path: Path, count: int) -> None:
    path.mkdir(exist_ok=True)
    polygons(count).to_file(path / "parcels.gpkg", use_arrow=True)
    starts = range(0, 1000, 100)
    sheets = [shapely.box(x, y, x + 100, y + 100) for x in starts for y in starts]
    geopandas.GeoSeries(sheets, crs=3857).to_file(path / "sheets.gpkg")


@cached("")
def aerial(path: Path, count: int) -> None:
    """JPEGs of 4000 by 3000 with some grain, and two COCO files with 500 labels on each."""
    path.mkdir(exist_ok=True)
    rng = np.random.default_rng(10)
    ground = Image.fromarray(rng.integers(30, 220, (150, 200, 3), np.uint8)).resize((4000, 3000))
    grain = rng.integers(0, 16, (3000, 4000, 1), np.uint8)
    Image.fromarray(np.asarray(ground).clip(0, 239) + grain).save(
        jpeg := io.BytesIO(), "JPEG", quality=90
    )
    images = [
        {"id": i, "file_name": f"{i}.jpg", "width": 4000, "height": 3000} for i in range(count)
    ]
    for image in images:
        (path / str(image["file_name"])).write_bytes(jpeg.getvalue())
    boxes = rng.integers([0, 0, 11, 11], [3900, 2900, 100, 100], (500 * count, 4))
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ellipse = (1 + np.stack([np.cos(angles), np.sin(angles)], axis=1)) / 2

    def outline(box: np.ndarray) -> list[float]:
        return (box[:2] + ellipse * box[2:]).round(1).ravel().tolist()

    for name in "boxes", "polygons":
        annotations = [
            {
                "id": i, "image_id": i // 500, "category_id": 1, "iscrowd": 0, "bbox": box.tolist(),
                "area": int(box[2] * box[3]),
                "segmentation": [outline(box)] if name == "polygons" else [],
            }
            for i, box in enumerate(boxes)
        ]  # fmt: skip
        data = {
            "images": images,
            "annotations": annotations,
            "categories": [{"id": 1, "name": "car"}],
        }
        (path / f"{name}.json").write_text(json.dumps(data))
