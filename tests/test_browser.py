"""The live page and the HTML report, in headless Chromium."""

import itertools
import re
from pathlib import Path

import pytest
import shapely
from PIL import Image
from playwright.sync_api import expect

FIELDS = "min_x", "min_y", "max_x", "max_y"


@pytest.fixture
def page(open_page, url):
    return open_page(url)


def drag(page, selector, by):
    box = page.locator(selector).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + by[0], y + by[1], steps=4)
    page.mouse.up()


def numbers(page):
    return [float(page.input_value(f"#inner_{name}")) for name in FIELDS]


def test_typing_changes_the_verdict_and_the_address(page, url):
    page.goto(url + "#outer=0,0,10,10&inner=2,2,8,8")
    expect(page.locator("#answer")).to_have_text("✓ Contained")
    page.get_by_label("inner max_y").fill("10.1")
    expect(page.locator("#edges .fails")).to_contain_text(re.compile("top.*10.1 > 10.*out by 0.1"))
    expect(page.locator("#marks .failed")).to_have_count(1)
    page.get_by_role("switch").check()
    page.wait_for_url("**10.1&y=down")
    page.reload()
    expect(page.locator("#edges .fails")).to_contain_text("bottom")


def test_dragging_moves_and_resizes(page, url):
    page.goto(url + "#outer=0,0,10,10&inner=2,2,8,8")
    drag(page, "#inner-box", (-130, 0))
    expect(page.locator("#reason")).to_contain_text("at the left")
    left, bottom, right, top = numbers(page)
    assert left < 0 and (bottom, right - left, top) == pytest.approx((2, 6, 8))
    drag(page, "[data-box=inner][data-corner='2,3']", (0, -130))
    expect(page.locator("#reason")).to_contain_text("left and top")
    assert numbers(page)[:3] == [left, bottom, right]


def test_keys_move_and_resize(page, url):
    page.goto(url + "#outer=0,0,10,10&inner=2,2,10,8")
    for key in "Tab", "Tab", "ArrowRight":
        page.keyboard.press(key)
    expect(page.locator("#answer")).to_have_text("✗ Not contained")
    page.keyboard.press("Shift+ArrowLeft")
    expect(page.locator("#answer")).to_have_text("✓ Contained")
    assert numbers(page)[0] > 2


def test_presets_on_a_phone(page, url):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(url)
    for name, words in [
        ("Inside", "inside"),
        ("Identical", "identical"),
        ("Shared side", "inside"),
        ("Overlap", "right"),
        ("Point", "inside"),
    ]:
        page.get_by_role("button", name=name).click()
        expect(page.locator("#reason")).to_contain_text(words)
        assert page.locator("html").bounding_box()["width"] == page.evaluate(
            "document.documentElement.scrollWidth"
        )


def test_errors_stand_beside_their_field_as_text(page, url):
    page.goto(url + "#outer=9,0,1,10&inner=<img src=x>,2,8,8")
    expect(page.locator("#answer")).to_contain_text("No verdict")
    expect(page.locator("#outer_min_x_error")).to_contain_text("greater")
    expect(page.locator("#inner_min_x_error")).to_contain_text("<img src=x>")
    expect(page.locator("[aria-invalid=true]")).to_have_count(2)
    expect(page.locator("img")).to_have_count(0)


def type_box(page, box, texts):
    for name, text in zip(FIELDS, texts.split(), strict=False):
        page.click(f"#{box}_{name}", click_count=3)
        page.keyboard.type(text)


def settled(page):
    expect(page.locator("body.stale")).to_have_count(0)


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("13.088 52.338 13.761 52.675", "13.4012 52.5201 13.4031 52.5209"),
        ("1456950 6861500 1531870 6923130", "1491800.25 6894650 1492000.5 6894790"),
    ],
)
def test_real_coordinates_fit_and_a_tiny_box_can_be_moved(page, url, outer, inner):
    page.goto(url)
    type_box(page, "outer", outer)
    type_box(page, "inner", inner)
    expect(page.locator("#answer")).to_have_text("✓ Contained")
    assert page.locator("#outer-box").bounding_box()["width"] > 300
    expect(page.locator("#inner-pad.marker")).to_be_visible()
    before = numbers(page)
    drag(page, "#inner-box", (40, -30))
    moved = [now - then for now, then in zip(numbers(page), before, strict=True)]
    assert min(moved) > 0 and moved[:2] == pytest.approx(moved[2:])


