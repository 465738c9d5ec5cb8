"""Commands that write many files, `split` and `slice`, and rows that hold lists of boxes."""

import json
from collections.abc import Callable
from pathlib import Path

import workloads
from measure import BOXNEST, Run, command, fresh, peer, race, report, written

Size = Callable[[int], int]


def lists(size: Size, out: Path) -> None:
    flags = "--box-format", "xywh", "--no-exif", "-o"
    for ending, name, function in (
        (".jsonl", "orjson and a loop", "orjson_filter_lists"),
        (".parquet", "polars", "polars_filter_lists"),
    ):
        source = workloads.rows(count := size(200_000)) / f"rows{ending}"
        ours, theirs = race(
            lambda it=source: command(BOXNEST, "filter", it, *flags, fresh(out, it.name)),
            lambda it=source, f=function: peer(f, it, fresh(out, f"theirs{it.suffix}")),
            rounds=3,
        )
        kept = command(BOXNEST, "scan", written(out, source.name), *flags[:2], "--json")
        assert json.loads(str(kept.answer))["contained"] == int(str(theirs.answer))
        report(f"filter {count:,} rows with lists of boxes, {ending}", ours, name, theirs)


def split(size: Size, out: Path) -> None:
    def into(source: Path, *flags: object) -> Callable[[], Run]:
        return lambda: command(BOXNEST, "split", source, *flags, "-o", fresh(out, "ours"))

    source = workloads.world_table(count := size(5_000_000))
    ours, theirs = race(
        into(source, "--max-zoom", 5),
        lambda: peer("duckdb_split", source, fresh(out, "theirs")),
        rounds=3,
    )
    assert str(ours.answer).count("\n") - 1 == int(str(theirs.answer))
    report(f"split CSV, {count:,} boxes into {theirs.answer} tiles", ours, "DuckDB", theirs)
    [many] = race(into(source, "--max-zoom", 7), rounds=1)
    files = str(many.answer).count("\n") - 1
    report(f"… into {files:,} tiles", many, "the same into fewer", ours)

    tiles, filtered = race(
        lambda: command(BOXNEST, "tile", source, "-o", fresh(out, "tiles.csv")),
        lambda: command(
            BOXNEST, "filter", source, "--outer", "-180,-90,180,90", "-o", fresh(out, "all.csv")
        ),
        rounds=3,
    )
    report(f"`tile`, {count:,} boxes", tiles, "a `filter` that keeps all", filtered)

    folder = workloads.parcels_and_sheets(count := size(300_000))
    sheets = folder / "sheets.gpkg"
    layers = {"GeoPackage": folder / "parcels.gpkg", "GeoParquet": workloads.geoparquet(count)}
    for name, layer in layers.items():
        ours, theirs = race(
            into(layer, "--outers", sheets),
            lambda it=layer: peer("geopandas_split", it, sheets, fresh(out, "theirs")),
            rounds=3,
        )
        assert str(ours.answer).count("\n") - 2 == int(str(theirs.answer))
        report(f"split {name}, {count:,} polygons into 100 sheets", ours, "GeoPandas", theirs)


def boxes_by_window(path: Path) -> dict[tuple[str, ...], list[list[float]]]:
    """Both tools end a window's name with its four bounds."""
    data = json.loads(path.read_text())
    keys = {}
    for image in data["images"]:
        words = Path(image["file_name"]).stem.split("_")
        keys[image["id"]] = (words[0], *words[-4:])
    boxes: dict[tuple[str, ...], list[list[float]]] = {key: [] for key in keys.values()}
    for annotation in data["annotations"]:
        boxes[keys[annotation["image_id"]]].append([round(it, 6) for it in annotation["bbox"]])
    return boxes


def slices(size: Size, out: Path) -> None:
    def sliced(labels: Path, *flags: str) -> Callable[[], Run]:
        how = "--size", 640, "--min-inside", "10%", *flags
        return lambda: command(BOXNEST, "slice", labels, *how, "-o", fresh(out, "ours"))

    folder = workloads.aerial(count := size(24))
    ours, sahi, pillow = race(
        sliced(folder / "boxes.json"),
        lambda: peer("sahi_slice", folder / "boxes.json", fresh(out, "theirs"), "images"),
        lambda: peer("pillow_slice", folder, fresh(out, "pixels")),
        rounds=1,
    )
    theirs = boxes_by_window(written(out, "theirs") / "sliced_coco.json")
    assert boxes_by_window(written(out, "ours") / "boxes.json") == theirs
    report(f"slice {count} JPEGs of 4000 × 3000, with 500 boxes each", ours, "SAHI", sahi)
    report("… for the pixels alone", ours, "a loop in Pillow", pillow)
    ours, sahi = race(
        sliced(folder / "polygons.json", "--labels-only"),
        lambda: peer("sahi_slice", folder / "polygons.json", fresh(out, "theirs")),
        rounds=1,
    )
    report("… with `--labels-only`, on polygons", ours, "SAHI", sahi)
