"""Each doubt is raised, nearly raised and allowed, from the command and from Python."""

import itertools
import json
import random
import re
from pathlib import Path

import boxnest
import geopandas
import numpy as np
import pandas
import pyproj
import pytest
import shapely
from boxnest import _core
from PIL import Image

ROOT = Path(__file__).parents[1]


def geojson(bounds, code=None):
    feature = {"type": "Feature", "geometry": shapely.box(*bounds).__geo_interface__}
    crs = {"crs": {"type": "name", "properties": {"name": f"EPSG:{code}"}}} if code else {}
    return json.dumps({"type": "FeatureCollection", **crs, "features": [feature]})


def coco(size, *boxes):
    image = {"id": 1, "file_name": "a.png", "width": size[0], "height": size[1]}
    labels = [{"id": n, "image_id": 1, "category_id": 1, "bbox": b} for n, b in enumerate(boxes)]
    return json.dumps({"images": [image], "annotations": labels, "categories": []})


PARCEL = (500100, 5900100, 500200, 5900200)
SHEET = (500000, 5900000, 510000, 5910000)
BOXES = "id,image,x1,y1,x2,y2\n"
PLACES = "id,lon,lat\na,9.95,53.54\nb,10.8,54\n"

# The code, the input's name, the options, the files that raise it, and what settles it.
CASES = [
    (
        "two-systems",
        "a.geojson",
        {"outers": "o.geojson"},
        {"a.geojson": geojson(PARCEL, 32633), "o.geojson": geojson(SHEET, 32632)},
        {"a.geojson": geojson(PARCEL, 25832)},
    ),
    (
        "two-systems",
        "a.csv",
        {"outer": "8,53,10,54"},
        {"a.csv": "x,y\n500100,5900100\n"},
        {"a.csv": "x,y\n50,59\n"},
    ),
    (
        "two-systems",
        "a.csv",
        {"outer": "-20,0,-10,10"},
        {"a.csv": "lon,lat\n345,5\n"},
        {"a.csv": "lon,lat\n300,5\n"},
    ),
    (
        "two-systems",
        "a.geojson",
        {"outer": "tile:0/0/0"},
        {"a.geojson": geojson((1, 1, 2, 2), 3857)},
        {"a.geojson": geojson((1, 1, 2, 2), 6706)},
    ),
    (
        "swapped-axes",
        "a.csv",
        {"outer": "53.4,9.7,53.7,10.3"},
        {"a.csv": PLACES},
        {"a.csv": PLACES + "c,60,5\nd,50,12\n"},
    ),
    (
        "box-order",
        "a.json",
        {"outer": "0,0,100,80"},
        {"a.json": '[{"bbox": [10, 20, 95, 70], "score": 0.5}]'},
        {"a.json": '[{"bbox": [10, 20, 95, 70], "score": 0.5, "area": 4250}]'},
    ),
    (
        "units",
        "a.txt",
        {"outer": "0,0,640,480"},
        {"a.txt": "0 0.5 0.5 0.2 0.2\n"},
        {"a.txt": "0 50 50 20 20\n"},
    ),
    (
        "resized-images",
        "a.json",
        {"images": "."},
        {"a.json": coco((640, 480), [1, 1, 9, 9])},
        {"a.json": coco((48, 64), [1, 1, 9, 9])},
    ),
    (
        "swapped-sizes",
        "a.json",
        {},
        {"a.json": coco((48, 64), [50, 1, 9, 9])},
        {"a.json": coco((48, 64), [70, 1, 9, 9])},
    ),
    (
        "mixed-images",
        "a.csv",
        {"outers": "o.csv"},
        {"a.csv": BOXES + "h,a.jpg,1,1,2,2\n", "o.csv": BOXES + "p,b.jpg,0,0,9,9\n"},
        {"o.csv": BOXES + "p,photos/a.jpg,0,0,9,9\n"},
    ),
    (
        "no-key-matches",
        "a.csv",
        {"outers": "o.csv", "on": "image"},
        {"a.csv": BOXES + "h,a.jpg,1,1,2,2\n", "o.csv": BOXES + "p,b.jpg,0,0,9,9\n"},
        {"o.csv": BOXES + "p,b.jpg,0,0,9,9\nq,a.jpg,5,5,9,9\n"},
    ),
]
each_case = pytest.mark.parametrize(
    ("code", "name", "options", "files", "mended"), CASES, ids=[case[0] for case in CASES]
)


