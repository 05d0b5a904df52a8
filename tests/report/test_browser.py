import os
import shutil

import numpy as np
import pytest

import truepca
from tests.report.samples import NAMES, correlated

PHONE = {"width": 360, "height": 740}
# The centre of each marker of a figure's points, as the browser drew it.
MARKERS = """figure => [...figure.querySelectorAll('g[clip-path] > use')]
    .map(marker => marker.getBoundingClientRect())
    .map(box => [box.left + box.width / 2, box.top + box.height / 2])"""
CLIPPED = """() => [...document.querySelectorAll('svg text')].filter(text => {
    const box = text.getBoundingClientRect(), frame = text.closest('svg').getBoundingClientRect();
    return box.left < frame.left || box.right > frame.right || box.bottom > frame.bottom;
}).map(text => text.textContent)"""


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("TRUEPCA_TEST_BROWSER") or shutil.which("chromium")
    if not path:
        pytest.skip("put chromium on PATH, or set TRUEPCA_TEST_BROWSER")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, awkward_folder):
    """Open a report. Any console message, error, dialog or further request fails the test."""
    events, pages = [], []

    def opened(folder=awkward_folder, **settings):
        page, address = (
            browser.new_page(offline=True, **settings),
            (folder / "report.html").as_uri(),
        )
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda request: request.url == address or events.append(request))
        page.goto(address)
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert events == []


def markers(page, name):
    figure = page.locator(f"[data-plot='{name}']")
    figure.evaluate("figure => figure.scrollIntoView({block: 'center'})")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return np.array(figure.evaluate(MARKERS))


def named_at(page, place):
    page.mouse.move(*place)
    return page.locator("#tooltip strong").inner_text()


def test_names_appear_as_typed(visit):
    page = visit()
    assert page.locator("#table-loadings td:first-child").all_inner_texts() == NAMES
    assert set(NAMES) <= set(page.locator("[data-plot=loadings] text").all_text_contents())
    assert page.locator("pre").inner_text() == "truepca analyze '</pre>.csv'"
    assert truepca.__version__ in page.locator("#check").inner_text()


def test_hovering_names_the_row_in_each_pair_of_components(visit, awkward):
    page = visit()
    for pair, upward in [("1-2", "PC2"), ("2-3", "PC3")]:
        page.select_option("#pair", pair)
        assert page.locator("[data-plane]:visible").get_attribute("data-plane") == pair
        places = markers(page, f"scores-{pair}")
        highest = awkward.scores.top(upward, 1).rows[0]
        assert named_at(page, places[places[:, 1].argmin()]) == highest
        assert upward in page.locator("#tooltip").inner_text()
    page.mouse.move(1, 1)
    assert page.locator("#tooltip").is_hidden()


def test_hovering_follows_a_square_root_axis_over_a_density(visit, tmp_path):
    values = correlated(12_000, 5)
    values[11_110, 0] += 60
    values[777, 1] += 25
    truepca.write_report(truepca.analyze(values, 3), tmp_path)
    page = visit(tmp_path)
    places = markers(page, "outliers")  # the flagged rows, worst first
    assert [named_at(page, place) for place in places[:2]] == ["row 11111", "row 778"]


def test_on_a_phone_nothing_overflows_and_a_tap_names_the_row(visit):
    page = visit(viewport=PHONE, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.evaluate(CLIPPED) == []
    page.touchscreen.tap(*markers(page, "outliers")[7])
    assert page.locator("#tooltip strong").inner_text() == "$x_1$ 7"


def test_without_scripts_or_on_paper_the_first_plane_shows_and_no_controls(visit):
    on_paper = visit()
    on_paper.emulate_media(media="print")
    for page in (on_paper, visit(java_script_enabled=False)):
        assert page.locator("[data-plot=scores-1-2]").is_visible()
        assert page.locator("#pair").is_hidden()
