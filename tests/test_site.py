"""The static site, in headless Chromium. `scripts/site` builds it, and BOXNEST_SITE says where."""

import csv
import json
import os
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import geopandas
import pandas
import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
QUICK_SITE = ROOT / "target/quick-site"
SITE = Path(os.environ.get("BOXNEST_SITE", QUICK_SITE)).resolve()
CITY = "9.7,53.4,10.3,53.7"
needs_the_whole_site = pytest.mark.skipif(
    QUICK_SITE.resolve() == SITE, reason="the quick site lacks the larger formats"
)


@pytest.fixture(scope="module")
def site(hosting):
    with hosting(SITE) as url:
        yield url


@pytest.fixture
def page(open_page, site):
    page = open_page(site)
    page.goto(site)
    return page


def drop(page, *paths):
    """Drops files as the system does, so that a folder has its entries."""
    session = page.context.new_cdp_session(page)
    data = {
        "items": [],
        "files": [str(Path(it).resolve()) for it in paths],
        "dragOperationsMask": 1,
    }
    for kind in "dragEnter", "dragOver", "drop":
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 150, "data": data})


def says(page, words):
    expect(page.locator("#result [role=status]:visible")).to_contain_text(words, timeout=60_000)


def downloaded(page, button):
    with page.expect_download() as info:
        page.get_by_role("button", name=button).click()
    info.value.save_as(info.value.suggested_filename)
    return info.value.suggested_filename


def test_a_yolo_folder_is_shown_and_repaired_with_no_request(open_page, site, run):
    page, requests = open_page(site), []
    page.context.on("request", lambda request: requests.append(request.url))
    page.goto(site, wait_until="networkidle")
    assert not any("program" in url for url in requests)
    requests.clear()

    shutil.copytree(EXAMPLES / "dataset", "straße 1")
    drop(page, "straße 1")
    says(page, "1 of 3 records in 2 files lies inside")
    photos = page.frame_locator("#report").locator("image")
    assert photos.first.get_attribute("href").startswith("data:image/")
    same = shlex.split(page.inner_text("#command"))
    assert run(*same[1:], status=1).stdout.startswith(page.inner_text("#headline"))

    with open(downloaded(page, "Download the table"), newline="") as table:
        assert [row["outcome"] for row in csv.DictReader(table)] == ["outside", "outside"]
    repaired = downloaded(page, "Download the copy")
    assert run("scan", repaired, "--json").lines()[-1]["contained"] == 3
    drop(page, repaired)
    says(page, "3 of 3 records in 2 files lie inside")
    [request] = [url for url in requests if not url.startswith(("blob:", "data:"))]
    assert re.fullmatch(rf"{site}assets/program-[\w-]+\.js", request)


def test_neither_the_page_nor_a_worker_may_connect(page, site):
    in_worker = """url => new Promise(resolve => {
        const code = `fetch("${url}").then(() => "sent", () => "refused").then(postMessage)`;
        new Worker(URL.createObjectURL(new Blob([code]))).onmessage = event => resolve(event.data);
    })"""
    assert page.evaluate(in_worker, site) == "refused"
    assert page.evaluate("url => fetch(url).then(() => 'sent', () => 'refused')", site) == "refused"
    page.wait_for_timeout(100)
    page.faults.clear()


def parks():
    """As polygons, since a Shapefile holds one kind of shape."""
    layer = geopandas.read_file(EXAMPLES / "parks.geojson")
    return layer.set_geometry([shape.buffer(0.001) for shape in layer.geometry], crs=layer.crs)


def test_a_zipped_shapefile_is_marked(page, run):
    parks().to_file("parks.shp.zip", driver="ESRI Shapefile")
    drop(page, "parks.shp.zip")
    says(page, "The records lie within 9.")
    expect(page.get_by_label("Outer", exact=True)).to_be_focused()
    page.keyboard.type(CITY + "\n")
    says(page, "2 of 3 records lie inside")
    page.get_by_label("A copy").select_option("keep all, and mark each with its verdict")
    marked = geopandas.read_file(downloaded(page, "Download the copy"))
    assert marked.bn_outcome.tolist() == ["contained", "straddling", "contained"]

    zipfile.ZipFile("parks.shp.zip").extractall("loose")
    drop(page, *Path("loose").iterdir())
    expect(page.locator("#chosen")).to_contain_text("parks.shp (")
    says(page, "2 of 3 records lie inside")
    expect(page.get_by_label("A copy")).to_have_value("download what lies inside")
    page.get_by_label("Or a file of outers").set_input_files(EXAMPLES / "sheets.csv")
    page.get_by_label("A copy").select_option("a file for each outer")
    names = zipfile.ZipFile(downloaded(page, "Download the copy")).namelist()
    assert len([name for name in names if name.endswith(".shp")]) > 1


