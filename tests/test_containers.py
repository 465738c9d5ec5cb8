"""Binary formats, with independent writers for the input and readers for the output."""

import datetime
import decimal
import json
import random
import re
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import geopandas
import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

OUTER = ("--outer", "20,20,80,80")
FORMATS = ["parquet", "gpkg", "shp", "fgb"]


def parcels(count=3000):
    rng = np.random.default_rng(1)
    rings = rng.uniform(0, 100, (count, 1, 2)) + rng.uniform(0, 5, (count, 3, 2))
    columns = {
        "id": np.arange(count) - 5,
        "name": [None if i % 7 == 0 else f"Größe {i}" for i in range(count)],
        "value": np.where(np.arange(count) % 5 == 0, np.nan, rng.integers(0, 999, count) / 4),
    }
    return geopandas.GeoDataFrame(columns, geometry=shapely.polygons(rings), crs=25832)


def save(frame, path, **options):
    if path.endswith("parquet"):
        frame.to_parquet(path, **{"row_group_size": 700, **options})
    else:
        frame.to_file(path, **options)


def load(path):
    return geopandas.read_parquet(path) if path.endswith("parquet") else geopandas.read_file(path)


def inside(frame):
    return frame.envelope.covered_by(shapely.box(20, 20, 80, 80))


@pytest.mark.parametrize("kind", FORMATS)
def test_filter_keeps_rows_and_makes_extent_count_and_index_true(run, kind):
    save(parcels(), f"a.{kind}")
    before, source = {path: path.read_bytes() for path in Path().iterdir()}, load(f"a.{kind}")
    run("filter", f"a.{kind}", *OUTER, "-o", f"kept.{kind}", "--rejects", f"rest.{kind}")
    assert {path: path.read_bytes() for path in Path().glob("a.*")} == before
    for name, want in ("kept", source[inside(source)]), ("rest", source[~inside(source)]):
        path = f"{name}.{kind}"
        assert_geodataframe_equal(
            load(path), want if kind == "parquet" else want.reset_index(drop=True)
        )
        if kind == "parquet":
            for metadata in pq.read_metadata(path).metadata, pq.read_schema(path).metadata:
                assert json.loads(metadata[b"geo"])["columns"]["geometry"]["bbox"] == list(
                    want.total_bounds
                )
            continue
        info = pyogrio.read_info(path)
        assert (info["features"], info["total_bounds"]) == (
            len(want),
            pytest.approx(want.total_bounds),
        )
        assert info["capabilities"]["fast_spatial_filter"] == (kind != "shp")
        found = pyogrio.read_dataframe(path, bbox=(10, 10, 40, 40))
        assert set(found.id) == set(want.id[want.intersects(shapely.box(10, 10, 40, 40))])


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_verdicts_of_whole_numbers_on_any_threads(run, kind):
    rng = np.random.default_rng(2)
    low = rng.integers(-500, 9500, (9000, 2))
    high = np.choose(rng.integers(0, 3, low.shape), [low + 1, 10_000, 10_001])
    boxes = shapely.box(*(low / 100).T, *(high / 100).T)
    save(geopandas.GeoDataFrame({"id": range(9000)}, geometry=boxes, crs=25832), f"a.{kind}")
    fails = np.stack([low < 0, high > 10_000], axis=2).reshape(-1, 4)
    edges = np.array(["min_x", "max_x", "min_y", "max_y"])
    words = "scan", f"a.{kind}", "--outer", "0,0,100,100", "--json", "--all", "--threads"
    one, five = (run(*words, threads, status=1) for threads in "15")
    got = {int(record["id"]): record["failed"] for record in one.lines()[:-1]}
    assert got == {nth: edges[failed].tolist() for nth, failed in enumerate(fails)}
    assert one.stdout == five.stdout


@pytest.mark.parametrize("kind", FORMATS)
def test_keeping_nothing_leaves_a_file_that_opens(run, kind):
    save(parcels(9), f"a.{kind}")
    run("filter", f"a.{kind}", "--outer", "0,0,0,0", "-o", f"b.{kind}")
    assert len(load(f"b.{kind}")) == 0
    run("scan", f"b.{kind}", *OUTER, "--allow-empty")