def write(files):
    Image.new("RGB", (64, 48)).save("a.png")
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def flags(options):
    return [f"--{name}={value}" for name, value in options.items()]


def codes(remarks):
    return [remark["code"] for remark in remarks]


@each_case
def test_the_command(run, code, name, options, files, mended):
    write(files)
    output = Path(f"out-{name}")
    words = ["filter", name, *flags(options), "-o", output, "--json", "--quiet"]
    stopped = run(*words, status=3 if code == "resized-images" else 2)
    assert codes(stopped.lines()[0]["doubts"]) == [code]
    assert f"--allow {code}" in stopped.stderr
    assert output.exists() == (code == "resized-images")

    [summary] = run(*words, "--allow", code).lines()
    assert (summary["doubts"], summary["allowed"]) == ([], [code])
    assert output.exists()

    write(mended)
    [summary] = run(*words).lines()
    assert (summary["doubts"], summary["allowed"]) == ([], [])


@each_case
def test_python(run, code, name, options, files, mended):
    write(files)
    output = Path(f"out-{name}")
    scanned = boxnest.scan(name, **options)
    assert not scanned.ok
    assert codes(scanned.doubts) == ([] if code == "swapped-sizes" else [code])
    if code == "resized-images":
        report = boxnest.filter(name, output, **options)
        assert (report.ok, report.unclipped) == (False, 1)
    else:
        with pytest.raises(boxnest.Doubt) as raised:
            boxnest.filter(name, output, **options)
        assert raised.value.code == code
        assert "--" not in str(raised.value)
        assert not output.exists()

    allowed = boxnest.filter(name, output, allow=[code], **options)
    assert (allowed.ok, allowed.allowed) == (True, [code])
    write(mended)
    assert boxnest.filter(name, output, **options).ok


def test_the_docs_list_every_code(run):
    refusal = run("scan", "a.csv", "--allow", "nothing", status=2).stderr
    known = re.search(r"those are (.*)", refusal)[1].split(", ")
    page = (ROOT / "docs/doubts.md").read_text()
    assert re.findall(r"^\| `([\w-]+)` \|.*\|.*\|$", page.split("## ")[0], re.M) == known
    assert {case[0] for case in CASES} == set(known)
    source = "".join(path.read_text() for path in ROOT.glob("crates/boxnest-io/src/**/*.rs"))
    for code in re.findall(r'Remark::hint\("([\w-]+)"', source):
        assert f"`{code}`" in page.split("## Hints")[1]


NEIGHBOURS = "id,minx,miny,maxx,maxy\nw,0,0,10,10\ne,10,0,20,10\n"
ADVISED = [
    *((case[0], ["scan", case[1], *flags(case[2])], case[3]) for case in CASES[3:6]),
    ("mixed-images", ["scan", "a.csv", "--outers=o.csv"], CASES[9][3]),
    ("two-systems", ["scan", "a.csv", "--outer=tile:0/0/0"], {"a.csv": "x,y\n500100,5900100\n"}),
    ("units", ["scan", "a.json"], {"a.json": coco((640, 480), [0.1, 0.1, 0.5, 0.5])}),
    ("rounding", ["scan", "a.txt"], {"a.txt": "0 0.833334 0.5 0.333333 0.2\n"}),
    ("float-noise", ["scan", "a.csv", "--outer=0,0,180,9"], {"a.csv": "x,y\n180.00000000000006,1"}),
    (
        "seams",
        ["scan", "a.csv", "--outers=o.csv"],
        {"a.csv": "minx,miny,maxx,maxy\n8,1,12,2\n", "o.csv": NEIGHBOURS},
    ),
    ("size-in-cell", ["scan", "a.json", "--outer=0,0,99,99"], {"a.json": '[{"bbox":[9,9,2,2]}]'}),
    ("corners", ["scan", "a.json"], {"a.json": coco((100, 80), [50, 40, 90, 70])}),
    (
        "nested",
        ["scan", "a.json", "--outer=0,0,99,99", "--key=lines"],
        {"a.json": '{"lines": [{"box": [1,1,9,9], "words": [{"box": [1,1,2,2]}]}]}'},
    ),
    ("clippable", ["filter", "a.txt", "-o", "b.txt"], {"a.txt": "0 0.95 0.5 0.2 0.2\n"}),
]