def test_a_decimal_comma_is_the_same_error_after_a_reload(page, url):
    page.goto(url)
    type_box(page, "outer", "0 0 10,5 10")
    page.wait_for_url("**10%2C5,10&**")
    for _ in range(2):
        expect(page.locator("#outer_max_x_error")).to_contain_text("decimal comma")
        expect(page.locator("#answer")).to_contain_text("No verdict")
        page.reload()


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("outer=0,0,0,9,9,9&inner=0,0,0,0", "6 numbers"),
        ("outer=0,0,99,99", "no numbers for the inner"),
    ],
)
def test_an_address_that_is_not_two_boxes(page, url, address, words):
    page.goto(f"{url}#{address}")
    expect(page.locator("#reason")).to_contain_text(words)
    page.wait_for_timeout(200)
    page.reload()
    expect(page.locator("#answer")).to_contain_text("No verdict")


@pytest.mark.parametrize(
    ("text", "max_x"), [("2,2,12,8", "12"), ("[2, 2, 12, 8]", "12"), ("tile:8/120/123", "-9.84375")]
)
def test_a_pasted_box_fills_its_fields(page, url, text, max_x):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(url)
    page.click("#inner_min_y")
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+V")
    expect(page.locator("#inner_max_x")).to_have_value(max_x)
    settled(page)
    expect(page.locator("#answer")).to_have_text("✗ Not contained")


