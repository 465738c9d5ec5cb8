"""Runs the named benchmarks, or all, after checking that both sides give the same answer."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import boxnest
import in_browser
import libraries
import mercantile
import numpy as np
import outputs
import peers
import pyogrio
import server
import shapely
import shares
import small
import workloads
from measure import BOXNEST, HERE, Run, call, command, fresh, library, peer, race, report, written

OUTER = ["--outer", ",".join(map(str, peers.OUTER))]
Size = Callable[[int], int]


def load(path: Path) -> np.ndarray:
    return np.fromfile(path).reshape(-1, 4)


def lines(path: Path) -> int:
    return path.read_bytes().count(b"\n")


def scan(*words: object) -> Run:
    run = command(BOXNEST, "scan", *words, "--json", "--summary")
    return Run(run.seconds, run.megabytes, json.loads(str(run.answer)))


def kernel(size: Size, out: Path) -> None:
    for count, against in (size(10_000_000), "plain read"), (4096, "parry2d-f64"):
        times = library("kernel", workloads.boxes(count))
        for layout in "rows", "columns":
            report(f"kernel, {count:,} boxes in {layout}", times[layout], against, times[against])


def python(size: Size, out: Path) -> None:
    boxes = load(workloads.boxes(size(10_000_000)))
    ours, theirs = race(
        lambda: call(lambda: boxnest.contains(peers.OUTER, boxes)),
        lambda: call(lambda: peers.inside(*boxes.T)),
        rounds=11,
    )
    assert np.array_equal(ours.answer, theirs.answer)
    report(f"Python `contains`, {len(boxes):,} boxes", ours, "NumPy", theirs)


def viewport(size: Size, out: Path) -> None:
    count = size(1_000_000)
    name = "packed_spatial_index"
    for shape in "uniform", "clustered":
        inners = workloads.side(shape, count, 10_000, False)
        index = boxnest.InnerIndex(load(inners))
        for share in 0.0001, 0.01, 0.1:
            path = workloads.viewports(shape, count, share)
            times = library("viewport", inners, path)
            squares = load(path).tolist()
            [from_python] = race(partial(call, partial(look_at_each, index, squares)))
            for run in times["search"], times["peer's search"], from_python:
                run.seconds /= len(squares)
            title = f"viewport with {share * 100:g}% of {count:,}, {shape}"
            report(title, times["search"], name, times["peer's search"])
            report("… from Python", from_python, name, times["peer's search"])
        report(f"build, {shape}", times["build"], name, times["peer's build"])


def look_at_each(index: boxnest.InnerIndex, viewports: list[list[float]]) -> None:
    for viewport in viewports:
        index.within(viewport)


def tiles(size: Size, out: Path) -> None:
    boxes = load(workloads.boxes(size(1_000_000))) / [1000 / 60] - 7
    rows = boxes.tolist()
    ours, theirs = race(
        lambda: call(lambda: boxnest.tiles(boxes)),
        lambda: call(lambda: [mercantile.bounding_tile(*row) for row in rows]),
        rounds=3,
    )
    # It stops at zoom 28, and moves each box inward by a hair.
    assert np.mean(ours.answer[0] == [tile.z for tile in theirs.answer]) > 0.999
    report(f"Python `tiles`, {len(boxes):,} boxes", ours, "mercantile", theirs)


def window_beside(source: Path, out: Path, name: str, theirs: Callable[[Path], Run]) -> None:
    flags = "--outer", ",".join(map(str, peers.WINDOW)), "--trust-index", "-o"
    ours = f"ours{source.suffix}"
    other = f"theirs{source.suffix}"
    runs = race(
        lambda: command(BOXNEST, "filter", source, *flags, fresh(out, ours)),
        lambda: theirs(fresh(out, other)),
        rounds=9,
    )
    kept = [scan(written(out, file), *flags[:2]).answer["contained"] for file in (ours, other)]
    assert kept[0] == kept[1]
    report(f"`--trust-index`, 0.1% of a sorted {source.suffix}", runs[0], name, runs[1])


def window(size: Size, out: Path) -> None:
    folder = workloads.sorted_map(size(2_000_000))
    window_beside(
        folder / "a.parquet", out, "DuckDB", partial(peer, "duckdb_window", folder / "a.parquet")
    )
    for source in folder / "a.gpkg", folder / "a.fgb":
        window_beside(
            source,
            out,
            "`ogr2ogr -spat`",
            lambda to, source=source: command("ogr2ogr", to, source, "-spat", *peers.WINDOW),
        )


FIRST_CALL = """
import sys, time, boxnest, numpy
arrays = [numpy.fromfile(path).reshape(-1, 4) for path in sys.argv[1:]]
start = time.perf_counter()
pairs = boxnest.join(*arrays, threads=1)
print(time.perf_counter() - start)
"""


def first_call(outers: Path, inners: Path) -> Run:
    return Run(float(str(command(sys.executable, "-c", FIRST_CALL, outers, inners).answer)))


def join_one(shape: str, inners: int, outers: int, in_full: bool) -> None:
    paths = (
        workloads.side(shape, outers, outers, True),
        workloads.side(shape, inners, outers, False),
    )
    times = library("join", *paths)
    name = f"join {inners:,} × {outers:,}, {shape}"
    theirs = "packed_spatial_index", times["packed_spatial_index"]
    report(name, times["one thread"], *theirs)
    if not in_full:
        return
    report("… on two threads", times["two threads"], *theirs)
    arrays = [load(path) for path in paths]

    def warm_round() -> Run:
        boxnest.join(*arrays, threads=1)
        return call(lambda: boxnest.join(*arrays, threads=1))

    ours, again = race(warm_round, lambda: library("join-peer", *paths)[theirs[0]], rounds=7)
    report("… from Python", ours, theirs[0], again)
    first, cold = race(lambda: first_call(*paths), lambda: library("join-first", *paths)[theirs[0]])
    report("… from Python, in a fresh process", first, theirs[0], cold)
    if inners <= 1_000_000:
        polygons = [shapely.box(*array.T) for array in arrays]
        tree = call(lambda: shapely.STRtree(polygons[1]).query(polygons[0], predicate="covers"))
        assert np.array_equal(tree.answer[:, np.lexsort(tree.answer)], ours.answer)
        report("… from Python", ours, "shapely `STRtree`", tree)


def join(size: Size, out: Path) -> None:
    for inners, outers in (1_000_000, 10_000), (10_000_000, 100_000):
        for shape in "uniform", "clustered":
            join_one(shape, size(inners), size(outers), in_full=True)


def shapes(size: Size, out: Path) -> None:
    for shape in "identical", "nested", "thin", "points", "extremes":
        join_one(shape, size(1_000_000 if shape != "extremes" else 100_000), 10_000, in_full=False)


def filter_beside(
    title: str, source: Path, out: Path, name: str, theirs: Callable[[Path], Run], rounds: int = 5
) -> list[Path]:
    ours = f"ours{source.suffix}"
    other = f"theirs{source.suffix}"
    runs = race(
        lambda: command(BOXNEST, "filter", source, *OUTER, "-o", fresh(out, ours)),
        lambda: theirs(fresh(out, other)),
        rounds=rounds,
    )
    report(title, runs[0], name, runs[1])
    return [written(out, ours), written(out, other)]


def beside_ogr2ogr(title: str, source: Path, out: Path) -> None:
    def ogr2ogr(target: Path) -> Run:
        return command("ogr2ogr", target, source, "-spat", *peers.OUTER)

    ours, theirs = map(
        pyogrio.read_dataframe,
        filter_beside(title, source, out, "`ogr2ogr -spat`", ogr2ogr, rounds=3),
    )
    # It also keeps what only intersects.
    assert set(ours.name) == set(theirs.name[peers.inside(*theirs.bounds.to_numpy().T)])


def beside_script(title: str, source: Path, out: Path, name: str, function: str) -> None:
    ours, theirs = filter_beside(
        title, source, out, name, lambda to: peer(function, source, to), rounds=7
    )
    assert lines(ours) == lines(theirs)


def csv(size: Size, out: Path) -> None:
    source = workloads.table(count := size(5_000_000))
    beside_script(f"filter CSV, {count:,} boxes", source, out, "polars, streaming", "polars_filter")
    source = workloads.pandas_table(count := size(2_500_000))
    title = f"filter CSV as pandas writes it, {count:,} boxes"
    beside_script(title, source, out, "polars, streaming", "polars_filter")


def geojson(size: Size, out: Path) -> None:
    source = workloads.sequence(count := size(300_000))
    beside_script(f"filter GeoJSONSeq, {count:,} polygons", source, out, "DuckDB", "duckdb_filter")
    beside_ogr2ogr(
        f"filter FeatureCollection, {count:,} polygons", workloads.collection(count), out
    )


def coco(size: Size, out: Path) -> None:
    source = workloads.coco(count := size(860_000))
    ours, theirs = race(
        lambda: scan(source, "--no-parts"), lambda: peer("orjson_scan", source), rounds=3
    )
    assert ours.answer["contained"] == int(theirs.answer)
    report(f"scan COCO with `--no-parts`, {count:,} annotations", ours, "orjson and a loop", theirs)


def parts(size: Size, out: Path) -> None:
    source = workloads.coco(count := size(860_000))
    ours, theirs = race(
        lambda: scan(source), lambda: peer("orjson_scan", source, "parts"), rounds=3
    )
    assert ours.answer["contained"] == int(theirs.answer)
    report(f"scan COCO with its polygons, {count:,} annotations", ours, "orjson and a loop", theirs)


def images(size: Size, out: Path) -> None:
    folder = workloads.photos(count := size(20_000))
    ours, theirs = race(
        lambda: scan(folder / "labels.json", "--images", folder),
        lambda: peer("pillow_sizes", folder),
    )
    assert ours.answer["images"]["read"] == int(theirs.answer)
    report(f"scan with `--images`, {count:,} JPEGs", ours, "Pillow", theirs)


def yolo(size: Size, out: Path) -> None:
    source = workloads.yolo(count := size(100_000))
    cat = "sh", "-c", 'find "$0" -name "*.txt" -exec cat {} +', source
    ours, theirs = race(lambda: scan(source), lambda: command(*cat, quiet=True))
    assert ours.answer["total"] == str(command(*cat).answer).count("\n")
    report(f"scan YOLO, {count:,} files", ours, "`cat`", theirs)


def parquet(size: Size, out: Path) -> None:
    source = workloads.geoparquet(count := size(2_000_000))
    ours, theirs = race(
        lambda: scan(source, *OUTER), lambda: peer("geopandas_scan", source), rounds=3
    )
    assert ours.answer["contained"] == int(theirs.answer)
    report(f"scan GeoParquet, {count:,} polygons", ours, "GeoPandas", theirs)


def containers(size: Size, out: Path) -> None:
    for extension, name in ("gpkg", "GeoPackage"), ("shp", "Shapefile"), ("fgb", "FlatGeobuf"):
        source = workloads.container(count := size(300_000), extension) / f"parcels.{extension}"
        beside_ogr2ogr(f"filter {name}, {count:,} polygons", source, out)


def downloads(size: Size, out: Path) -> None:
    count = size(300_000)
    source = workloads.kml(count)
    # KML is in degrees, and the other workloads are in metres, near the equator.
    degrees = [round(bound / 111_320, 6) for bound in peers.OUTER]
    outer = "--outer", ",".join(map(str, degrees))
    ours, theirs = race(
        lambda: command(BOXNEST, "filter", source, *outer, "-o", fresh(out, "ours.kml")),
        lambda: command(
            "ogr2ogr", "-f", "KML", fresh(out, "theirs.kml"), source, "-spat", *degrees
        ),
        rounds=1,
    )
    kept = [
        scan(written(out, name), *outer).answer["contained"] for name in ("ours.kml", "theirs.kml")
    ]
    assert kept[0] == kept[1] > count / 3
    report(f"filter KML, {count:,} polygons", ours, "`ogr2ogr -spat`", theirs)

    book = workloads.workbook(count)
    ours, theirs = race(lambda: scan(book, *OUTER), lambda: peer("pandas_scan", book), rounds=1)
    assert ours.answer["contained"] == int(theirs.answer)
    report(f"scan a workbook, {count:,} rows", ours, "pandas with openpyxl", theirs)

    layer = workloads.container(count, "gpkg") / "parcels.gpkg"
    ours, theirs = race(
        lambda: command(BOXNEST, "filter", layer, *OUTER, "--mark", "-o", fresh(out, "ours.gpkg")),
        lambda: peer("geopandas_mark", layer, fresh(out, "theirs.gpkg")),
        rounds=3,
    )
    marked = pyogrio.read_dataframe(written(out, "ours.gpkg"), read_geometry=False)
    assert (marked.bn_outcome == "contained").sum() == int(theirs.answer)
    report(f"`--mark` a GeoPackage, {count:,} polygons", ours, "GeoPandas", theirs)

    archive = workloads.zipped(count)

    def unzip_first() -> Run:
        folder = fresh(out, "unzipped")
        unzipped = command("unzip", "-q", archive, "-d", folder)
        scanned = scan(folder / "parcels.shp", *OUTER)
        return Run(unzipped.seconds + scanned.seconds, answer=scanned.answer)

    ours, theirs = race(lambda: scan(archive, *OUTER), unzip_first)
    assert ours.answer["contained"] == theirs.answer["contained"]
    report(f"scan a zipped Shapefile, {count:,} polygons", ours, "`unzip`, then boxnest", theirs)


def threads(size: Size, out: Path) -> None:
    def filtered(source: Path, *flags: str) -> Run:
        return command(BOXNEST, "filter", source, *OUTER, *flags, "-o", fresh(out, source.name))

    polygons = size(300_000)
    jobs = {
        "filter CSV": partial(filtered, workloads.table(size(5_000_000))),
        "filter CSV from pandas": partial(filtered, workloads.pandas_table(size(2_500_000))),
        "filter GeoJSONSeq": partial(filtered, workloads.sequence(polygons)),
        "filter FeatureCollection": partial(filtered, workloads.collection(polygons)),
        "scan COCO": partial(scan, workloads.coco(size(860_000))),
        "scan YOLO": partial(scan, workloads.yolo(size(100_000))),
        "scan GeoParquet": partial(scan, workloads.geoparquet(size(2_000_000)), *OUTER),
    }
    for extension in "gpkg", "shp", "fgb":
        source = workloads.container(polygons, extension) / f"parcels.{extension}"
        jobs[f"filter .{extension}"] = partial(filtered, source)
    for name, job in jobs.items():
        every, one = race(job, partial(job, "--threads", "1"), rounds=7)
        report(name, every, "one thread", one)


def calls(size: Size, out: Path) -> None:
    small.one_frame()
    small.crops()
    small.bodies()
    small.one_line()


def outers(size: Size, out: Path) -> None:
    shares.mostly_inside(size(1_000_000))
    shares.nested(size(100_000))
    shares.union(size(1_000_000), out)
    server.locate(shares.save(out / "fences.csv", shares.sheets(142)[:20_000]), seconds=size(24))


def crowds(size: Size, out: Path) -> None:
    shares.crowds(size(40_000), out)


def namesakes(size: Size, out: Path) -> None:
    def scan_cameras(count: int) -> Callable[[], Run]:
        folder = workloads.cameras(count)
        return lambda: scan(folder, "--images", folder)

    few, many = race(scan_cameras(size(2_000)), scan_cameras(size(20_000)), rounds=3)
    assert many.answer["contained"] == size(20_000)
    report(f"scan with `--images`, {size(2_000):,} of one name", few, "ten times as many", many)


def javascript(size: Size, out: Path) -> None:
    subprocess.run(["node", HERE.parent / "js/bench.js", str(size(1_000_000))], check=True)


def browser(size: Size, out: Path) -> None:
    source = workloads.coco(size(860_000))
    with in_browser.site() as scan_there:
        ours, native = race(
            lambda: scan_there(source), lambda: scan(source, "--threads", "1"), rounds=3
        )
        folder = workloads.labelled_photos(photos := size(5_000))
        many = race(lambda: scan_there(folder), lambda: scan(folder, "--images", folder), rounds=3)
    assert f"{photos:,} of {photos:,} records" in many[0].answer.headline
    report(f"the site scans {photos:,} photos with their labels", many[0], "the command", many[1])
    assert f"of {native.answer['total']:,} records" in ours.answer.headline
    report(
        f"the site scans COCO, {size(860_000):,} annotations",
        ours,
        "the command, one thread",
        native,
    )
    print(f"The page's longest pause meanwhile was {ours.answer.longest_pause:.0f} ms.")


def serve(size: Size, out: Path) -> None:
    server.run(seconds=size(60))


def main() -> None:
    every = [
        calls,
        viewport,
        tiles,
        window,
        kernel,
        python,
        join,
        shapes,
        outers,
        crowds,
        namesakes,
    ]
    every += [
        csv,
        geojson,
        coco,
        parts,
        images,
        yolo,
        parquet,
        containers,
        downloads,
        outputs.lists,
        outputs.split,
        outputs.slices,
        libraries.libraries,
        threads,
        javascript,
        browser,
        serve,
    ]
    benchmarks = {benchmark.__name__: benchmark for benchmark in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks))
    parser.add_argument("--scale", type=float, default=1, help="the share of each workload's size")
    arguments = parser.parse_args()
    print("| workload | boxnest | peer | its time | ratio |\n|---|--:|---|--:|--:|")
    for name in arguments.names or benchmarks:
        with tempfile.TemporaryDirectory() as out:
            benchmarks[name](lambda full: max(1, round(full * arguments.scale)), Path(out))


if __name__ == "__main__":
    main()
