"""The code that the project has in place of a library, beside that library."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

import peers
import shapely
import workloads
from measure import BOXNEST, call, command, fresh, library, race, report

OUTER = ["--outer", ",".join(map(str, peers.OUTER))]


def libraries(size: Callable[[int], int], out: Path) -> None:
    count = size(300_000)
    shapes = workloads.polygons(count).geometry.values
    (out / "wkb").write_text("\n".join(shapely.to_wkb(shapes, hex=True)))
    (out / "wkt").write_text("\n".join(shapely.to_wkt(shapes)))
    times = library("geometries", out / "wkb", out / "wkt")
    for kind in "WKB", "WKT":
        title = f"envelopes of {count:,} polygons in {kind}"
        report(title, times[kind], "geozero", times[f"geozero's {kind}"])

    table = workloads.table(rows := size(5_000_000))
    [scan] = race(lambda: command(BOXNEST, "scan", table, *OUTER, "--threads", 1, "--summary"))
    title = f"a whole scan of {rows:,} rows of CSV, on one thread"
    report(title, scan, "csv-core, only finding the cells", library("cells", table)["csv-core"])

    layer = workloads.container(count, "gpkg") / "parcels.gpkg"
    everywhere = "--outer", "-1e9,-1e9,1e9,1e9"
    boxes = shapely.bounds(shapes)[:, [0, 2, 1, 3]].tolist()
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE boxes(a, b, c, d)")
    database.executemany("INSERT INTO boxes VALUES (?, ?, ?, ?)", boxes)
    insert = """DROP TABLE IF EXISTS tree; CREATE VIRTUAL TABLE tree USING rtree(id, a, b, c, d);
        INSERT INTO tree SELECT rowid, * FROM boxes"""
    ours, theirs = race(
        lambda: command(BOXNEST, "filter", layer, *everywhere, "-o", fresh(out, "all.gpkg")),
        lambda: call(lambda: database.executescript(insert)),
        rounds=3,
    )
    title = f"a whole copy of a GeoPackage of {count:,}, with its R-tree"
    report(title, ours, "SQLite, only inserting into an R-tree", theirs)
