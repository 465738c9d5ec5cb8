"""What a run may touch, what its outputs keep, and what they must not give away."""

import datetime
import json
import random
import shutil
import sqlite3
import struct
import zipfile
from contextlib import closing
from pathlib import Path

import geopandas
import openpyxl
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
import xlwt
import yaml
from PIL import Image

OUTER = ("--outer", "0,0,10,10")
HEADER = ["id", "minx", "miny", "maxx", "maxy"]
SHAPEFILE = ["shx", "dbf", "prj", "cpg", "qix", "qml", "qmd"]


def plots():
    shapes = [shapely.box(1, 1, 2, 2), shapely.box(50, 50, 61.5, 62.5)]
    return geopandas.GeoDataFrame({"id": ["near", "far"]}, geometry=shapes, crs=4326)


def save_plots(path):
    driver = "KML" if path.endswith(".kml") else None
    plots().to_file(path, driver=driver, layer=Path(path).stem)


def pack(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2001, 2, 3, 4, 5, 6)), content)


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def snapshot():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_run_changes_only_its_named_outputs_and_their_sidecars(run, tmp_path):
    Path("start").mkdir()
    kinds = ["shp", "gpkg", "fgb", "geojson", "kml", "parquet", "csv"]
    for stem in "a", "o", "b":
        for kind in kinds[:5]:
            save_plots(f"start/{stem}.{kind}")
        plots().to_parquet(f"start/{stem}.parquet")
        plots().to_csv(f"start/{stem}.csv")
        Path(f"start/{stem}.qml").write_text("style")
    rng = random.Random(1)
    endings = ["", ".2024", "/", *(f".{it}" for it in [*kinds, "dbf", "prj", "zip", "kmz", "html"])]
    statuses = set()
    for _ in range(300):
        shutil.copytree("start", "work")
        kind = rng.choice(["shp", *kinds])
        source, outers = f"work/a.{kind}", f"work/o.{rng.choice([kind, 'shp'])}"
        command, *flags = rng.choice(
            [
                ["filter", "-o"],
                ["filter", "-o", "--rejects"],
                ["filter", "-o", "--html"],
                ["join", "-o"],
                ["scan", "--html"],
            ]
        )
        names = [
            rng.choice(["work/", "./work/../work/"])
            + rng.choice("aobn")
            + rng.choice([f".{kind}", rng.choice(endings)])
            for _ in flags
        ]
        words = [word for pair in zip(flags, names, strict=True) for word in pair]
        words += ["--overwrite"] * (command == "filter" and rng.random() < 0.5)
        before = snapshot()
        done = run(command, source, "--outers", outers, *words, status=(0, 2))
        statuses.add(done.returncode)
        after = snapshot()
        changed = {name for name in before | after if before.get(name) != after.get(name)}
        named = {f"work/{Path(name).name}" for name in names if done.returncode == 0}
        stems = [name[:-4] for name in named if name.endswith(".shp")]
        allowed = named | {f"{stem}.{ending}" for stem in stems for ending in SHAPEFILE}
        assert changed <= allowed - {source, outers, "work/b.qml"}, (command, source, words)
        shutil.rmtree("work")
    assert statuses == {0, 2}


def test_a_second_run_removes_only_what_would_misdescribe_its_output(run):
    plots().to_file("a.shp", SPATIAL_INDEX="YES")
    plots().to_file("m.shp", SPATIAL_INDEX="YES")
    for name in "a.qml", "m.qml", "m.shp.xml":
        Path(name).write_text(name)
    Path("a.prj").unlink()
    run("filter", "a.shp", *OUTER, "-o", "m.shp")
    left = {path.name for path in Path().glob("m.*")}
    assert left == {"m.shp", "m.shx", "m.dbf", "m.cpg", "m.qml", "m.shp.xml"}
    assert Path("m.qml").read_text() == "m.qml"


