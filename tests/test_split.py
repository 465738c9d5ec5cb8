"""`split`: every record is in the files that `tile` or `join` names, and each file is whole."""

import csv
import gzip
import io
import json
import random
import resource
import zipfile
from collections import defaultdict
from pathlib import Path

import boxnest
import duckdb
import geopandas
import pandas
import pyogrio
import pytest
import shapely

ENDINGS = [
    "csv",
    "json",
    "jsonl",
    "xlsx",
    "geojson",
    "geojsonl",
    "kml",
    "kmz",
    "gpx",
    "parquet",
    "gpkg",
    "shp",
    "fgb",
]
WAYS = [
    ["--max-zoom", "3"],
    ["--zoom", "2"],
    ["--outers", "sheets.csv"],
    ["--outers", "sheets.csv", "--best", "--min-inside", "0"],
]
SHEETS = "id,minx,miny,maxx,maxy\nwest,-150,-60,10,60\neast,0,-60,150,60\neast,100,-80,170,0\n"


def layer(count, seed=1):
    rng = random.Random(seed)
    corners = [(rng.randint(-170, 150), rng.randint(-89, 70)) for _ in range(count)]
    lines = [[(x, y), (x + rng.choice([1, 20]), y + rng.choice([0, 9]))] for x, y in corners]
    names = [f"r{number}" for number in range(count)]
    return geopandas.GeoDataFrame({"name": names}, geometry=shapely.linestrings(lines), crs=4326)


def save(frame, path):
    table = frame.bounds.assign(name=frame["name"])
    writers = {
        "csv": lambda: table.to_csv(path, index=False),
        "xlsx": lambda: table.to_excel(path, index=False),
        "json": lambda: Path(path).write_text(json.dumps({"zones": table.to_dict("records")})),
        "jsonl": lambda: table.to_json(path, orient="records", lines=True),
        "parquet": lambda: frame.to_parquet(path, row_group_size=70),
        "geojson": lambda: frame.to_file(path, WRITE_BBOX="YES"),
        "kml": lambda: frame.to_file(path, driver="KML"),
        "kmz": lambda: frame.to_file(path, driver="LIBKML"),
        "fgb": lambda: frame.to_file(path, SPATIAL_INDEX="NO"),
    }
    writers.get(path.rsplit(".", 1)[1], lambda: frame.to_file(path))()


def names_in(path):
    """The names of a file's records and their envelope, as the tool for its format reads them."""
    if path.suffix in (".csv", ".json", ".jsonl"):
        readers = {
            ".csv": pandas.read_csv,
            ".json": lambda path: pandas.DataFrame(json.loads(path.read_text())["zones"]),
            ".jsonl": lambda path: pandas.read_json(path, lines=True),
        }
        table = readers[path.suffix](path)
        return list(table["name"]), [*table[["minx", "miny"]].min(), *table[["maxx", "maxy"]].max()]
    if path.suffix == ".parquet":
        frame = geopandas.read_parquet(path)
    else:
        frame = pyogrio.read_dataframe(path, layer="routes" if path.suffix == ".gpx" else 0)
    assert frame.crs.to_epsg() == 4326
    return list(frame["Name" if "Name" in frame else "name"]), list(frame.total_bounds)