@pytest.mark.parametrize(("code", "words", "files"), ADVISED, ids=[case[0] for case in ADVISED])
def test_each_choice_takes_its_remark_away(run, code, words, files):
    def remarks(words):
        summary = run(*words, "--json", status=(0, 1, 2)).lines()[-1]
        assert summary["type"] == "summary" and "errors" not in summary
        return [it for it in summary["doubts"] + summary["hints"] if it["code"] == code]

    write(files)
    [remark] = remarks(words)
    assert len(remark["choices"]) > (remark["level"] == "doubt")
    for choice in remark["choices"]:
        replaced = choice["arguments"][0] + "="
        others = [word for word in words if not word.startswith(replaced)]
        assert remarks([*others, *choice["arguments"]]) == []


def test_advice_that_would_do_harm_is_not_given(run):
    point = {"label": "nose", "shape_type": "point", "points": [[5, 5]]}
    flat = {"label": "door", "shape_type": "rectangle", "points": [[5, 5], [5, 9]]}
    image = {"imagePath": "a.png", "imageWidth": 64, "imageHeight": 48}
    for shapes in [point], [point, flat]:
        write({"a.json": json.dumps({"shapes": shapes, **image})})
        assert "--min-size" not in run("scan", "a.json").stderr
    write({"a.csv": "x,y\n500100,5900100\n"})
    assert "--mercator" not in run("scan", "a.csv", "--outer", "8,53,10,54", status=1).stderr


def test_errors_say_what_to_do(run):
    write({"zone.kml": "<kml/>", "a.csv": PLACES})
    assert "--outers zone.kml" in run("scan", "a.csv", "--outer", "zone.kml", status=2).stderr
    Image.new("L", (2, 2)).save("scene.tif")
    for flag in "--outer", "--outers":
        assert "gdaltindex" in run("scan", "a.csv", flag, "scene.tif", status=2).stderr
    Path("b.csv").write_bytes("이름,경도,위도\n서울,127,37.5\n".encode("cp949"))
    why = run("scan", "b.csv", "--outer", "0,0,180,90", status=2).stderr
    assert "--encoding" in why and "for a point" in why
    run("scan", "b.csv", "--outer", "0,0,180,90", "--encoding", "cp949", "--columns", "경도,위도")


def test_an_error_and_its_choices_are_json(run):
    write({"a.json": '[{"bbox": [1, 1, 2, 2], "face_bbox": [5, 5, 6, 6]}]'})
    words = ["a.json", "--outer", "0,0,9,9", "--json"]
    [error] = run("filter", *words, "-o", "b.json", status=2).lines()
    assert (error["type"], error["code"]) == ("error", "several-readings")
    [summary] = run("scan", *words, status=2).lines()
    assert summary["errors"][0]["choices"] == error["choices"]
    for choice in error["choices"]:
        run("scan", *words, *choice["arguments"])
    assert len(error["choices"]) == 2


@pytest.mark.parametrize("ending", ["gpkg", "fgb"])
@pytest.mark.parametrize(
    ("code", "outer", "doubt"),
    [(32632, "8,53,10,54", "two-systems"), (4326, "53,9,54,10", "swapped-axes")],
)
def test_an_index_hides_no_doubt(run, ending, code, outer, doubt):
    bounds = PARCEL if code == 32632 else (9.1, 53.1, 9.2, 53.2)
    geopandas.GeoDataFrame(geometry=[shapely.box(*bounds)], crs=code).to_file(f"a.{ending}")
    words = ["filter", f"a.{ending}", "--trust-index", "-o", f"b.{ending}", "--json"]
    assert codes(run(*words, "--outer", outer, status=2).lines()[0]["doubts"]) == [doubt]
    run(*words, "--outer", "600000,0,700000,9" if code == 32632 else "20,20,30,30")


def test_the_server(run, serving, ask):
    write({"o/a.geojson": geojson(SHEET, 32632), "o/b.geojson": geojson(SHEET, 32633)})
    assert "two-systems" in run("serve", "--outers", "o", status=2).stderr
    write({"degrees.geojson": geojson((0, 0, 9, 9)), "metres.geojson": geojson(SHEET, 3857)})
    run("serve", "--outers", "degrees.geojson", "--mercator", status=2)
    with serving("--outers", Path("metres.geojson").resolve()) as (_, url):
        assert ask(url, "/v1/locate?inner=500001,5900001")[0] == 200
        status, answer = ask(url, "/v1/locate?inner=tile:3/4/2")
        assert (status, answer["errors"][0]["code"]) == (422, "two-systems")


