"""The site in headless Chromium, from files."""

import shutil

import pytest

sync_api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(
    not BROWSER, reason="there is no Chromium: apt-get install chromium"
)


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def page(browser):
    """At the width of a phone. Any error, or request for more than a file, fails the test."""
    faults = []
    page = browser.new_page(viewport={"width": 375, "height": 700}, offline=True)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("requestfailed", faults.append)
    page.on("request", lambda request: request.url[:5] == "file:" or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def test_each_page_opens_fits_a_phone_and_runs_none_of_the_notes(page, site):
    for file in site.glob("*.html"):
        page.goto(file.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach((d) => { d.open = true; })")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.evaluate("window.ran") is None


def test_a_step_unfolds(page, site):
    page.goto((site / "ridge.html").as_uri())
    step = page.locator('[id="ridge-minimum.2"] .step').first
    assert not step.locator(".detail").first.is_visible()
    step.locator("summary .says").first.click(position={"x": 3, "y": 3})
    assert step.locator(".detail math").first.is_visible()


def test_a_slider_moves(page, site):
    page.goto((site / "faults-more.html").as_uri())
    assert "reliability 0.7" in page.locator(".frame:visible").inner_text()
    page.locator("figure input").press("End")
    assert "estimated as 100" in page.locator(".frame:visible").inner_text()
    assert page.locator(".frame:visible img").evaluate("(image) => image.naturalWidth") > 0


def test_search_leads_to_the_open_proof(page, site):
    page.goto((site / "index.html").as_uri())
    page.locator("nav input").fill("kernel form")
    page.locator(".found a").first.click()
    page.wait_for_selector("#kernel-form > .proof[open]")


def test_proofs_and_solutions_are_printed(page, site):
    page.goto((site / "ridge.html").as_uri())
    assert not page.locator("#exercise-bias").is_visible()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#exercise-bias .line").first.is_visible()
    assert not page.locator("nav").is_visible()
