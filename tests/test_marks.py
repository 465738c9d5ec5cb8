"""Marked layers, as GDAL and GeoPandas read them."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import geopandas
import pandas
import pyogrio
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

MARKS = ["bn_outcome", "bn_failed", "bn_out_by", "bn_share", "bn_outer"]
KINDS = ["gpkg", "shp", "geojson", "parquet"]


def layer(**more):
    shapes = [shapely.box(1, 1, 2, 2), shapely.box(8, -1, 12.5, 4), None, shapely.box(20, 0, 21, 1)]
    columns = {**more, "name": ["Größe", "b", None, "d"], "area": [1.5, None, 3, 4]}
    return geopandas.GeoDataFrame(columns, geometry=shapes, crs=25832)


def save(frame, path):
    frame.to_parquet(path, row_group_size=2) if path.endswith("parquet") else frame.to_file(path)


def load(path):
    return geopandas.read_parquet(path) if path.endswith("parquet") else geopandas.read_file(path)


@pytest.fixture
def mark(run):
    Path("o.csv").write_text("id,minx,miny,maxx,maxy\nSüd,0,0,10,10\n")
    return lambda source, target, *more: run(
        "filter", source, "--outers", "o.csv", "--mark", "-o", target, *more
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("old", [{}, {"bn_share": list("wxyz"), "bn_outer": [1, 2, 3, 4]}], ids=len)
def test_marks_are_typed_and_all_else_stays(mark, kind, old):
    save(layer(**old), f"a.{kind}")
    mark(f"a.{kind}", f"b.{kind}")
    marked = load(f"b.{kind}")
    assert_geodataframe_equal(marked.drop(columns=MARKS), load(f"a.{kind}").drop(columns=list(old)))
    values = marked[MARKS].astype(object).where(marked[MARKS].notna(), None).values.tolist()
    assert values == [
        # A Shapefile cannot tell an empty text from none.
        ["contained", None if kind == "shp" else "", 0, 1, "Süd"],
        ["straddling", "max_x min_y", 2.5, pytest.approx(8 / 22.5, rel=1e-15), "Süd"],
        ["empty", None, None, None, None],
        ["disjoint", "max_x", 11, 0, "Süd"],
    ]
    assert [marked[name].dtype.kind for name in MARKS] == list("OOffO")
    mark(f"b.{kind}", f"c.{kind}")
    for first in Path().glob("b.*"):
        # A GeoPackage notes the time of its last change.
        timeless = [
            re.sub(rb"\d{4}-[-\d]+T[:.\d]+Z", b"", path.read_bytes())
            for path in (first, first.with_stem("c"))
        ]
        assert timeless[0] == timeless[1], first


@pytest.mark.parametrize("kind", KINDS)
def test_keep_chooses_which_are_marked(mark, kind):
    save(layer(), f"a.{kind}")
    mark(f"a.{kind}", f"b.{kind}", "--keep", "disjoint,straddling", "--rejects", f"c.{kind}")
    assert load(f"b.{kind}").bn_outcome.tolist() == ["straddling", "disjoint"]
    assert load(f"c.{kind}").bn_outcome.tolist() == ["contained", "empty"]


def test_keys_and_indexes_stay(mark, run):
    layer(fid=[7, 9, 30, 31]).to_file("a.gpkg")
    flags = "--outer", "0,0,1,1", "--id", "fid", "--carry", "fid", "--all", "--json"
    second = run("scan", "a.gpkg", *flags, status=(1, 2)).lines()[1]
    assert (second["record"], second["id"], second["fields"]) == (2, "9", {"fid": "9"})
    with closing(sqlite3.connect("a.gpkg")) as database:
        database.execute("CREATE INDEX by_name ON a (name)")
    mark("a.gpkg", "b.gpkg")
    assert pyogrio.read_dataframe("b.gpkg", fid_as_index=True).index.tolist() == [7, 9, 30, 31]
    assert pyogrio.read_dataframe("b.gpkg", bbox=(19, 0, 22, 1)).name.tolist() == ["d"]
    with closing(sqlite3.connect("b.gpkg")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT count(*) FROM a INDEXED BY by_name").fetchone() == (4,)
    layer().to_file("a.shp", SPATIAL_INDEX="YES")
    mark("a.shp", "b.shp")
    assert pyogrio.read_info("b.shp")["capabilities"]["fast_spatial_filter"]
    layer().set_index(pandas.RangeIndex(10, 14)).to_parquet("a.parquet")
    mark("a.parquet", "b.parquet")
    assert load("b.parquet").index.tolist() == [10, 11, 12, 13]


def test_a_shapefile_with_no_table_gets_one(mark):
    layer().to_file("a.shp")
    Path("a.dbf").unlink()
    mark("a.shp", "b.shp")
    assert load("b.shp").bn_outcome.tolist()[:2] == ["contained", "straddling"]