@needs_the_whole_site
def test_a_geopackage_with_layers_and_parquet_with_zstd(page, run):
    parks().to_file("city.gpkg", layer="parks")
    parks()[:1].to_file("city.gpkg", layer="it's one")
    parks().to_parquet("parks.parquet", compression="zstd")
    for name, read in ("city.gpkg", geopandas.read_file), ("parks.parquet", geopandas.read_parquet):
        drop(page, name)
        expect(page.locator("#chosen")).to_have_text(name)
        if ".gpkg" in name:
            page.get_by_label("Outer", exact=True).fill(CITY)
            page.get_by_role("button", name="Read it's one").click()
            says(page, "of 1 record")
            page.get_by_role("button", name="Read parks").click()
        says(page, "2 of 3 records lie inside")
        options = {"layer": "parks"} if ".gpkg" in name else {}
        assert len(read(downloaded(page, "Download the copy"), **options)) == 2


def test_a_broken_file_and_a_choice(page, run):
    Path("<b>.json").write_text('{"images": [{"id": 1, "width": 5')
    drop(page, "<b>.json")
    says(page, "error: <b>.json")
    expect(page.locator("#downloads")).to_be_hidden()

    boxes = {
        "frame": {"x": 100, "y": 2, "w": 30, "h": 40},
        "it's  here": {"x": 0, "y": 0, "w": 30, "h": 40},
    }
    Path("atlas.json").write_text(json.dumps([boxes]))
    drop(page, "atlas.json")
    expect(page.locator("#chosen")).to_have_text("atlas.json")
    page.get_by_label("Outer", exact=True).fill("0,0,29,40")
    page.get_by_label("Tolerance").fill("1")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="here").first.click()
    says(page, "1 of 1 record lies inside")


def test_a_long_run_shows_progress_and_can_be_cancelled(page, run):
    with open("long.csv", "w") as table:
        table.write("xmin,ymin,xmax,ymax,width,height\n")
        table.writelines(["1,1,2,2,640,480\n" * 100_000] * 100)
    drop(page, "long.csv")
    page.get_by_text("MB read").wait_for(timeout=60_000)
    page.get_by_role("button", name="Cancel").click()
    says(page, "Cancelled")
    os.remove("long.csv")


def test_by_keyboard_on_a_dark_phone(open_page, site):
    page = open_page(site, viewport={"width": 340, "height": 640}, color_scheme="dark")
    page.goto(site)
    for _ in range(5):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="a COCO file")).to_be_focused()
    page.keyboard.press("Enter")
    says(page, "2 of 4 records lie inside")
    expect(page.frame_locator("#report").locator("h1")).to_contain_text("2 of 4")
    for frame in page.frames:
        assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert (
            frame.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 22, 28)"
        )


def test_a_repaired_folder_loads_wherever_it_is_unpacked(page, run):
    shutil.copytree(EXAMPLES / "dataset", "yolo")
    Path("yolo/data.yaml").write_text("path: .\ntrain: images/train\nval: images/val\nnc: 2\n")
    drop(page, "yolo")
    says(page, "records")
    zipfile.ZipFile(downloaded(page, "Download the copy")).extractall("elsewhere")
    says(page, "Unpack the zip")
    shutil.copytree("yolo/images", "elsewhere/repaired-yolo/images")
    settings = yaml.safe_load(Path("elsewhere/repaired-yolo/data.yaml").read_text())
    for split in "train", "val":
        assert any(
            Path("elsewhere/repaired-yolo", settings.get("path", ""), settings[split]).iterdir()
        )
    page.get_by_label("A copy").select_option("slice images and labels into windows of 640 pixels")
    sliced = downloaded(page, "Download the copy")
    assert run("scan", sliced, "--images", sliced, "--json").lines()[-1]["contained"] == 3