def test_a_file_that_describes_the_labels_is_input_too(run):
    Path("labels").mkdir()
    Path("labels/a.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    Path("classes.txt").write_text("cat\n")
    run("filter", "labels/a.txt", "-o", "classes.txt", status=2)
    assert Path("classes.txt").read_text() == "cat\n"


def test_an_archive_is_replaced_only_if_no_entry_is_lost(run):
    plots().to_csv("a.csv")
    pack("b.zip", {"thesis.pdf": "years of work"})
    assert "thesis.pdf" in run("filter", "a.csv", *OUTER, "-o", "b.zip", status=2).stderr
    run("filter", "a.csv", *OUTER, "-o", "b.zip", "--overwrite")
    run("filter", "a.csv", *OUTER, "-o", "b.zip")
    assert list(entries("b.zip")) == ["a.csv"]


@pytest.mark.parametrize(("kind", "packed"), [("shp", "shz"), ("kml", "kmz")])
def test_gdal_opens_the_packed_form_of_a_format(run, kind, packed):
    save_plots(f"a.{kind}")
    run("filter", f"a.{kind}", *OUTER, "-o", f"b.{packed}")
    path = f"b.{packed}" if kind == "shp" else "/vsizip/{b.kmz}/doc.kml"
    assert pyogrio.read_info(path)["features"] == 1
    run("scan", f"b.{packed}", *OUTER)
    plots().to_csv("a.csv")
    run("filter", "a.csv", *OUTER, "-o", f"c.{packed}", status=2)


@pytest.mark.parametrize(
    ("encoding", "name"), [("gbk", "猫咪"), ("shift_jis", "表"), ("cp866", "ко")]
)
def test_a_zip_keeps_its_names_as_bytes_and_its_dates(run, encoding, name):
    raw = name.encode(encoding)
    stand_in = "Q" * len(raw)
    label = "0 0.5 0.5 0.2 0.2\n"
    files = {f"labels/{stand_in}.txt": label + "0 9 9 1 1\n", f"images/{stand_in}.jpg": "pixels"}
    pack("a.zip", files)
    Path("a.zip").write_bytes(Path("a.zip").read_bytes().replace(stand_in.encode(), raw))
    run("filter", "a.zip", "-o", "b.zip")
    with zipfile.ZipFile("b.zip", metadata_encoding=encoding) as archive:
        assert archive.namelist() == [f"labels/{name}.txt", f"images/{name}.jpg"]
        assert archive.read(f"labels/{name}.txt").decode() == label
        assert {entry.date_time for entry in archive.infolist()} == {(2001, 2, 3, 4, 5, 6)}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_ordinary_zips_are_read(run):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("maps/", "")
        archive.writestr("maps/", "")
        archive.writestr("1:25000.csv", "x,y\n1,1\n")
    run("scan", "a.zip", *OUTER)
    # Deflate64 reads a short stream of Deflate alike, so only the number of the method differs.
    data = bytearray(Path("a.zip").read_bytes())
    data[data.rindex(b"PK\3\4") + 8] = data[data.rindex(b"PK\1\2") + 10] = 9
    Path("a.zip").write_bytes(data)
    run("scan", "a.zip", *OUTER)


@pytest.mark.parametrize("output", ["b.zip", "b"])
@pytest.mark.parametrize(
    "settings",
    [
        "path: /srv/old\ntrain: /srv/old/images/train\nvalidation: images/train",
        "path: C:\\sets\\old\ntrain: C:\\sets\\old\\images\\train\nvalidation: images/train",
        "train: ../images/train\nvalidation: /content/drive/old/images/train",
        "path: HERE/original\ntrain: images/train\nvalidation: HERE/original/images/train",
    ],
)
def test_a_copy_of_data_yaml_leads_to_the_labels_beside_it(run, tmp_path, settings, output):
    Path("original/images/train").mkdir(parents=True)
    files = {
        "data.yaml": settings.replace("HERE", str(tmp_path)) + "\nnc: 1\n",
        "labels/train/a.txt": "0 0.95 0.5 0.2 0.2\n",
        "images/train/a.jpg": "",
    }
    pack("a.zip", files)
    run("filter", "a.zip", "--clip", "-o", output)
    text = entries(output)["data.yaml"] if output != "b" else Path("b/data.yaml").read_text()
    assert yaml.safe_load(text) == {"train": "images/train", "validation": "images/train", "nc": 1}


@pytest.mark.parametrize(
    ("language", "encoding", "name"), [(0x65, "cp866", "Юг"), (2, "cp850", "Süd")]
)
def test_marks_are_in_the_code_page_of_the_table(run, language, encoding, name):
    plots().to_file("a.shp")
    Path("a.cpg").unlink()
    table = bytearray(Path("a.dbf").read_bytes())
    table[29] = language
    Path("a.dbf").write_bytes(table)
    Path("o.csv").write_text(f"id,minx,miny,maxx,maxy\n{name},0,0,99,99\n")
    mark = ("filter", "a.shp", "--outers", "o.csv", "--mark", "-o", "b.shp")
    run(*mark)
    assert name.encode(encoding) in Path("b.dbf").read_bytes()
    assert list(geopandas.read_file("b.shp").bn_outer) == [name, name]
    Path("a.cpg").write_text("Kamenicky")
    assert "--encoding" in run(*mark, status=2).stderr


def test_marks_do_not_take_a_table_past_255_fields(run):
    for count, status in (249, 0), (250, 2):
        fields = pandas.DataFrame({f"f{number}": [1, 2] for number in range(count)})
        plots().join(fields).to_file("a.shp")
        run("filter", "a.shp", *OUTER, "--mark", "-o", "b.shp", status=status)


@pytest.mark.parametrize(
    "columns",
    [pandas.MultiIndex.from_product([["box"], HEADER[1:]]), pandas.Index([5, 6, 7, 8])],
)
def test_pandas_loads_a_marked_frame_whatever_its_columns(run, columns):
    pandas.DataFrame([[1, 1, 2, 2]], columns=columns).to_parquet("a.parquet")
    run("filter", "a.parquet", "--columns", "1,2,3,4", *OUTER, "--mark", "-o", "b.parquet")
    assert list(pandas.read_parquet("b.parquet")["bn_outcome"]) == ["contained"]


def test_marking_tells_spark_and_a_geopackage_of_the_change(run):
    key = b"org.apache.spark.sql.parquet.row.metadata"
    schema = {"type": "struct", "fields": [{"name": "x"}, {"name": "y"}]}
    pq.write_table(pa.table({"x": [1], "y": [1]}, metadata={key: json.dumps(schema)}), "a.parquet")
    run("filter", "a.parquet", *OUTER, "--mark", "-o", "b.parquet")
    fields = json.loads(pq.read_metadata("b.parquet").metadata[key])["fields"]
    assert [field["name"] for field in fields] == pq.read_schema("b.parquet").names
    plots().to_file("a.gpkg")
    with closing(sqlite3.connect("a.gpkg")) as db, db:
        db.execute("UPDATE gpkg_contents SET last_change = '2001-01-01T00:00:00.000Z'")
    run("filter", "a.gpkg", *OUTER, "--mark", "-o", "b.gpkg")
    with closing(sqlite3.connect("b.gpkg")) as db:
        assert db.execute("SELECT last_change FROM gpkg_contents").fetchone()[0] > "2020"


def test_only_an_ordered_categorical_keeps_the_categories_of_dropped_rows(run):
    owners = pandas.Categorical(["zoe", "secret", "abe"], ["zoe", "secret", "abe"])
    sizes = pandas.Categorical(["s", "m", "l"], ["s", "m", "l"], ordered=True)
    frame = pandas.DataFrame({"x": [2, 50, 1], "y": 1, "owner": owners, "size": sizes})
    frame.iloc[::-1].to_parquet("a.parquet", compression=None)
    run("filter", "a.parquet", *OUTER, "-o", "b.parquet")
    kept = pandas.read_parquet("b.parquet")
    assert list(kept.owner.cat.categories) == ["zoe", "abe"]
    assert list(kept["size"].cat.categories) == ["s", "m", "l"]
    assert b"secret" not in Path("b.parquet").read_bytes()


@pytest.mark.parametrize("sort_keys", [False, True])
def test_the_bbox_of_a_collection_is_narrowed(run, sort_keys):
    collection = json.loads(plots().to_json(show_bbox=True))
    Path("a.geojson").write_text(json.dumps(collection, sort_keys=sort_keys))
    narrowed = lambda outer: run("filter", "a.geojson", "--outer", outer).stdout  # noqa: E731
    assert json.loads(narrowed("0,0,10,10"))["bbox"] == [1, 1, 2, 2]
    assert json.loads(narrowed("5,5,10,10")).get("bbox") is None
    assert narrowed("0,0,70,70") == Path("a.geojson").read_text()


def test_the_metadata_of_a_shapefile_loses_the_extent_of_all_shapes(run):
    plots().to_file("a.shp")
    Path("a.qmd").write_text('<qgis><title>t</title><extent><spatial maxx="61.5"/></extent></qgis>')
    run("filter", "a.shp", *OUTER, "-o", "b.shp")
    assert Path("b.qmd").read_text() == "<qgis><title>t</title><extent></extent></qgis>"


def placemark(x, description):
    point = f"<Point><coordinates>{x},1</coordinates></Point>"
    return f"<Placemark><description>{description}</description>{point}</Placemark>"


def test_a_kmz_is_read_whole_and_loses_what_only_dropped_placemarks_show(run):
    near = placemark(1, "&lt;img src=&quot;../files/both.png&quot;&gt;")
    far = placemark(50, '<![CDATA[<img src="files/far%20away.png"><img src=files/both.png>]]>')
    files = {"doc.kml": f"<kml>{far}</kml>", "more/b.kml": f"<kml>{near}{far}</kml>"}
    files |= {f"files/{name}.png": "" for name in ["both", "far away", "legend"]}
    pack("a.kmz", files)
    assert run("scan", "a.kmz", *OUTER, "--json", status=1).lines()[-1]["outside"] == 2
    run("filter", "a.kmz", *OUTER, "-o", "b.kmz")
    assert entries("b.kmz") == {
        "doc.kml": b"<kml></kml>",
        "more/b.kml": f"<kml>{near}</kml>".encode(),
        "files/both.png": b"",
        "files/legend.png": b"",
    }
    run("filter", "a.kmz", *OUTER, "-o", "b.kml", status=2)
    link = "<NetworkLink><Link><href>../elsewhere.kml</href></Link></NetworkLink>"
    pack("c.kmz", {"doc.kml": f"<kml>{link}{near}</kml>"})
    run("scan", "c.kmz", *OUTER, status=2)


@pytest.mark.parametrize(
    ("name", "content"),
    [(f"b.{kind}", b"") for kind in ["gpkg", "xlsx", "kmz", "parquet", "fgb", "shp"]]
    + [("b.kml", b'<?xml version="1.0"?>\n'), ("b.kml", b"<km"), ("b.kmz", b"P")],
)
def test_a_stump_in_a_folder_is_not_passed_over(run, name, content):
    Path("a.csv").write_text("x,y\n1,1\n")
    Path(name).write_bytes(content)
    assert name in run("scan", ".", *OUTER, status=2).stderr


def test_a_workbook_keeps_its_times(run):
    book = openpyxl.Workbook()
    book.active.append(["x", "y", "time", "moment", "day"])
    moment = datetime.datetime(2024, 5, 6, 7, 8, 9, 123000)
    book.active.append([1, 1, datetime.time(8, 30), moment, moment.date()])
    book.save("a.xlsx")
    row = run("filter", "a.xlsx", *OUTER).stdout.splitlines()[1]
    assert row == '1,1,"08:30:00","2024-05-06 07:08:09.123","2024-05-06"'


def test_a_workbook_whose_values_cannot_be_trusted_does_not_pass(run):
    old = xlwt.Workbook()
    sheet = old.add_sheet("boxes")
    for row, cells in enumerate([["x", "y"], [1, 1], [xlwt.Formula("A2*99")] * 2]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    old.save("a.xls")
    assert "formula" in run("scan", "a.xls", *OUTER, status=2).stdout

    pandas.DataFrame({"x": [77], "y": [1]}).to_excel("b.xlsx", index=False, engine="openpyxl")
    with zipfile.ZipFile("c.xlsx", "w") as stored:
        for name, content in entries("b.xlsx").items():
            stored.writestr(name, content)
    Path("c.xlsx").write_bytes(Path("c.xlsx").read_bytes().replace(b"<v>77<", b"<v>07<"))
    assert "damaged" in run("scan", "c.xlsx", *OUTER, status=2).stderr


def test_repeats_in_a_spreadsheet_cost_only_what_they_fill(run):
    def sheet(rows):
        text = lambda it: f"<table:table-cell><text:p>{it}</text:p></table:table-cell>"  # noqa: E731
        rows = f"<table:table-row>{text('x')}{text('y')}</table:table-row>{rows}"
        table = f'<table:table table:name="s">{rows}</table:table>'
        pack(
            "a.ods", {"content.xml": f"<office:document-content>{table}</office:document-content>"}
        )

    def row(times, columns, value=""):
        value = value and f'office:value-type="float" office:value="{value}"'
        cell = f'<table:table-cell table:number-columns-repeated="{columns}" {value}/>'
        return f'<table:table-row table:number-rows-repeated="{times}">{cell}</table:table-row>'

    sheet(row(2, 2, "1") + row(900_000, 16_000) + row(1, 2, "50"))
    record, summary = run("scan", "a.ods", *OUTER, "--json", status=1).lines()
    assert (record["line"], summary["total"]) == (900_004, 3)
    sheet(row(1, 2, "1") * 300 + row(1_000_000, 16_000, "1"))
    assert "limit" in run("scan", "a.ods", *OUTER, status=2).stderr


def test_a_bitmap_that_is_stored_from_the_top(run):
    Image.new("RGB", (64, 48)).save("a.bmp")
    data = bytearray(Path("a.bmp").read_bytes())
    data[22:26] = struct.pack("<i", -48)
    Path("a.bmp").write_bytes(data)
    Path("a.csv").write_text("image,xmin,ymin,xmax,ymax\na.bmp,1,1,9,500\n")
    record = run("scan", "a.csv", "--images", ".", "--json", status=1).lines()[0]
    assert record["outer"] == [0, 0, 64, 48]