# Projections of many kinds, old and modern datums, feet and metres, and each with its near twins.
SYSTEMS = [4326, 4258, 4269, 4267, 4230, 4283, 7844, 6706, 4979, 4121, 4277, 4314, 3857, 3395]
SYSTEMS += [32632, 32732, 32633, 25832, 23032, 6707, 32636, 32736, 26918, 26718, 32618, 2263, 32118]
SYSTEMS += [27700, 7405, 2154, 28992, 7415, 2056, 21781, 3035, 5070, 3577, 2193, 2100, 31467, 5514]
SYSTEMS += [3413, 3031, 28355, 7855, 32755, 27572, 2039, 3375, 6933, 3347, 31370, 5186, 29902]


def metres_apart(one, other):
    """How far pyproj moves a place in the middle of the first system's area, going to the other."""
    if one.is_geographic != other.is_geographic:
        return np.inf
    west, south, east, north = one.area_of_use.bounds
    if one.area_of_use.bounds == (-180, -90, 180, 90) or east - west > 300:
        west, south, east, north = other.area_of_use.bounds
    middle = ((west + east + 360 * (east < west)) / 2 + 0.3, (south + north) / 2 + 0.3)
    here, there = (
        np.array(pyproj.Transformer.from_crs(4326, crs.to_2d(), always_xy=True).transform(*middle))
        for crs in (one, other)
    )
    return np.hypot(*(here - there)) * (111_000 if one.is_geographic else 1)


def spellings(crs):
    without_id = {key: value for key, value in crs.to_json_dict().items() if key != "id"}
    flat = crs.to_2d()
    return [crs.to_string(), crs.to_wkt(), json.dumps(without_id), flat.to_wkt("WKT1_ESRI")]


def test_systems_are_alike_where_pyproj_moves_nothing():
    systems = [pyproj.CRS.from_epsg(code) for code in SYSTEMS]
    for crs in systems:
        for one, other in itertools.combinations(spellings(crs), 2):
            assert _core.are_alike(one, other), (crs.to_string(), one, other)
    rng = random.Random(1)
    pairs = list(itertools.combinations(systems, 2))
    near = [(a, b) for a, b in pairs if abs(systems.index(a) - systems.index(b)) <= 4]
    alike = 0
    for one, other in near + rng.sample(pairs, 150):
        are_old = not all(
            "GRS" in it.ellipsoid.name or "WGS" in it.ellipsoid.name for it in (one, other)
        )
        apart = metres_apart(one, other)
        # Outside the area of an old datum, pyproj has no shift to apply.
        if apart < 3 and (are_old or 4121 in (one.to_epsg(), other.to_epsg())):
            continue
        alike += apart < 3
        for texts in zip(spellings(one), rng.sample(spellings(other), 4), strict=True):
            assert _core.are_alike(*texts) == (apart < 3), (
                one.to_string(),
                other.to_string(),
                texts,
            )
    assert alike > 10


def test_arrays_in_two_systems():
    sheets = geopandas.GeoSeries([shapely.box(*SHEET)], crs=32632)
    parcels = geopandas.GeoSeries([shapely.box(*PARCEL)], crs=32633)
    index = boxnest.Index(sheets)
    calls = [boxnest.contains, boxnest.join, boxnest.covered, boxnest.clip, boxnest.check]
    for call in calls:
        with pytest.raises(boxnest.Doubt):
            call(sheets, parcels)
        call(sheets, parcels, allow=["two-systems"])
        call(sheets, parcels.set_crs(25832, allow_override=True))
    for call in index.join, index.contains, index.covers, index.containing:
        with pytest.raises(boxnest.Doubt):
            call(parcels)
    assert boxnest.Index(sheets, allow="two-systems").contains(parcels).all()
    with pytest.raises(boxnest.Doubt):
        boxnest.contains((8, 53, 10, 54), [PARCEL])
    assert boxnest.contains((8, 53, 10, 54), [PARCEL, PARCEL, (9, 53, 9, 53)]).sum() == 1


def test_an_outer_that_is_no_rectangle():
    triangle = shapely.Polygon([(0, 0), (10, 0), (0, 10)])
    bent = shapely.Polygon([(0, 0), (10, 1e-4), (10, 10), (0, 10)])
    calls = [
        lambda **more: boxnest.contains(triangle, [(8, 8, 9, 9)], **more),
        lambda **more: boxnest.check(triangle, (8, 8, 9, 9), **more),
        lambda **more: boxnest.nested([bent, triangle], **more),
        lambda **more: boxnest.Index({"geometry": [bent.wkb, triangle.wkb]}, **more),
    ]
    for call in calls:
        with pytest.raises(ValueError, match="fills 50% of its envelope.*outer_envelopes=True"):
            call()
        call(outer_envelopes=True)
    assert boxnest.contains(bent, [(1, 1, 2, 2)], tolerance=0.001).all()