def test_a_preview_is_not_taken_for_the_photos_and_a_broken_file_can_be_left_out(page, run):
    Path("voc").mkdir()
    box = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>20</xmax><ymax>5</ymax></bndbox>"
    size = "<size><width>10</width><height>10</height></size>"
    for nth in range(6):
        Path(f"voc/{nth}.xml").write_text(f"<annotation>{size}<object>{box}</object></annotation>")
    Path("voc/[x] 1.xml").write_text("<annotation><object>")
    shutil.copy(EXAMPLES / "dataset/images/val/field.png", "voc/preview.png")
    drop(page, "voc")
    page.get_by_role("button", name="Leave out [x] 1.xml").click()
    says(page, "0 of 6 records in 6 files lie inside; 6 outside (straddling).")
    assert (
        run("scan", downloaded(page, "Download the copy"), "--json").lines()[-1]["contained"] == 6
    )


def test_labels_that_are_named_after_a_whole_file_name_are_no_photos(page, run):
    Path("labels").mkdir()
    Path("labels/x.jpg.txt").write_text("0 0.5 0.5 0.2 0.2\n0 0.95 0.5 0.2 0.2\n")
    Path("labels/y.jpg.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    drop(page, "labels")
    says(page, "2 of 3 records in 2 files lie inside")
    copy = downloaded(page, "Download the copy")
    assert run("scan", copy, "--json").lines()[-1]["contained"] == 3


def test_many_photos_show_progress_and_only_their_headers_are_read(page, run):
    Image.new("RGB", (64, 48)).save("photo.jpg")
    photo = Path("photo.jpg").read_bytes()
    for folder in "images", "labels":
        Path("many", folder).mkdir(parents=True)
    for nth in range(300):
        with open(f"many/images/{nth}.jpg", "wb") as file:
            file.write(photo)
            # A page that read these 300 GB whole would never end. They take no room on the disk.
            file.truncate(1 << 30)
        Path(f"many/labels/{nth}.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    drop(page, "many")
    expect(page.locator("#running")).to_be_visible()
    says(page, "300 of 300 records in 300 files lie inside")
    shutil.rmtree("many")


@needs_the_whole_site
def test_the_chosen_sheet_of_a_workbook_comes_as_csv(page, run):
    with pandas.ExcelWriter("book.xlsx") as book:
        parks().bounds[:1].to_excel(book, sheet_name="old")
        parks().bounds.to_excel(book, sheet_name="new")
    drop(page, "book.xlsx")
    page.get_by_role("button", name="Read new").click()
    says(page, "Which area")
    page.keyboard.type(CITY + "\n")
    says(page, "2 of 3 records lie inside")
    assert len(pandas.read_csv(downloaded(page, "Download the copy"))) == 2


WITH_OWN_OUTERS = {
    "voc.xml": """<annotation><size><width>9</width><height>9</height></size>
        <object><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>20</xmax><ymax>5</ymax></bndbox></object>
        </annotation>""",
    "cvat.xml": """<annotations><version>1.1</version><image name="a.png" width="9" height="9">
        <box label="a" xtl="1" ytl="1" xbr="20" ybr="5"/></image></annotations>""",
    "labelme.json": """{"imagePath": "a.png", "imageWidth": 9, "imageHeight": 9, "shapes":
        [{"label": "a", "shape_type": "rectangle", "points": [[1, 1], [20, 5]]}]}""",
    "studio.json": """[{"data": {"image": "a.png"}, "annotations": [{"result": [
        {"type": "rectanglelabels", "original_width": 9, "original_height": 9,
         "value": {"x": 10, "y": 10, "width": 200, "height": 5}}]}]}]""",
    "rows.jsonl": '{"width": 9, "height": 9, "boxes": [{"x1": 1, "y1": 1, "x2": 20, "y2": 5}]}\n',
    "alto.xml": """<alto><Layout><Page WIDTH="9" HEIGHT="9">
        <String HPOS="1" VPOS="1" WIDTH="19" HEIGHT="4"/></Page></Layout></alto>""",
    "page.xml": """<PcGts><Page imageWidth="9" imageHeight="9">
        <Word id="a"><Coords points="1,1 20,1 20,5 1,5"/></Word></Page></PcGts>""",
    "ocr.tsv": "1\t1\t0\t0\t0\t0\t0\t0\t9\t9\t-1\t\n5\t1\t1\t1\t1\t1\t1\t1\t19\t4\t90\ta\n",
}


def test_each_format_of_labels_and_pages_downloads_with_the_defaults(page, run):
    for name, text in WITH_OWN_OUTERS.items():
        Path(name).write_text(text)
        drop(page, name)
        expect(page.locator("#command")).to_contain_text(name)
        says(page, "1 outside")
        copy = downloaded(page, "Download the copy")
        assert run("scan", copy, "--json").lines()[-1]["contained"] == 1, name


def test_a_copy_that_lacks_records_says_so(page, run):
    Path("a.csv").write_text("xmin,ymin,xmax,ymax,width,height\n1,1,2,2,9,9\n3,1,2,2,9,9\n")
    drop(page, "a.csv")
    says(page, "1 invalid")
    downloaded(page, "Download the copy")
    expect(page.locator("#headline")).to_contain_text("could not be checked")


def test_each_example_fails_visibly_and_downloads_with_the_defaults(open_page, site, run):
    page = open_page(site, viewport={"width": 390, "height": 700})
    page.goto(site)
    for title in "a YOLO folder", "a COCO file", "parks on a map", "an OCR page":
        page.get_by_role("button", name=title).click()
        says(page, "outside")
        expect(page.locator("#headline")).to_be_in_viewport()
        expect(page.frame_locator("#report").locator("figure").first).not_to_contain_text("99%")
        assert Path(downloaded(page, "Download the copy")).stat().st_size > 100


def test_a_download_is_of_what_the_form_says(page, run):
    page.get_by_role("button", name="parks on a map").click()
    says(page, "2 of 3")
    page.get_by_label("Outer", exact=True).fill("0,0,90,90")
    assert len(geopandas.read_file(downloaded(page, "Download the copy"))) == 3


IN_EACH_FORMAT = ["csv", "geojson", "geojsonl", "kml", "gpx", "shp.zip"]
if QUICK_SITE.resolve() != SITE:
    IN_EACH_FORMAT += ["gpkg", "fgb", "parquet", "xlsx"]


@pytest.mark.parametrize("ending", IN_EACH_FORMAT)
def test_each_map_format_downloads_with_the_defaults(page, run, ending):
    name = f"a.{ending}"
    writers = {
        "csv": parks().bounds.to_csv,
        "xlsx": parks().bounds.to_excel,
        "parquet": parks().to_parquet,
        "gpx": parks().boundary.to_file,
        "kml": lambda name: parks().to_file(name, driver="KML"),
        "shp.zip": lambda name: parks().to_file(name, driver="ESRI Shapefile"),
    }
    writers.get(ending, parks().to_file)(name)
    drop(page, name)
    says(page, "Which area")
    page.keyboard.type(CITY + "\n")
    says(page, "2 of 3 records lie inside")
    copy = downloaded(page, "Download the copy")
    assert run("scan", copy, "--outer", CITY, "--json").lines()[-1]["total"] == 2


def test_a_doubt_and_an_odd_outer_each_have_a_button(page, run):
    parks().to_file("outers.geojson")
    parks().to_crs(3857).to_file("a.geojson")
    drop(page, "a.geojson")
    says(page, "Which area")
    page.get_by_label("Or a file of outers").set_input_files("outers.geojson")
    page.get_by_role("button", name="Use the box around each outer").click()
    page.get_by_role("button", name="Go on all the same").click()
    expect(page.locator("#command")).to_contain_text("--outer-envelopes --allow two-systems")
    says(page, "0 of 3")


def test_going_offline_and_editing_a_file_have_a_way_back(page, run):
    page.context.set_offline(True)
    page.get_by_role("button", name="a COCO file").click()
    says(page, "could not be loaded")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    says(page, "2 of 4 records lie inside")

    shutil.copy(EXAMPLES / "instances.json", "a.json")
    page.locator("#files").set_input_files(Path("a.json").resolve())
    expect(page.locator("#command")).to_contain_text("a.json")
    says(page, "2 of 4 records lie inside")
    Path("a.json").write_text("{}")
    os.utime("a.json", (1e9, 1e9))
    page.get_by_role("button", name="Check").click()
    says(page, "has changed since you chose it")


def test_two_boxes_need_no_server(open_page, site):
    page = open_page(site)
    page.goto(site + "boxes.html#outer=0,0,10,10&inner=2,2,8,8")
    expect(page.locator("#answer")).to_have_text("✓ Contained")
    page.get_by_label("inner min_x").fill("(2, 2) - (10.1, 8)")
    expect(page.locator("#margins")).to_have_text("right: 10.1 > 10, out by 0.1")
    for text, words in ("ten", "not a number"), ("1", "greater than"):
        page.get_by_label("inner max_x").fill(text)
        expect(page.locator("#inner-fields")).to_contain_text(words)