@pytest.mark.parametrize("kind", FORMATS)
def test_ids_and_verdicts_with_nulls_and_heights(run, kind):
    lines = [
        "LINESTRING Z(30 30 999,40 40 5)",
        None,
        "MULTILINESTRING Z((30 30 1,31 31 1),(30 30 1,81 30 2))",
    ]
    frame = geopandas.GeoDataFrame(
        {"id": [-7, 8, 9], "name": list("aéc")}, geometry=shapely.from_wkt(lines), crs=4326
    )
    save(frame, f"a.{kind}", **({"SPATIAL_INDEX": "NO"} if kind == "fgb" else {}))
    records = run("scan", f"a.{kind}", *OUTER, "--json", "--all", status=1).lines()[:3]
    assert [(r["id"], r["outcome"]) for r in records] == [
        ("-7", "contained"),
        ("8", "empty"),
        ("9", "outside"),
    ]
    assert (
        run("scan", f"a.{kind}", *OUTER, "--json", "--all", "--id", "name", status=1).lines()[1][
            "id"
        ]
        == "é"
    )
    run("filter", f"a.{kind}", *OUTER, "-o", f"b.{kind}")
    assert shapely.get_coordinates(load(f"b.{kind}").geometry, include_z=True)[:, 2].tolist() == [
        999,
        5,
    ]


@pytest.mark.parametrize("kind", FORMATS)
def test_as_outers_with_another_coordinate_system(run, kind):
    save(
        geopandas.GeoDataFrame({"id": ["sheet"]}, geometry=[shapely.box(0, 0, 9, 9)], crs=25832),
        f"a.{kind}",
    )
    Path("b.geojson").write_text('{"type": "Point", "coordinates": [1, 1]}')
    done = run("join", "b.geojson", "--outers", f"a.{kind}", status=2)
    assert done.stdout == "" and "does not reproject" in done.stderr
    save(parcels(5), "c.gpkg")
    assert "reproject" not in run("join", "c.gpkg", "--outers", f"a.{kind}").stderr
    save(parcels(5), f"c.{kind}")
    assert "--outer-envelopes" in run("join", "b.geojson", "--outers", f"c.{kind}", status=2).stderr


@pytest.mark.parametrize("kind", FORMATS)
def test_damage_is_an_error_and_never_a_crash(run, kind):
    save(parcels(60), name := f"a.{kind}")
    whole, rng = Path(name).read_bytes(), random.Random(1)
    for size in 3, 50, len(whole) // 2, len(whole) - 9:
        Path(name).write_bytes(whole[:size])
        assert name in run("filter", name, *OUTER, "-o", f"b.{kind}", status=2).stderr
        assert not list(Path().glob("b.*")) + list(Path().glob(".boxnest*"))
    for _ in range(40):
        at = rng.randrange(len(whole))
        Path(name).write_bytes(whole[:at] + b"\xff\xff\xff\x7f" + whole[at + 4 :])
        run("filter", name, *OUTER, "-o", f"b.{kind}", status=(0, 2, 3))


@pytest.mark.parametrize("compression", ["snappy", "zstd", "gzip", "brotli", "lz4"])
@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
def test_parquet_encodings(run, compression, encoding):
    save(frame := parcels(), "a.parquet", compression=compression, geometry_encoding=encoding)
    run("filter", "a.parquet", *OUTER, "-o", "b.parquet")
    assert_geodataframe_equal(load("b.parquet"), frame[inside(frame)])


def test_a_stale_covering_is_audited_and_not_trusted(run):
    save(parcels(9), "a.parquet", write_covering_bbox=True)
    run("scan", "a.parquet", "--against", "bbox")
    table = pq.read_table("a.parquet")
    stale = pa.array([{"xmin": 30.0, "ymin": 30.0, "xmax": 31.0, "ymax": 31.0}] * 9)
    pq.write_table(table.set_column(table.column_names.index("bbox"), "bbox", stale), "a.parquet")
    assert (
        run("scan", "a.parquet", "--against", "bbox", "--json", status=1).lines()[-1]["outside"]
        == 9
    )
    assert (
        run("scan", "a.parquet", *OUTER, "--json", status=1).lines()[-1]["contained"]
        == inside(parcels(9)).sum()
    )