def test_boxes_that_say_what_they_are():
    class Bbox:
        bounds = (8, 8, 1, 1)
        extents = (8, 8, 9, 9)
        get_points = None

    class Tensor(np.ndarray):
        format = type("Format", (), {"name": "XYWH"})

    class Results:
        orig_shape = (10, 10)
        boxes = type("Boxes", (), {"xyxy": np.array([[8.0, 8, 9, 9]])})()

    tensor = np.array([[8.0, 8, 1, 1]]).view(Tensor)
    wkb = pandas.DataFrame({"geometry": [shapely.box(8, 8, 9, 9).wkb]})
    for boxes in Bbox(), [Bbox()], tensor, Results(), wkb:
        assert boxnest.clip((0, 0, 10, 10), boxes, box_format=None)[0, :2].tolist() == [8, 8]
        assert boxnest.contains((8, 8, 9, 9), boxes).tolist() == [True]
    with pytest.raises(ValueError, match="boxes or columns"):
        boxnest.contains((0, 0, 9, 9), tuple(np.arange(16.0).reshape(4, 4)))


def test_keys_that_are_nearly_equal_do_not_pair():
    boxes = [(0, 0, 9, 9), (0, 0, 9, 9)]
    large = [pandas.array([2**53 + n, None], dtype="Int64") for n in (0, 1)]
    times = [np.array([n, 5000], "M8[ns]") for n in (1, 2)]
    assert len(boxnest.join(boxes, boxes, on=tuple(large))[0]) == 0
    assert boxnest.join(boxes, boxes, on=tuple(times))[0].tolist() == [1]


def test_a_missing_image_is_counted_once(run):
    box = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox>"
    size = "<size><width>64</width><height>48</height></size>"
    for name in "gone", "b":
        label = f"<filename>{name}.png</filename>{size}<object><name>cat</name>{box}</object>"
        write({f"set/{name}.xml": f"<annotation><folder>set</folder>{label}</annotation>"})
    Path("a.png").rename("set/b.png")
    summary = run("scan", "set", "--images", "set", "--json", status=2).lines()[-1]
    assert summary["images"] == {"read": 1, "missing": 1, "wrong_size": 0}


@pytest.mark.parametrize(
    "beside",
    [
        {"polygon": [[80, 10], [130, 10], [130, 20], [100, 15], [80, 20]]},
        {"polygon": [{"x": 80, "y": 10}, {"x": 130, "y": 10}, {"x": 130, "y": 20}]},
        {"xywh": [80, 10, 50, 10]},
        {"segmentation": [[80, 10, 130, 10, 130, 20]]},
        {"keypoints": [90, 15, 2, 130, 15, 2]},
    ],
)
def test_what_lies_beside_a_box_is_cut_with_it(run, beside):
    write({"a.json": json.dumps([{"xyxy": [80, 10, 130, 20], **beside}])})
    run("filter", "a.json", "--outer", "0,0,100,80", "--clip", "-o", "b.json")
    [cut] = json.loads(Path("b.json").read_text())
    assert cut["xyxy"][2] == 100 and cut != {"xyxy": cut["xyxy"], **beside}
    run("scan", "b.json", "--outer", "0,0,100,80")


def test_a_shape_that_cannot_be_cut_leaves_its_box_uncut(run):
    write({"a.csv": 'minx,miny,maxx,maxy,wkt\n1,1,12,2,"LINESTRING(1 1, 12 2)"\n'})
    done = run("filter", "a.csv", "--outer", "0,0,9,9", "--clip", status=3)
    assert done.stdout == Path("a.csv").read_text()


def test_lines_that_the_trainer_drops(run):
    write({"set/data.yaml": "names: [cat]\n"})
    polygon = "0 0.1 0.1 0.5 0.1 0.5 0.5"
    for lines in f"# drawn by hand\n{polygon}", f"{polygon}\n0 0.5 0.5 0.2 0.2", f"{polygon} 0.9":
        write({"set/labels/a.txt": lines + "\n"})
        summary = run("scan", "set", "--format", "yolo-seg", "--json").lines()[-1]
        assert codes(summary["hints"]) == ["unusable-lines"]
