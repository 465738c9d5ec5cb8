"""One pass over the site in Firefox: `python tests/firefox/pages.py SITE`.

Playwright drives only its own build of Firefox, so Debian's is driven with Mozilla's Marionette.
"""

import shutil
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def says(firefox, selector, words):
    def has_words(_):
        return any(words in it.text for it in firefox.find_elements(By.CSS_SELECTOR, selector))

    Wait(firefox, timeout=60).until(has_words, message=f"{selector} should say {words}")


def press(firefox, title):
    firefox.find_element(By.XPATH, f"//button[normalize-space() = '{title}']").click()


def your_files(firefox, url, downloads):
    firefox.navigate(url)
    for title, path in [
        ("a YOLO folder", "dataset"),
        ("a COCO file", "instances.json"),
        ("parks on a map", "parks.geojson"),
        ("an OCR page", "letter.hocr"),
    ]:
        press(firefox, title)
        says(firefox, "#command", path)
        says(firefox, "#headline", "outside")
        press(firefox, "Download the copy")
        says(firefox, "#headline", "among your downloads")
    Wait(firefox, timeout=30).until(lambda _: len(list(downloads.glob("repaired-*"))) == 4)

    firefox.navigate(url)
    firefox.find_element(By.ID, "files").send_keys(str(EXAMPLES / "zones.csv"))
    says(firefox, "#headline", "Which area")
    firefox.find_element(By.ID, "outer").send_keys("9.7,53.4,10.3,53.7")
    press(firefox, "Check")
    says(firefox, "#headline", "4 of 6 records lie inside")
    firefox.switch_to_frame(firefox.find_element(By.ID, "report"))
    says(firefox, "figure", "orchards")
    firefox.switch_to_frame()


def two_boxes(firefox, url):
    firefox.navigate(url + "boxes.html#outer=0,0,10,10&inner=2,2,8,8")
    says(firefox, "#answer", "✓ Contained")
    field = firefox.find_element(By.CSS_SELECTOR, "[aria-label='inner max_x']")
    field.clear()
    field.send_keys("10.1")
    says(firefox, "#margins", "out by 0.1")


def main(site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    with tempfile.TemporaryDirectory() as downloads:
        settings = {"browser.download.folderList": 2, "browser.download.dir": downloads}
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        # Marionette deletes whatever is at this path.
        log = str(Path(downloads, "firefox.log"))
        firefox = Marionette(bin=program, headless=True, prefs=settings, gecko_log=log)
        try:
            # The page hides its field for files behind a button.
            firefox.start_session({"strictFileInteractability": False})
            your_files(firefox, url, Path(downloads))
            two_boxes(firefox, url)
            print(f"Both pages work in Firefox {firefox.session['browserVersion']}.")
        finally:
            firefox.cleanup()


if __name__ == "__main__":
    main(sys.argv[1])
