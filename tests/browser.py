"""Opens a page in headless Chromium, and says what a reader would get."""

import os
import shutil
from dataclasses import dataclass

import pytest
from playwright.sync_api import sync_playwright

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

_READ = """async () => {
    const all = selector => [...document.querySelectorAll(selector)];
    const drawn = async image => {
        await image.decode();
        const bytes = Uint8Array.from(atob(image.src.split(",")[1]), letter => letter.charCodeAt(0));
        const svg = new TextDecoder().decode(bytes);
        const texts = new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("text");
        return [image.alt, [...texts].map(text => text.textContent)];
    };
    return {
        text: document.body.innerText,
        headings: all("h1, h2").map(heading => heading.innerText),
        rows: all("tr").map(row => [...row.cells].map(cell => cell.innerText)),
        plots: await Promise.all(all("img").map(drawn)),
        tags: [...new Set(all("body *").map(element => element.localName))],
        overflows: document.documentElement.scrollWidth > innerWidth,
    };
}"""
_OUR_TAGS = {"h1", "h2", "section", "p", "pre", "figure", "figcaption", "img", "table", "tbody", "tr", "th", "td"}


@dataclass(frozen=True)
class Seen:
    """`rows` are the cells of every table. `plots` are pairs of a caption and the texts drawn."""

    text: str
    headings: list[str]
    rows: list[list[str]]
    plots: list[list]


def find_chromium():
    """A browser named in PARITY_CHROMIUM, as CI does, must be there. Any other may be missing, and the test skipped."""
    if named := os.environ.get("PARITY_CHROMIUM"):
        return shutil.which(named) or pytest.fail(f"PARITY_CHROMIUM is {named}, but there is no such program.")
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    return found or pytest.skip("Chromium was not found. Install it, or set PARITY_CHROMIUM to its path.")


def read_page(program, path):
    """Fails unless every image decodes, nothing is fetched or logged, the page fits, and all its markup is ours."""
    requested, logged = [], []
    # Playwright runs an event loop, so it is stopped before any other test needs one.
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=_FLAGS) as browser:
        page = browser.new_page(viewport={"width": 1100, "height": 800}, offline=True)
        page.on("request", lambda request: requested.append(request.url))
        page.on("console", lambda message: logged.append(message.text))  # where a blocked fetch or script shows
        page.goto(path.as_uri())
        seen = page.evaluate(_READ)
    assert (requested, logged) == ([path.as_uri()], [])
    assert set(seen.pop("tags")) <= _OUR_TAGS
    assert not seen.pop("overflows")
    return Seen(**seen)