def test_spherical_edges_and_curves_are_refused_by_name(run):
    arc = struct.pack("<BII6d", 1, 8, 3, 30, 30, 31, 31, 32, 30)
    for edges, word in ("spherical", "spherical"), ("planar", "curve"):
        geo = {"primary_column": "g", "columns": {"g": {"encoding": "WKB", "edges": edges}}}
        pq.write_table(pa.table({"g": [arc]}, metadata={"geo": json.dumps(geo)}), "a.parquet")
        done = run("scan", "a.parquet", *OUTER, status=2)
        assert word in done.stdout + done.stderr


def test_plain_parquet_is_a_table_whose_every_type_is_kept(run):
    table = pa.table({
        "ymax": pa.array([30, 81, None, 30], pa.uint8()),
        "XMin": pa.array([20.5, 21, 21, 20], pa.float32()),
        "ymin": pa.array([decimal.Decimal("20.01")] * 4, pa.decimal128(22, 2)),
        "xmax": ["80", "30", "30", "30"],
        "tags": [[{"a": [1, None]}, None], None, [], []],
        "when": pa.array([datetime.datetime(2026, 1, 2)] * 4, pa.timestamp("ms", "Europe/Berlin")),
        "kind": pa.array(["a", "b", "a", None]).dictionary_encode(),
        "flag": [True, False, None, False],
    })  # fmt: skip
    pq.write_table(table, "a.parquet")
    assert run("scan", "a.parquet", *OUTER, "--json", "--all", status=2).lines()[0]["inner"] == [
        20.5,
        20.01,
        80,
        30,
    ]
    run("filter", "a.parquet", *OUTER, "-o", "b.parquet", status=3)
    kept = pq.read_table("b.parquet")
    assert (
        kept.schema == pq.read_schema("a.parquet")
        and kept.to_pylist() == table.take([0, 3]).to_pylist()
    )


def test_a_partitioned_folder_is_one_data_set(run):
    table = pa.table(
        {"bbox": [[21, 21, 22, 22], [1, 1, 2, 2], [30, 30, 40, 40]], "year": [1, 1, 2]}
    )
    pq.write_to_dataset(table, "set", partition_cols=["year"])
    Path("set/_SUCCESS").touch()
    run("filter", "set", *OUTER, "-o", "new")
    assert pq.read_table("new").to_pylist() == table.take([0, 2]).to_pylist()


def test_geopackage_layers(run):
    odd = 'a"; DROP TABLE other; --'
    save(frame := parcels(200), "a #1?.gpkg", layer=odd)
    save(frame, "a #1?.gpkg", layer="other")
    listed = run("scan", "a #1?.gpkg", *OUTER, status=2).stderr
    assert odd in listed and "other" in listed and "--layer" in listed
    run("filter", "a #1?.gpkg", *OUTER, "--layer", odd, "-o", "b.gpkg")
    assert len(geopandas.read_file("b.gpkg", layer=odd)) == inside(frame).sum()
    assert len(geopandas.read_file("b.gpkg", layer="other")) == 200

    def schema(path):
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            return set(database.execute("SELECT name, sql FROM sqlite_master"))

    assert schema("b.gpkg") == schema("a #1?.gpkg")


def test_dropped_rows_leave_no_trace_in_a_geopackage(run):
    frame = parcels(200).assign(name=lambda frame: np.where(inside(frame), "public", "secret"))
    save(frame, "a.gpkg")
    run("filter", "a.gpkg", *OUTER, "-o", "b.gpkg")
    assert b"secret" not in Path("b.gpkg").read_bytes()


def test_shapefile_sidecars(run):
    save(parcels(9), "a.shp")
    Path("b.qix").write_text("the index of an earlier output")
    run("filter", "a.shp", *OUTER, "-o", "b.shp")
    assert {path.suffix for path in Path().glob("b.*")} == {
        path.suffix for path in Path().glob("a.*")
    }
    run("filter", "a.shp", *OUTER, "-o", "a.dbf", status=2)
    assert "-o" in run("filter", "a.shp", *OUTER, status=2).stderr


def test_a_view_gives_every_row_whatever_its_first_column(run):
    save(parcels(), "a.gpkg")
    with closing(sqlite3.connect("a.gpkg")) as db, db:
        db.execute("CREATE VIEW v AS SELECT name, id, geom FROM a")
        db.execute("UPDATE gpkg_geometry_columns SET table_name = 'v'")
    records = run("scan", "a.gpkg", *OUTER, "--json", "--all", status=1).lines()[:-1]
    assert sorted(int(record["id"]) for record in records) == list(range(-5, 2995))


