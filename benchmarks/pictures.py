"""How soon the explorer's page answers a slider, in headless Chromium."""

import re
import shutil
import statistics
import subprocess

from playwright.sync_api import sync_playwright

from benchmarks.measure import GAMESPEC, Figure
from gamespec.resources import GALLERY

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
POSITIONS = [1, 2, 3, 5, 6, 7, 8, 9, 10, -2, 4]
# Moves the slider, and gives the seconds until a frame shows the answer, and the picture.
MOVE = """(slider, position) => {
    const start = performance.now();
    const shown = (id) => new Promise((resolve) => {
        const seconds = () => resolve((performance.now() - start) / 1000);
        new MutationObserver(() => requestAnimationFrame(seconds))
            .observe(document.getElementById(id), {childList: true});
    });
    const both = Promise.all([shown("answer"), shown("picture")]);
    slider.value = position;
    slider.dispatchEvent(new Event("input"));
    return both;
}"""


def figures(scratch):
    words = [*GAMESPEC, "explore", GALLERY / "parent-game.yaml", "--port", "0", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            answers, pictures = waits(re.search(r"http://\S+", server.stdout.readline())[0])
        finally:
            server.terminate()
    work = "`gamespec explore` of the parent game, from a slider's move to its"
    yield Figure(f"{work} answer", statistics.median(answers), "a quarter second", 0.25, at_most=1)
    yield Figure(f"{work} picture", statistics.median(pictures), "a quarter second", 0.25)


def waits(address):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page()
        page.goto(address)
        page.locator("#picture img").wait_for()
        slider = page.get_by_role("slider", name="q", exact=True)
        return list(zip(*(slider.evaluate(MOVE, place) for place in POSITIONS), strict=True))