def rows_of(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


@pytest.mark.parametrize("ending", ENDINGS)
def test_each_record_is_in_the_files_that_are_listed_for_it(run, ending):
    Path("sheets.csv").write_text(SHEETS)
    save(layer(300), f"a.{ending}")
    named = ["--id", "name"] if ending not in ("kml", "kmz", "gpx") else []
    for number, way in enumerate(WAYS):
        lister = ["join", "--unmatched"] if way[0] == "--outers" else ["tile"]
        wanted = defaultdict(dict)
        for inner, outer, *_ in map(
            dict.values, rows_of(run(*lister, f"a.{ending}", *way, *named))
        ):
            wanted[outer][inner] = None
        output = f"out{number}"
        threads = ["--threads", str(number + 1)]
        files = rows_of(run("split", f"a.{ending}", *way, *threads, "-o", output))
        assert [row["file"] for row in files] == sorted(row["file"] for row in files)
        assert {row["outer"] for row in files} == set(wanted)
        for row in files:
            assert Path(row["file"]).with_suffix("") == Path(output, row["outer"] or "_rest")
            names, extent = names_in(Path(row["file"]))
            # A FlatGeobuf file's index has an order of its own.
            assert sorted(names) == sorted(wanted[row["outer"]])
            assert ending == "fgb" or names == list(wanted[row["outer"]])
            assert extent == [float(row[bound]) for bound in ("min_x", "min_y", "max_x", "max_y")]
            if ending == "geojson":
                assert json.loads(Path(row["file"]).read_text())["bbox"] == extent


@pytest.mark.parametrize("ending", ["csv", "geojson"])
def test_a_large_input_with_few_open_files(run, ending):
    rng = random.Random(1)
    points = [(rng.uniform(-180, 180), rng.uniform(-85, 85)) for _ in range(30_000)]
    padding = "x" * 2000
    if ending == "csv":
        rows = [f"{n},{x},{y},{padding}\n" for n, (x, y) in enumerate(points)]
        Path("a.csv").write_text("id,x,y,note\n" + "".join(rows))
    else:
        shapes = ({"type": "Point", "coordinates": point} for point in points)
        features = [
            {"type": "Feature", "id": n, "geometry": shape, "properties": {"note": padding}}
            for n, shape in enumerate(shapes)
        ]
        collection = {"type": "FeatureCollection", "features": features, "numberReturned": 30_000}
        Path("a.geojson").write_text(json.dumps(collection))

    def limit_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    words = ["split", f"a.{ending}", "--zoom", "4", "-o", "out", "--threads", "40"]
    files = rows_of(run(*words, preexec_fn=limit_files))
    ids = []
    for row in files:
        if ending == "csv":
            own = list(pandas.read_csv(row["file"])["id"])
        else:
            collection = json.loads(Path(row["file"]).read_text())
            own = [feature["id"] for feature in collection["features"]]
            assert collection["numberReturned"] == len(own)
        assert own == sorted(own) and len(own) == int(row["records"])
        ids += own
    assert len(files) == 256 and sorted(ids) == list(range(30_000))


def test_a_folder_of_geoparquet_goes_in_and_comes_out_as_one_table(run):
    frame = layer(300)
    Path("parts").mkdir()
    for number, part in enumerate([frame[:0], frame[:100], frame[100:]]):
        part.to_parquet(
            f"parts/{number}.parquet", row_group_size=30, index=False, schema_version="1.0.0"
        )
    Path("parts/0.parquet").unlink()
    Path("sheets.csv").write_text(SHEETS + "world,-180,-90,180,90\n")
    report = boxnest.split("parts", "out", outers="sheets.csv", best=True)
    assert report.ok and report.outputs["records"].sum() == 300
    assert sorted(geopandas.read_parquet("out")["name"]) == sorted(frame["name"])
    assert duckdb.sql("SELECT count(DISTINCT name) FROM 'out/*.parquet'").fetchall() == [(300,)]

    frame.assign(more=1).to_parquet("parts/3.parquet", index=False)
    assert "one schema" in run("split", "parts", "--zoom", "1", "-o", "other", status=2).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["out", "parts", "sheets.csv"]


def test_packed_piped_and_parted_text(run):
    text = "id,x,y\na,10,10\nb,-10,10\nc,20,20"
    Path("a.csv.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("data/1.csv", "id,x,y\na,10,10\nb,-10,10")
        archive.writestr("data/2.csv", "id,x,y\nc,20,20")
    for number, source in enumerate(["a.csv.gz", "a.zip", "-"]):
        run("split", source, "--zoom", "1", "-o", f"out{number}", input=text)
        lines = Path(f"out{number}/1/1/0.csv").read_text().splitlines()
        assert lines == ["id,x,y", "a,10,10", "c,20,20"]


def test_ids_make_names_that_every_system_allows(run):
    ids = ["../up", "a/b", "A\\b", "North", "north", "_rest", "_REST", ".hidden", "CON", "nul.x"]
    ids += ["a:b", "x" * 400, "x" * 401, "é", "e\u0301", "north~2", "-rf"]
    sheets = [{"id": id, "bbox": [n, 0, n + 0.5, 1]} for n, id in enumerate(ids)]
    Path("sheets.json").write_text(json.dumps(sheets))
    Path("a.csv").write_text("x,y\n" + "".join(f"{n},0\n" for n in range(len(ids) + 1)))
    files = run("split", "a.csv", "--outers", "sheets.json", "-o", "out", "--json").lines()
    assert {file["outer"] for file in files} == {*ids, None}
    names = [path.name for path in Path("out").iterdir()]
    assert len({name.lower() for name in names}) == len(ids) + 1
    for name in set(names) - {"_rest.csv"}:
        assert name[0] not in "._-" and len(name) < 200 and not set(name) & set('\\:*?"<>|')
        assert name.split(".")[0].upper() not in ("CON", "NUL")


def test_too_many_files_are_refused_and_leave_nothing(run):
    Path("a.csv").write_text("minx,miny,maxx,maxy\n-100,-60,100,60\n")
    assert "limit" in run("split", "a.csv", "--zoom", "11", "-o", "out", status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["a.csv"]