def test_a_shapefile_is_read_as_gdal_reads_it(run):
    points = shapely.points([(30, 30), (99, 99), (77, 77)])
    frame = geopandas.GeoDataFrame({"名": ["ポ", "b", "c"]}, geometry=points, crs=27700)
    frame.to_file("a.shp", encoding="cp932")
    Path("a.cpg").write_text("932")
    table, shapes = Path("a.dbf"), Path("a.shp")
    table.write_bytes(table.read_bytes().replace(b" b ", b"*b "))
    shapes.write_bytes(shapes.read_bytes()[:-16] + struct.pack("<2d", np.nan, np.nan))
    records = run("scan", "a.shp", *OUTER, "--json", "--all", "--id", "名").lines()[:-1]
    assert [(r["id"], r["outcome"]) for r in records] == [("ポ", "contained"), ("c", "empty")]
    assert load("a.shp")["名"].tolist() == ["ポ", "c"]
    run("filter", "a.shp", *OUTER, "-o", "b.shp")
    assert pyogrio.read_info("b.shp")["features"] == 1


@pytest.mark.parametrize("code", [27700, 2154, 2263, 28992, 3035, 31467, 3857, 4258])
def test_the_esri_name_of_a_system_is_that_system(run, code):
    frame = geopandas.GeoDataFrame(geometry=[shapely.box(0, 0, 1, 1)], crs=code)
    for kind in FORMATS:
        save(frame, f"a.{kind}")
        save(frame.set_crs(25832, allow_override=True), f"b.{kind}")
    for kind in FORMATS:
        assert "reproject" not in run("scan", "a.shp", "--outers", f"a.{kind}").stderr
        assert "reproject" in run("scan", "a.shp", "--outers", f"b.{kind}", status=2).stderr


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("flag", ["--id", "--columns"])
def test_a_missing_column_is_named_among_those_there_are(run, kind, flag):
    save(parcels(3), f"a.{kind}")
    said = run("scan", f"a.{kind}", *OUTER, flag, "nom", status=2).stderr
    assert '"nom"' in said and '"value"' in said


def test_parquet_with_a_boolean_id_corners_and_a_size_of_its_own(run):
    pq.write_table(pa.table({"id": [True], "box": [[[30, 31], [45, 30], [44, 50]]]}), "a.parquet")
    [record, _] = run("scan", "a.parquet", *OUTER, "--json", "--all").lines()
    assert (record["id"], record["inner"]) == ("true", [30, 30, 45, 50])
    word = {"x0": [70], "x1": [90], "top": [50], "bottom": [62], "width": [20], "height": [12]}
    pq.write_table(pa.table(word), "b.parquet")
    assert "no outer of their own" in run("scan", "b.parquet", status=2).stderr


@pytest.mark.parametrize(
    "index", [pandas.RangeIndex(5000), pandas.RangeIndex(9000, -999, -2, name="n")]
)
def test_pandas_gets_its_index_and_its_categories_back(run, index):
    rng = np.random.default_rng(3)
    sizes = pandas.Categorical.from_codes(rng.integers(-1, 3, 5000), list("SMLX"), ordered=True)
    columns = {"x": rng.uniform(0, 99, 5000), "y": 50, "size": sizes}
    frame = pandas.DataFrame(columns, index=index)
    frame["when"] = pandas.Timestamp("2020-01-01", tz="Europe/Berlin")
    frame.to_parquet("a.parquet", row_group_size=3000)
    run("filter", "a.parquet", *OUTER, "-o", "b.parquet")
    pandas.testing.assert_frame_equal(
        pandas.read_parquet("b.parquet"), frame[frame.x.between(20, 80)]
    )