@pytest.mark.parametrize("width", [360, 1200])
def test_long_numbers_can_be_read(page, url, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(url)
    type_box(page, "outer", "-20037508.342789244 6861500.123456789 -20037507.5 6861500.9")
    type_box(page, "inner", "-20037508.342789255 6861500.123456 -20037507.49999 6861500.90001")
    settled(page)
    assert page.evaluate(
        "[...document.forms[0].querySelectorAll('input')]"
        ".every(it => it.scrollWidth <= it.clientWidth)"
    )
    picture, *labels = (
        shapely.box(it["x"], it["y"], it["x"] + it["width"], it["y"] + it["height"]).buffer(-2)
        for it in (part.bounding_box() for part in page.locator("#picture, #picture text").all())
    )
    assert page.locator("#marks text").count() == 6 and page.locator("#marks .by").count() == 4
    assert all(picture.buffer(3).contains(label) for label in labels)
    assert not any(a.intersects(b) for a, b in itertools.combinations(labels, 2))


def test_a_box_that_is_dragged_to_an_edge_is_flush(page, url):
    page.goto(url + "#outer=0.01,0,10,10&inner=2.01,2.013,8,8")
    outer, inner = (page.locator(f"#{box}-box").bounding_box() for box in ("outer", "inner"))
    drag(page, "#inner-box", (outer["x"] - inner["x"], 20))
    settled(page)
    min_x, min_y, max_x, max_y = numbers(page)
    assert (min_x, max_x, round(min_y, 2), round(max_y - min_y, 9)) == (0.01, 6, min_y, 5.987)
    expect(page.locator("#answer")).to_have_text("✓ Contained")


def test_a_verdict_is_stale_until_the_server_is_given_up(page, url):
    page.goto(url + "#outer=0,0,10,10&inner=2,2,8,8")
    expect(page.locator("#answer")).to_have_text("✓ Contained")
    page.route("**/v1/check", lambda route: None)
    type_box(page, "inner", "-5")
    assert page.locator("body.stale").count() == 1
    expect(page.locator("#reason")).to_contain_text("does not answer", timeout=10_000)
    expect(page.locator("#answer")).to_contain_text("No verdict")


def test_back_from_an_example(page, url):
    page.goto(url)
    type_box(page, "inner", "1 2 3 4")
    page.get_by_role("button", name="Point").click()
    page.go_back()
    expect(page.locator("#inner_max_y")).to_have_value("4")


def test_a_phone_shows_the_numbers_with_the_picture(page, url):
    page.set_viewport_size({"width": 360, "height": 600})
    page.goto(url)
    expect(page.locator("#margins")).to_have_text("right: 12.5 > 10, out by 2.5")
    for part in "#verdict", "#picture":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_overflow_inversion_and_the_browsers_keys(page, url):
    page.goto(url)
    type_box(page, "inner", "1e999")
    expect(page.locator("#inner_min_x_error")).to_contain_text("too large")
    type_box(page, "inner", "20")
    expect(page.locator("#inner-box.invalid")).to_be_visible()
    alt_left = "{key: 'ArrowLeft', altKey: true, bubbles: true, cancelable: true}"
    key = f"new KeyboardEvent('keydown', {alt_left})"
    assert page.locator("#inner-box").evaluate(f"box => box.dispatchEvent({key})")


def test_a_number_with_its_own_commas_is_no_box(page, url):
    page.goto(url + "#outer=0,0,10,10&inner=2,2,8,8")
    page.get_by_label("inner min_x").fill("5 312 345,670")
    expect(page.locator("#reason")).to_contain_text("could be a whole box")
    expect(page.get_by_label("inner max_y")).to_have_value("8")


def test_moving_keeps_the_size_and_can_be_undone(page, url):
    page.goto(url + "#outer=0,0,1920,1080&inner=-2,100,1923,500")
    expect(page.locator("#answer")).to_have_text("✗ Not contained")
    page.locator("#inner-box").focus()
    for key in "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
        assert numbers(page)[2] - numbers(page)[0] == 1925
    moved = numbers(page)
    drag(page, "#inner-box", (1, 1))
    assert numbers(page) == moved
    drag(page, "#inner-box", (0, 60))
    assert numbers(page) != moved
    page.get_by_role("button", name="Undo").click()
    assert numbers(page) == moved


@pytest.mark.parametrize(
    "link",
    [
        "?outer=0,0,9,9&inner=1,1,1234576.89,2",
        "#outer%3D0%2C0%2C9%2C9%26inner%3D1%2C1%2C1234576.89%2C2",
    ],
)
def test_other_links_and_a_long_overshoot(page, url, link):
    page.goto(url + link)
    for place in "#margins", "#marks":
        expect(page.locator(place)).to_contain_text("out by 1234567.89")


def test_the_report_says_what_it_checked(page, run):
    def show(*words):
        run("scan", *words, "--html", "report.html", status=1)
        page.goto(Path("report.html").resolve().as_uri())
        return page.locator("main")

    Path("a.csv").write_text("minx,miny,maxx,maxy\n9,4,12,6\n" + "-90,20,-80,30\n" * 5000)
    main = show("a.csv", "--outer", "xywh:0,0,10,10", "--tolerance", "2%")
    for words in "Outer: 0, 0, 10, 10", "Tolerance: 2%", "Read as csv", "--id name":
        expect(main).to_contain_text(words)
    outer, apart, across = (it.bounding_box() for it in page.locator("#overview svg *").all())
    assert apart["x"] < outer["x"] < across["x"] and apart["y"] < outer["y"] < across["y"]
    main = show(Path(__file__).parents[1] / "examples/letter.hocr", "--against", "parent")
    expect(main).to_contain_text("--against parent")
    expect(page.locator("figure").first).to_contain_text("in ocr_line line_1")
    expect(page.locator("#overview")).to_have_count(0)


def test_the_report_is_small_and_keeps_ids_as_text(page, run):
    rows = [f"<script>{'&' * 900 * (i < 200)},1,1,{10 + 1 / (i + 1)},2" for i in range(30_000)]
    rows += [f"{'<' * 900},2,2,1,1"] * 200 + ["huge,-1.7e308,0,1.7e308,0"]
    Path("<i>.csv").write_text("id,minx,miny,maxx,maxy\n" + "\n".join(rows))
    run("scan", "<i>.csv", "--outer", "0,0,10,10", "--html", "report.html", status=2)
    text = Path("report.html").read_text()
    assert len(text.encode()) < 2e6 and "NaN" not in text
    page.goto(Path("report.html").resolve().as_uri())
    expect(page.locator("h1")).to_contain_text("30,001 outside (straddling), 200 invalid")
    expect(page.locator("figure svg")).to_have_count(60)
    expect(page.locator("figure").nth(1)).to_contain_text("<script>")
    expect(page.locator("main")).to_contain_text("29,941 more are left out")
    expect(page.locator("script, header i")).to_have_count(0)


def report_of(page, run, *words, status=1):
    run("scan", *words, "--html", "report.html", status=status)
    page.goto(Path("report.html").resolve().as_uri())
    return page.locator("main")


def test_the_report_leads_with_the_furthest_and_lists_each_kind_apart(page, run):
    rows = ["near,a,9,1,10.01,2"] * 70 + ["lost,b,1,1,2,2"] * 70 + ["far,a,150,1,156,2"]
    Path("a.csv").write_text("id,k,minx,miny,maxx,maxy\n" + "\n".join(rows))
    Path("b.csv").write_text("k,minx,miny,maxx,maxy\na,0,0,10,10\n")
    main = report_of(page, run, "a.csv", "--outers", "b.csv", "--on", "k")
    expect(page.locator("h3")).to_have_text([re.compile("Straddling"), re.compile("Disjoint")])
    expect(main).to_contain_text("No outer has their key")
    page.get_by_role("link", name="id far").click()
    expect(page.locator("figure:target")).to_contain_text("by 146")
    assert re.fullmatch(r"[\d-]+ [\d:]+ UTC", page.inner_text("time"))


def test_missing_images_do_not_hide_a_malformed_label(page, run):
    Path("set").mkdir()
    for nth in range(300):
        Path(f"set/{nth:03}.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    Path("set/z.txt").write_text("0 0.5 0.5 wide 0.1\n")
    expect(report_of(page, run, "set", "--images", "set", status=2)).to_contain_text('"wide"')


def test_a_union_is_drawn_and_named_with_the_other_options(page, run):
    Path("a.csv").write_text("minx,miny,maxx,maxy\n1,1,29,2\n")
    Path("b.csv").write_text("minx,miny,maxx,maxy\n0,0,10,10\n20,0,30,10\n")
    main = report_of(page, run, "a.csv", "--outers", "b.csv", "--union", "--outer-envelopes")
    expect(main).to_contain_text(re.compile("the union of.*--outer-envelopes", re.S))
    assert page.get_attribute("figure .outer", "d").count("M") == 2
    expect(page.locator(".uncovered")).to_have_count(1)


def test_a_failed_run_leaves_no_all_clear(page, run):
    Path("a.csv").write_text("minx,miny,maxx,maxy\n1,1,2,2\n")
    for words in ["gone.csv", "--outer", "0,0,9,9"], ["a.csv", "--outers", "gone.csv"]:
        report_of(page, run, "a.csv", "--outer", "0,0,9,9", status=0)
        expect(report_of(page, run, *words, status=2).locator("header")).to_contain_text("gone.csv")
        expect(page.locator(".contained")).to_have_count(0)


def test_cards_give_the_unit_the_page_and_what_is_wrong_with_an_image(page, run):
    Path("a.xml").write_text(
        "<alto><Description><MeasurementUnit>mm10</MeasurementUnit></Description><Layout>"
        '<Page WIDTH="9" HEIGHT="9"><String HPOS="5" VPOS="1" WIDTH="9" HEIGHT="1"/></Page>'
        "</Layout></alto>"
    )
    expect(report_of(page, run, "a.xml")).to_contain_text("Units: tenths of a millimetre")
    expect(page.locator("figure")).to_contain_text("on page 1")
    Image.effect_noise((90, 90), 50).save("a.jpg")
    Path("a.jpg").write_bytes(Path("a.jpg").read_bytes()[:900])
    Path("a.csv").write_text("image,xmin,ymin,xmax,ymax,width,height\na.jpg,1,1,99,9,180,180\n")
    report_of(page, run, "a.csv", "--images", ".")
    expect(page.locator("figure")).to_contain_text(re.compile("resized.*damaged", re.S))


def test_typing_is_undone_in_steps_and_can_be_redone(page, url):
    page.goto(url + "#outer=0,0,10,10&inner=2,2,8,8")
    drag(page, "#inner-box", (0, 30))
    dragged = numbers(page)
    page.get_by_label("inner max_x").fill("9")
    page.get_by_role("button", name="Undo").click()
    assert numbers(page) == dragged
    page.get_by_role("button", name="Redo").click()
    assert numbers(page)[2] == 9


def test_a_point_on_the_outers_corner_can_be_dragged(page, url):
    page.goto(url)
    page.get_by_role("button", name="Point").click()
    drag(page, "#inner-pad", (-60, 60))
    assert numbers(page)[0] < 10 and page.input_value("#outer_max_x") == "10"


def test_opposite_keys_lead_back_to_every_digit(page, url):
    page.goto(url + "#outer=0,0,1,0.7123456789012345&inner=0,0.1,1,0.7123456789012345")
    page.locator("#inner-box").focus()
    for key in "ArrowUp", "ArrowDown":
        page.keyboard.press(key)
    assert numbers(page) == [0, 0.1, 1, 0.7123456789012345]


def test_pastes_that_are_read_and_refused_on_a_phone(open_page, url):
    page = open_page(url, viewport={"width": 390, "height": 700})
    page.goto(url + "#outer=0,0,10,10&inner=2,2,8,8")
    field = page.get_by_label("inner min_x")
    for nth, text in enumerate(['{"bbox": [1,1,9,%d]}', '"1,1,9,%d"', "1,9,1,%d [EPSG:4326]"], 2):
        field.fill(text % nth)
        expect(page.get_by_label("inner max_y")).to_have_value(str(nth))
    for text, words in ("[1,1,0,2,2,99999999999999999999999999]", "heights"), ("500,000", "500000"):
        field.fill(text)
        expect(page.locator("main")).to_contain_text(words)
        expect(page.locator("#answer")).to_have_text("⚠ No verdict")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.goto(url + "#outer=0,0,10,10&inner=-1,-2,13,14")
    expect(page.locator("#margins")).to_contain_text("out by 4")
    assert page.locator("#verdict").evaluate("it => it.scrollHeight <= it.clientHeight")
