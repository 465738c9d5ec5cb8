"""What people would write without boxnest. A scan returns how many records are contained."""

import glob
import sys
from typing import Any

# On a map of 1000 by 1000, this holds about half of the boxes and of the polygons.
OUTER = (150, 150, 865, 865)
# This has a thousandth of its area.
WINDOW = (300, 400, 331.6, 431.6)


def inside(low_x: Any, low_y: Any, high_x: Any, high_y: Any) -> Any:
    return (low_x >= OUTER[0]) & (low_y >= OUTER[1]) & (high_x <= OUTER[2]) & (high_y <= OUTER[3])


def polars_filter(source: str, target: str) -> None:
    import polars

    columns = map(polars.col, ["min_x", "min_y", "max_x", "max_y"])
    polars.scan_csv(source).filter(inside(*columns)).sink_csv(target, engine="streaming")


def duckdb_filter(source: str, target: str) -> None:
    import duckdb

    schema = """{type: 'VARCHAR', properties: 'JSON',
        geometry: 'STRUCT(type VARCHAR, coordinates DOUBLE[][][])'}"""
    xs, ys = (f"list_transform(geometry.coordinates[1], lambda p: p[{axis}])" for axis in (1, 2))
    duckdb.execute(
        f"""COPY (SELECT * FROM read_json(?, format = 'newline_delimited', columns = {schema})
        WHERE list_min({xs}) >= {OUTER[0]} AND list_min({ys}) >= {OUTER[1]}
        AND list_max({xs}) <= {OUTER[2]} AND list_max({ys}) <= {OUTER[3]})
        TO '{target.replace("'", "''")}' (FORMAT json)""",
        [source],
    )


def duckdb_window(source: str, target: str) -> None:
    import duckdb

    duckdb.execute(
        f"""COPY (SELECT * FROM read_parquet(?) WHERE bbox.xmin >= {WINDOW[0]}
        AND bbox.ymin >= {WINDOW[1]} AND bbox.xmax <= {WINDOW[2]} AND bbox.ymax <= {WINDOW[3]})
        TO '{target.replace("'", "''")}' (FORMAT parquet)""",
        [source],
    )


def orjson_scan(source: str, with_parts: str = "") -> int:
    import orjson

    with open(source, "rb") as file:
        data = orjson.loads(file.read())
    sizes = {image["id"]: (image["width"], image["height"]) for image in data["images"]}
    contained = 0
    for annotation in data["annotations"]:
        (x, y, w, h) = annotation["bbox"]
        (width, height) = sizes[annotation["image_id"]]
        fits = x >= 0 and y >= 0 and x + w <= width and y + h <= height
        for ring in annotation["segmentation"] if with_parts else ():
            xs = ring[::2]
            ys = ring[1::2]
            fits &= min(xs) >= 0 and min(ys) >= 0 and max(xs) <= width and max(ys) <= height
        contained += fits
    return contained


def pillow_sizes(folder: str) -> int:
    from PIL import Image

    wide = 0
    for path in glob.glob(f"{folder}/*.jpg"):
        with Image.open(path) as image:
            wide += (image.width > image.height) == (image.getexif().get(274, 1) < 5)
    return wide


def geopandas_scan(source: str) -> int:
    import geopandas

    return int(inside(*geopandas.read_parquet(source).geometry.bounds.to_numpy().T).sum())


def geopandas_mark(source: str, target: str) -> int:
    import geopandas

    layer = geopandas.read_file(source)
    is_inside = inside(*layer.geometry.bounds.to_numpy().T)
    layer["outcome"] = ["contained" if verdict else "outside" for verdict in is_inside]
    layer.to_file(target)
    return int(is_inside.sum())


def pandas_scan(source: str) -> int:
    import pandas

    return int(inside(*pandas.read_excel(source, engine="openpyxl").iloc[:, 1:].to_numpy().T).sum())


if __name__ == "__main__":
    # Starting Python and importing the peer are not counted against it.
    import importlib
    import time

    importlib.import_module(sys.argv[1].split("_")[0].replace("pillow", "PIL.Image"))
    start = time.perf_counter()
    answer = globals()[sys.argv[1]](*sys.argv[2:])
    print(answer, time.perf_counter() - start)