def test_parquet_keeps_its_order_and_its_geometry_statistics(run):
    class Wkb(pa.ExtensionType):
        def __arrow_ext_serialize__(self):
            return b"{}"

        @classmethod
        def __arrow_ext_deserialize__(cls, storage, serialized):
            return cls(storage, "geoarrow.wkb")

    points = pa.array(shapely.to_wkb(shapely.points([(30, 31), (40, 41), (99, 99)])))
    table = pa.table({"n": [1, 2, 3], "shape": Wkb(pa.binary(), "geoarrow.wkb").wrap_array(points)})
    pq.write_table(table, "a.parquet", sorting_columns=[pq.SortingColumn(0)])
    run("filter", "a.parquet", *OUTER, "-o", "b.parquet")
    group = pq.read_metadata("b.parquet").row_group(0)
    found = group.column(1).geo_statistics
    assert group.sorting_columns == (pq.SortingColumn(0),) and found.geospatial_types == [1]
    assert (found.xmin, found.ymin, found.xmax, found.ymax) == (30, 31, 40, 41)


def test_a_geopackage_stays_consistent_or_is_refused(run):
    save(parcels(), "a.gpkg")
    with closing(sqlite3.connect("a.gpkg")) as db:
        db.executescript("""
            UPDATE gpkg_contents SET last_change = '2001-01-01T00:00:00.000Z';
            CREATE TABLE links AS SELECT fid AS base_id, fid AS related_id FROM a;
            CREATE TABLE photos AS SELECT fid AS id, 'photo ' || fid || '.' AS data FROM a;
            CREATE TABLE gpkgext_relations AS SELECT 'a' AS base_table_name,
                'fid' AS base_primary_column, 'photos' AS related_table_name,
                'id' AS related_primary_column, 'links' AS mapping_table_name,
                'media' AS relation_name;
            CREATE TABLE owners (parcel REFERENCES a (fid));""")
    run("filter", "a.gpkg", *OUTER, "-o", "b.gpkg")
    with closing(sqlite3.connect("b.gpkg")) as db:
        one = lambda sql: db.execute(sql).fetchone()[0]  # noqa: E731
        assert one("PRAGMA integrity_check") == one("SELECT rtreecheck('rtree_a_geom')") == "ok"
        assert one("SELECT count(*) FROM links") == one("SELECT count(*) FROM a") < 3000
        assert one("SELECT last_change FROM gpkg_contents") > "2020"
        kept = {fid for (fid,) in db.execute("SELECT fid FROM a")}
        assert {fid for (fid,) in db.execute("SELECT id FROM photos")} == kept
    assert {int(n) for n in re.findall(rb"photo (\d+)\.", Path("b.gpkg").read_bytes())} == kept
    with closing(sqlite3.connect("a.gpkg")) as db, db:
        db.execute("INSERT INTO owners SELECT fid FROM a")
    assert '"owners"' in run("filter", "a.gpkg", *OUTER, "-o", "c.gpkg", status=2).stderr


def test_rejected_curves_are_in_the_index(run):
    arc = struct.pack("<BII6d", 1, 8, 3, 30, 30, 35, 35, 40, 30)
    straight = struct.pack("<BIIBII4d", 1, 9, 1, 1, 2, 2, 30, 30, 40, 40)
    shapes = np.array([arc, straight], object)
    pyogrio.raw.write("a.gpkg", shapes, [], [], geometry_type="Unknown", crs="EPSG:25832")
    run("filter", "a.gpkg", *OUTER, "-o", "b.gpkg", "--rejects", "c.gpkg", status=3)
    for path in "b.gpkg", "c.gpkg":
        assert len(pyogrio.read_dataframe(path, bbox=(34, 34, 36, 36))) == 1


@pytest.mark.parametrize("kind", FORMATS)
def test_the_table_of_results_opens_in_gdal_with_its_fields(run, kind):
    save(frame := parcels(50), f"a.{kind}")
    done = run("scan", f"a.{kind}", *OUTER, "--csv", "--all", "--carry", "name", status=1)
    Path("b.csv").write_text(done.stdout)
    table = load("b.csv").astype({"id": int}).sort_values("id")
    assert table.name.tolist() == frame.name.fillna("").tolist()
    assert np.array_equal(table.bounds, frame.bounds)


def test_a_stored_bbox_may_be_a_list(run):
    frame = parcels(3)
    save(frame.assign(bbox=[[0, 0, 200, 200], [0, 0, 1, 1], None]), "a.parquet")
    summary = run("scan", "a.parquet", "--against", "bbox", "--json", status=2).lines()[-1]
    assert (summary["contained"], summary["outside"], summary["invalid"]) == (1, 1, 1)
