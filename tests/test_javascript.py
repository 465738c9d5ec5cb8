"""The npm package, installed from its tarball outside the checkout. `scripts/site` builds it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[1]
JS = ROOT / "js"
PAGE = """<!doctype html><link rel="icon" href="data:,"><script type="module">
import { check } from "%s";
document.title = check([0, 0, 10, 10], new DOMRect(2, 2, 10, 6)).failed;
</script>"""


def succeed(*words, cwd, **options):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    # `npm pack` would build dist/ anew, under the other tests that read it.
    source = tmp_path_factory.mktemp("source")
    shutil.copytree(JS / "dist", source / "dist")
    for name in "package.json", "README.md":
        shutil.copy(JS / name, source)
    tarball = succeed("npm", "pack", "--ignore-scripts", source, cwd=folder).split()[-1]
    succeed("npm", "install", "--offline", "--no-audit", f"./{tarball}", cwd=folder)
    return folder


def test_it_is_small(project):
    assert next(project.glob("*.tgz")).stat().st_size <= 80_000


def test_it_answers_as_the_command_does(project, binary):
    shutil.copy(JS / "test/package.test.js", project)
    succeed("node", "--test", "package.test.js", cwd=project, env=os.environ | {"BOXNEST": binary})


def test_the_table_of_cases(project):
    for file in JS / "test/cases.test.js", ROOT / "tests/cases.json":
        shutil.copy(file, project)
    succeed("node", "--test", "cases.test.js", cwd=project)


def test_the_manual(project):
    """A comment after `console.log` is what that prints."""
    text = (ROOT / "docs/javascript.md").read_text()
    blocks = re.findall(r"^```js\n(.*?)^```", text, re.S | re.M)
    assert blocks
    for block in blocks:
        (project / "example.js").write_text(block)
        printed = succeed("node", "example.js", cwd=project)
        assert printed.splitlines() == re.findall(r"console\.log.*; // (.*)", block)


def test_its_types_hold(project):
    (project / "typed.ts").write_text(
        """import { check, InnerIndex } from "boxnest";
        const found: Uint32Array = new InnerIndex([[0, 0, 1, 1]]).track().update([0, 0, 2, 2]).left;
        // @ts-expect-error
        check("0,0,1,1", found);"""
    )
    flags = "--noEmit", "--strict", "--module", "nodenext"
    succeed(JS / "node_modules/.bin/tsc", *flags, "typed.ts", cwd=project)


def test_a_plain_script_and_vite(project, hosting, open_page):
    (project / "plain.html").write_text(PAGE % "./node_modules/boxnest/dist/index.js")
    (project / "index.html").write_text(PAGE % "boxnest")
    succeed(JS / "node_modules/.bin/vite", "build", "--base", "./", cwd=project)
    with hosting(project) as url:
        page = open_page(url)
        for name in "plain.html", "dist/":
            page.goto(url + name)
            expect(page).to_have_title("max_x")


def test_the_map_holds_what_lies_wholly_in_view(hosting, open_page):
    look = """async center => {
        const { map, boxes } = await import("./maplibre.js");
        const idle = map.once("idle");
        map.jumpTo({ center });
        await idle;
        const [west, south, east, north] = map.getBounds().toArray().flat();
        const inView = [];
        for (let plot = 0; plot < boxes.length / 4; plot++) {
            const [w, s, e, n] = boxes.subarray(4 * plot, 4 * plot + 4);
            const fits = by => west - by <= w && e <= east - by && south <= s && n <= north;
            if ([-360, 0, 360].some(fits)) inView.push(plot);
        }
        const drawn = new Set(map.queryRenderedFeatures().map(feature => feature.id));
        const sides = new Set(inView.map(plot => boxes[4 * plot] > 0));
        return [inView, [...drawn].sort((a, b) => a - b), sides.size];
    }"""
    with hosting(JS) as url:
        page = open_page(url, viewport={"width": 640, "height": 400})
        page.goto(url + "examples/maplibre.html")
        expect(page.locator("#status")).to_contain_text("wholly in view", timeout=60_000)
        for center, sides in ([179, 1], 2), ([181, 0], 2), ([170, 20], 1):
            in_view, drawn, found_sides = page.evaluate(look, center)
            assert (drawn, found_sides) == (in_view, sides)
        off_screen, count = page.evaluate("""async () => {
            const { map, boxes, plotsInView } = await import("./maplibre.js");
            map.jumpTo({ bearing: 45, pitch: 30 });
            const isOff = plot => [[0, 1], [2, 1], [0, 3], [2, 3]].some(([lng, lat]) => {
                const { x, y } = map.project([boxes[4 * plot + lng], boxes[4 * plot + lat]]);
                return x < 0 || y < 0 || x > 640 || y > 400;
            });
            return [plotsInView().filter(isOff), plotsInView().length];
        }""")
        assert off_screen == [] and count > 20


def test_leaflet_bounds(hosting, open_page):
    with hosting(JS) as url:
        page = open_page(url)
        page.goto(url + "examples/")
        page.add_script_tag(url=url + "node_modules/leaflet/dist/leaflet.js")
        failed = page.evaluate("""async () => {
            const { check } = await import("/dist/index.js");
            return check(L.latLngBounds([50, 10], [51, 12]), [10, 50, 12, 52]).failed;
        }""")
    assert failed == ["max_y"]
