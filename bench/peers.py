"""What people would write without boxnest. A scan returns how many records are contained."""

import glob
import os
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


def orjson_filter_lists(source: str, target: str) -> int:
    import orjson

    count = 0
    with open(source, "rb") as lines, open(target, "wb") as output:
        for line in lines:
            row = orjson.loads(line)
            objects = row["objects"]
            kept = [
                nth
                for nth, (x, y, w, h) in enumerate(objects["bbox"])
                if x >= 0 and y >= 0 and x + w <= row["width"] and y + h <= row["height"]
            ]
            row["objects"] = {name: [items[nth] for nth in kept] for name, items in objects.items()}
            output.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
            count += len(kept)
    return count


def polars_filter_lists(source: str, target: str) -> int:
    import polars

    names = ["bbox", "category", "id"]
    rows = polars.read_parquet(source).with_row_index("row")
    boxes = rows.unnest("objects").select("row", "width", "height", *names).explode(names)
    x, y, w, h = (polars.col("bbox").list.get(nth) for nth in range(4))
    kept = boxes.filter(x >= 0, y >= 0, x + w <= polars.col("width"), y + h <= polars.col("height"))
    lists = kept.group_by("row").agg(names)
    joined = rows.drop("objects").join(lists, on="row", how="left", maintain_order="left")
    objects = polars.struct(polars.col(names).fill_null([])).alias("objects")
    joined.with_columns(objects).drop("row", *names).write_parquet(target)
    return len(kept)


def duckdb_split(source: str, target: str) -> int:
    import duckdb

    x, to_x = (f"floor(({it} + 180) / 360 * 32)::INT" for it in ("min_x", "max_x"))
    y, to_y = (
        f"floor((1 - asinh(tan(radians({it}))) / pi()) * 16)::INT" for it in ("max_y", "min_y")
    )
    duckdb.execute(
        f"""COPY (SELECT * EXCLUDE (up), 5 - up AS z, {x} >> up AS x, {y} >> up AS y FROM (SELECT *,
        ceil(log2((xor({x}, {to_x}) | xor({y}, {to_y})) + 1))::INT AS up FROM read_csv(?)))
        TO '{target.replace("'", "''")}' (FORMAT csv, PARTITION_BY (z, x, y))""",
        [source],
    )
    return len(glob.glob(f"{target}/*/*/*"))


def geopandas_split(source: str, sheets: str, target: str) -> int:
    import geopandas

    os.mkdir(target)
    ending = os.path.splitext(source)[1]
    is_parquet = ending == ".parquet"
    layer = geopandas.read_parquet(source) if is_parquet else geopandas.read_file(source)
    save = geopandas.GeoDataFrame.to_parquet if is_parquet else geopandas.GeoDataFrame.to_file
    pairs = layer.sjoin(geopandas.read_file(sheets), predicate="covered_by")
    for sheet, part in pairs.groupby("index_right"):
        save(layer.loc[part.index], f"{target}/{sheet}{ending}")
    save(layer.drop(pairs.index), f"{target}/_rest{ending}")
    return pairs["index_right"].nunique()


def sahi_slice(source: str, target: str, with_images: str = "") -> None:
    from sahi.slicing import slice_coco

    # It writes images only if it has a folder for them.
    slice_coco(
        source,
        os.path.dirname(source),
        "sliced",
        target if with_images else None,
        slice_height=640,
        slice_width=640,
        out_ext=".jpg",
    )


def pillow_slice(folder: str, target: str) -> None:
    from PIL import Image

    os.mkdir(target)
    for nth, path in enumerate(glob.glob(f"{folder}/*.jpg")):
        image = Image.open(path)
        columns, rows = ([*range(0, length - 640, 512), length - 640] for length in image.size)
        for y in rows:
            for x in columns:
                image.crop((x, y, x + 640, y + 640)).save(f"{target}/{nth}_{x}_{y}.jpg", quality=95)


if __name__ == "__main__":
    # Starting Python and importing the peer are not counted against it.
    import importlib
    import time

    library = sys.argv[1].split("_")[0]
    importlib.import_module({"pillow": "PIL.Image", "sahi": "sahi.slicing"}.get(library, library))
    start = time.perf_counter()
    answer = globals()[sys.argv[1]](*sys.argv[2:])
    print(answer, time.perf_counter() - start)
