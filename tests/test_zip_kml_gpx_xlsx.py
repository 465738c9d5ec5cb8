"""Zips, KML, GPX and workbooks, which other programs write and read."""

import datetime
import io
import os
import shlex
import struct
import zipfile
from pathlib import Path

import boxnest
import boxnest.dask
import geopandas
import openpyxl
import pandas
import pyogrio
import pytest
import shapely
import xlwt
from PIL import Image

OUTER = ("--outer", "0,0,10,10")
TABLE = "id,minx,miny,maxx,maxy\nin,1,1,2,2\nout,8,0,12,4\n"


def zones(crs=4326):
    shapes = [shapely.box(1, 1, 2, 2), shapely.box(8, 0, 12, 4)]
    return geopandas.GeoDataFrame({"Name": ["Süd", "out"], "ha": [1, 16]}, geometry=shapes, crs=crs)


def pack(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def counts(done):
    summary = done.lines()[-1]
    return [summary[key] for key in ("contained", "outside", "invalid")]


@pytest.fixture
def portal(run):
    zones(25832).to_file("z.shp")
    files = {f"data\\{path.name}": path.read_bytes() for path in Path().glob("z.*")}
    junk = {"LICENSE.txt": "Free.", "about.pdf": "%PDF-1.7", "__MACOSX/data/._z.shp": "\0\5"}
    pack("portal.zip", {**files, **junk, "data/z.shp.xml": "<metadata/>"})


def test_a_portal_s_zip_is_read_and_written_as_its_shapefile(run, portal, tmp_path):
    (tmp_path / "tmp").mkdir()
    own = {"env": {**os.environ, "TMPDIR": str(tmp_path / "tmp")}}
    done = run("scan", "portal.zip", *OUTER, "--json", "--id", "Name", status=1, **own)
    assert done.lines()[0]["file"] == "portal.zip/data/z.shp" and counts(done) == [1, 1, 0]
    for source, target in ("portal.zip", "a.shp"), ("portal.zip/data/z.shp", "b.shp"):
        run("filter", source, *OUTER, "-o", target, **own)
        kept = pyogrio.read_dataframe(target)
        assert (kept.Name.tolist(), kept.crs) == (["Süd"], "EPSG:25832")
    run("filter", "portal.zip", *OUTER, "--mark", "-o", "c.zip", **own)
    assert pyogrio.read_dataframe("/vsizip/c.zip/data/z.shp").bn_share.tolist() == [1, 0.5]
    with zipfile.ZipFile("c.zip") as archive:
        assert archive.read("LICENSE.txt") == b"Free." and archive.testzip() is None
    assert not list((tmp_path / "tmp").iterdir())
    for target in "portal.zip", "./portal.zip":
        assert (
            "overwrite" in run("filter", "portal.zip/data", *OUTER, "-o", target, status=2).stderr
        )


def test_archives_in_a_folder_are_scanned_and_never_rewritten(run):
    Path("all").mkdir()
    Path("all/a.csv").write_text(TABLE)
    pack("all/b.zip", {"b.csv": TABLE, "old/c.csv": TABLE})
    pack("all/papers.zip", {"a.pdf": "%PDF"})
    assert counts(run("scan", "all", *OUTER, "--json", status=1)) == [3, 3, 0]
    assert counts(run("scan", "all", *OUTER, "--json", "--exclude", "old/", status=1)) == [2, 2, 0]
    assert boxnest.dask.scan("all", outer=(0, 0, 10, 10)).total == 6
    assert "--exclude b.zip" in run("filter", "all", *OUTER, "-o", "new", status=2).stderr
    run("filter", "all", *OUTER, "-o", "new", "--exclude", "b.zip")
    assert "b.zip/b.csv" in run("filter", "all/b.zip", *OUTER, "-o", "x.csv", status=2).stderr


def test_the_images_of_a_zip_give_their_sizes(run):
    image = io.BytesIO()
    Image.new("RGB", (200, 100)).save(image, "PNG")
    pack("set.zip", {"images/a.png": image.getvalue(), "labels/a.txt": "0 0.9 0.5 0.4 0.2\n"})
    done = run("scan", "set.zip", "--images", "set.zip", "--html", "r.html", status=1)
    assert "(20 px)" in done.stdout and "data:image/jpeg" in Path("r.html").read_text()
    run("filter", "set.zip", "--clip", "-o", "clean.zip")
    assert counts(run("scan", "clean.zip", "--images", "clean.zip/images", "--json")) == [1, 0, 0]


def link():
    entry = zipfile.ZipInfo("b.csv")
    entry.create_system, entry.external_attr = 3, 0o120777 << 16
    return entry


@pytest.mark.parametrize(
    "name, said",
    [
        ("../up.csv", "leads out"),
        ("/up.csv", "leads out"),
        ("a\\..\\..\\up.csv", "leads out"),
        ("C:\\up.csv", "leads out"),
        ("./a.csv", "same path"),
        (link(), "is a link"),
        ("more.ZIP", "archive within an archive"),
    ],
    ids=str,
)
def test_an_entry_that_cannot_be_read_is_an_error(run, name, said):
    pack("a.zip", {"a.csv": TABLE, name: TABLE})
    assert said in run("scan", "a.zip", *OUTER, status=2).stderr
    run("filter", "a.zip", *OUTER, "-o", "new", status=2)
    assert [path.name for path in Path().iterdir()] == ["a.zip"]


@pytest.mark.parametrize(
    "offset, layout, value, said",
    [
        (8, "<H", 1, "password"),
        (24, "<I", 4_000_000_000, "limit of 250 times"),
        (24, "<I", 20, "a.zip/a.csv"),
        (16, "<I", 7, "a.zip/a.csv"),
    ],
    ids=["password", "bomb", "understated size", "checksum"],
)
def test_what_the_directory_declares_is_held_to(run, offset, layout, value, said):
    pack("a.zip", {"a.csv": TABLE})
    data = bytearray(Path("a.zip").read_bytes())
    struct.pack_into(layout, data, data.index(b"PK\1\2") + offset, value)
    Path("a.zip").write_bytes(data)
    assert said in run("scan", "a.zip", *OUTER, status=2).stderr


def test_two_systems_are_named_with_the_command_that_settles_it(run, portal):
    zones().to_file("drawn.kml", driver="KML")
    hint = run("scan", "portal.zip", "--outers", "drawn.kml", status=(1, 2)).stderr
    assert "EPSG:25832" in hint and "outers in EPSG:4326" in hint
    command = shlex.split(hint[hint.index("ogr2ogr") :].splitlines()[0])
    assert command[:3] == ["ogr2ogr", "-t_srs", "EPSG:4326"]
    assert len(pyogrio.read_dataframe(command[-1])) == 2


def test_kml_goes_back_into_gdal(run):
    zones().to_file("a.kml", driver="KML")
    done = run("scan", "a.kml", *OUTER, "--json", "--carry", "ha", status=1)
    assert [done.lines()[0][key] for key in ("id", "fields")] == ["out", {"ha": "16"}]
    assert run("join", "a.kml", "--outers", "a.kml", "--outer-id", "ha").stdout.endswith("out,16\n")
    pack("a.kmz", {"doc.kml": Path("a.kml").read_bytes(), "files/icon.png": "icon"})
    for source, target in ("a.kml", "b.kml"), ("a.kmz", "c.kml"), ("a.kmz", "d.kmz"):
        run("filter", source, *OUTER, "-o", target)
        kept = pyogrio.read_dataframe(target.replace("d.kmz", "/vsizip/d.kmz/doc.kml"))
        assert (kept.Name.tolist(), kept.crs) == (["Süd"], "EPSG:4326")
        assert kept.geometry[0].equals(zones().geometry[0])
    with zipfile.ZipFile("d.kmz") as archive:
        assert archive.namelist() == ["doc.kml", "files/icon.png"]
    assert boxnest.scan("d.kmz", outer=(0, 0, 10, 10), format="kml").ok


def test_a_rotated_overlay_stands_as_its_envelope_only_on_request(run):
    sides = "<west>0</west><south>4</south><east>12</east><north>6</north><rotation>90</rotation>"
    Path("a.kml").write_text(
        f"<kml><GroundOverlay><LatLonBox>{sides}</LatLonBox></GroundOverlay></kml>"
    )
    assert "--rotated-envelopes" in run("scan", "a.kml", *OUTER, status=2).stdout
    done = run("scan", "a.kml", *OUTER, "--rotated-envelopes", "--json", status=1)
    assert done.lines()[0]["inner"] == [5, -1, 7, 11]


def test_gpx_goes_back_into_gdal(run):
    lines = [shapely.MultiLineString([[(1, 1), (x, 2)]]) for x in (2, 12)]
    geopandas.GeoDataFrame({"name": ["in", "out"]}, geometry=lines, crs=4326).to_file(
        "a.gpx", driver="GPX"
    )
    run("filter", "a.gpx", *OUTER, "-o", "b.gpx")
    kept = pyogrio.read_dataframe("b.gpx", layer="tracks")
    assert (kept.name.tolist(), kept.geometry[0], kept.crs) == (["in"], lines[0], "EPSG:4326")


def workbook(path, **sheets):
    if path.endswith("xls"):
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    sheet.write(row, column, cell)
    else:
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for cells in rows:
                sheet.append(cells)
    book.save(path)


HEADER = ["id", "west", "south", "east", "north"]


@pytest.mark.parametrize("path", ["a.xlsx", "a.xls"])
def test_a_sheet_is_read_as_its_csv_is(run, path):
    rows = [
        ["Zones"],
        [],
        HEADER,
        ["two\nlines", 1.125, "1,5", 2, 2],
        [],
        ["@Süd", "8,25", 0, "10,125", 4.5],
    ]
    workbook(path, notes=[["The box of each zone."], ["box"]], data=rows)
    done = run("scan", path, *OUTER, "--json", "--all", status=1)
    assert [(record["line"], record["id"], record["inner"]) for record in done.lines()[:2]] == [
        (4, "two\nlines", [1.125, 1.5, 2, 2]),
        (6, "@Süd", [8.25, 0, 10.125, 4.5]),
    ]
    run("filter", path, *OUTER, "--keep", "straddling", "-o", "b.csv")
    kept = pandas.read_csv("b.csv", sep=";", decimal=",", skiprows=1)
    assert kept.values.tolist() == [["'@Süd", 8.25, 0, 10.125, 4.5]]


def test_an_open_document_sheet_serves_as_outers(run):
    pyogrio.write_dataframe(pandas.read_csv(io.StringIO(TABLE)), "a.ods")
    Path("b.csv").write_text("x,y\n9,1\n")
    assert run("join", "b.csv", "--outers", "a.ods").stdout == "inner,outer\n1,out\n"


def test_what_only_looks_like_a_number_is_invalid(run):
    rows = [
        [1, 1, 2.5, "=1+1"],
        [1, 1, 2, datetime.date(2024, 5, 8)],
        [1, 1, 2, "1,234"],
        [1, 1, 2, True],
    ]
    workbook("a.xlsx", data=[HEADER[1:], *rows])
    done = run("scan", "a.xlsx", "--outer", "0,0,1e6,1e6", "--json", status=2)
    assert counts(done) == [0, 0, 4] and "formula with no stored value" in done.stdout


def test_several_sheets_with_boxes_are_listed(run):
    workbook("a.xlsx", north=[HEADER, ["a", 1, 1, 2, 2]], south=[HEADER, ["b", 1, 1, 20, 2]])
    assert '"north", "south"' in run("scan", "a.xlsx", *OUTER, status=2).stderr
    assert counts(run("scan", "a.xlsx", *OUTER, "--layer", "South", "--json", status=1)) == [
        0,
        1,
        0,
    ]
    workbook("b.xlsx", north=[HEADER, ["a", 1, 1, 2, 2]], bare=[[1, 1, 20, 2]] * 3)
    assert "--layer" in run("scan", "b.xlsx", *OUTER, status=2).stderr
    notes = [[f"note {number}"] for number in range(300)]
    workbook("c.xlsx", north=[HEADER, ["a", 1, 1, 2, 2]], late=[*notes, HEADER, ["b", 1, 1, 20, 2]])
    assert '"late"' in run("scan", "c.xlsx", *OUTER, status=2).stderr
    workbook("d.xlsx", north=[HEADER, ["a", 1, 1, 2, 2]], notes=[*notes, ["count", 1]])
    run("scan", "d.xlsx", *OUTER)


def test_a_far_cell_costs_nothing(run):
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    for column, cell in enumerate(["far", 1, 1, 20, 2], 1):
        book.active.cell(1_048_576, column, cell)
    book.active["XFD2"].number_format = "0.0"
    book.save("a.xlsx")
    assert run("scan", "a.xlsx", *OUTER, "--json", status=1).lines()[0]["line"] == 1_048_576
