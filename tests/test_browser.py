"""The live page and the HTML report, in headless Chromium."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program and not os.environ.get("CI"):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, url):
    """A page that may have no script error, break no policy and load nothing from elsewhere."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "console",
        lambda message: "Content Security" in message.text and faults.append(message.text),
    )
    page.on(
        "request",
        lambda request: (
            request.url.startswith((url, "file:", "data:")) or faults.append(request.url)
        ),
    )
    yield page
    page.close()
    assert not faults


def drag(page, selector, by):
    box = page.locator(selector).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + by[0], y + by[1], steps=4)
    page.mouse.up()


def numbers(page):
    return [
        float(page.input_value(f"#inner_{name}")) for name in ("min_x", "min_y", "max_x", "max_y")
    ]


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


def test_the_report_is_small_and_keeps_ids_as_text(page, run):
    rows = [f"<script>{'&' * 900 * (i < 200)},1,1,{10 + 1 / (i + 1)},2" for i in range(30_000)]
    rows += [f"{'<' * 900},2,2,1,1"] * 200 + ["huge,-1.7e308,0,1.7e308,0"]
    Path("<i>.csv").write_text("id,minx,miny,maxx,maxy\n" + "\n".join(rows))
    run("scan", "<i>.csv", "--outer", "0,0,10,10", "--html", "report.html", status=2)
    text = Path("report.html").read_text()
    assert len(text.encode()) < 2e6 and "NaN" not in text
    page.goto(Path("report.html").resolve().as_uri())
    expect(page.locator("h1")).to_contain_text("30,001 outside, 200 invalid")
    expect(page.locator("figure svg")).to_have_count(60)
    expect(page.locator("figure").nth(1)).to_contain_text("<script>")
    expect(page.locator("main")).to_contain_text("29,941 more are left out")
    expect(page.locator("script, header i")).to_have_count(0)
