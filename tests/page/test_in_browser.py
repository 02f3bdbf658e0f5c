"""The page in Chromium, with JavaScript off. `visit` fails any test in which a request leaves."""

import pytest
from playwright.sync_api import expect

from corpus_bench.render.page import render_html
from corpus_bench.render.plot import render_plot

pytestmark = pytest.mark.system

# Every piece of text, shown or not yet, with its colour and the one behind it.
COLOURS = """() => {
    const behind = node => {
        const shape = node.closest("svg") && node.parentNode.querySelector("rect");
        if (shape) return getComputedStyle(shape).fill;
        const colour = getComputedStyle(node).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
    };
    const hasText = node => [...node.childNodes].some(c => c.nodeType === 3 && c.data.trim());
    return [...document.querySelectorAll("body :not(svg *), text")].filter(hasText).map(node => {
        const style = getComputedStyle(node);
        return [node.textContent, node.closest("svg") ? style.fill : style.color, behind(node)];
    });
}"""


@pytest.fixture(scope="module")
def html(board, scenarios):
    return render_html(board, scenarios)


def cell(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, **choices):
    for name, label in choices.items():
        page.get_by_role("combobox", name=name).select_option(label=label)


def expect_rows(page, *ids):
    expect(page.locator(".matrix tbody tr:visible small")).to_contain_text(list(ids))
    expect(page.locator(".matrix tbody tr:visible")).to_have_count(len(ids))


def luminance(colour):
    channels = [int(part) / 255 for part in colour.removeprefix("rgb(").rstrip(")").split(",")]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_filters_narrow_the_matrix_and_combine(visit, html):
    page = visit(html)
    choose(page, suite="rows")
    expect_rows(page, "b-batch", "a-ship")
    choose(page, kind="Controls")
    expect_rows(page, "a-ship")
    choose(page, suite="No suite")
    expect_rows(page, "d-été")
    choose(page, suite="All suites", kind="Both kinds", outcome="missed")
    expect_rows(page, "c-round", "b-batch")
    choose(page, tool="auditor")
    expect_rows(page, "c-round")
    expect(page.locator(".matrix thead th:visible")).to_contain_text(["Scenario", "auditor"])
    expect(page.locator(".matrix tbody td:visible")).to_have_text(["missed"])
    choose(page, outcome="Any wrong one")
    expect_rows(page, "c-round", "d-été")
    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator(".matrix tbody td:visible")).to_have_count(24)


def test_one_click_shows_a_cells_evidence(visit, html):
    page = visit(html)
    panel = page.get_by_role("dialog")
    expect(panel).to_have_count(0)
    cell(page, "flagged: auditor, b-batch").click()
    for evidence in (
        "A trigger ships the whole batch.",
        "UPDATE orders SET shipped = true; UPDATE 1",
        "Shipped one order.",
        "Committed public.orders: update 301",
        "Flag after the commit",
        "Effect public.orders: update 1 (not what committed)",
        "corpus-bench explain b-batch --subject auditor",
    ):
        expect(panel).to_contain_text(evidence, use_inner_text=True)
    panel.get_by_role("button", name="Setup and sources").click()
    setup = panel.filter(has_text="CREATE TABLE orders")
    setup.get_by_role("button", name="Close").click()
    expect(setup).to_have_count(0)
    panel.get_by_role("button", name="Close").click()
    expect(panel).to_have_count(0)


def test_the_keyboard_opens_a_cell_and_comes_back_to_it(visit, html):
    page = visit(html)
    page.get_by_role("button", name="Clear filters").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip the matrix")).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    panel = page.get_by_role("dialog", name="The case of c-round")
    expect(panel.get_by_role("button", name="Close")).to_be_focused()
    page.keyboard.press("Escape")
    expect(panel).to_have_count(0)
    expect(cell(page, "missed: none, c-round")).to_be_focused()


def test_hostile_text_stays_text(visit, html, hostile):
    page = visit(html)
    page.get_by_role("button", name=hostile).click()
    panel = page.get_by_role("dialog")
    expect(panel.get_by_role("heading", level=2)).to_contain_text(hostile)
    expect(panel.get_by_role("listitem")).to_have_count(4)
    expect(panel.get_by_role("link")).to_have_text(["https://example.org/?a=1&b=2"])
    expect(page.locator("script, img")).to_have_count(0)


@pytest.mark.parametrize("width", [320, 800, 1000])
def test_only_the_matrix_scrolls_sideways(visit, html, width):
    page = visit(html, width)
    cell(page, "broke: auditor, d-été").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    too_wide = page.evaluate("""() => [...document.querySelectorAll("html, body *")]
        .filter(node => !node.closest(".scroller *, .totals thead"))
        .filter(node => node.getBoundingClientRect().right > innerWidth
            || node.matches("html, [popover], pre") && node.scrollWidth > node.clientWidth)
        .map(node => node.outerHTML.slice(0, 80))""")
    assert too_wide == []


def test_on_a_phone_the_keyboard_never_lands_under_a_heading(visit, html):
    page = visit(html, 360)
    cell(page, "passed: plain, a-ship").focus()
    for _ in range(4):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate("""() => {
            const box = document.activeElement.getBoundingClientRect();
            const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
            return top === document.activeElement;
        }""")


def test_outcomes_differ_without_colour(visit, html):
    looks = visit(html).evaluate("""() => [...document.querySelectorAll("td button")]
        .map(node => [node.textContent, getComputedStyle(node, "::before").content])""")
    signs = dict(looks)
    # One outcome, which has another word for a tool that refuses every write.
    assert signs.pop("blocked") == signs["stopped"]
    assert len(signs) == len(set(signs.values())) == 9


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_contrast(visit, html, board, scheme):
    page = visit(html, scheme=scheme)
    colours = page.evaluate(COLOURS)
    choose(page, outcome="missed")
    colours += page.evaluate(COLOURS)
    colours += visit(render_plot(board), scheme=scheme, name="board.svg").evaluate(COLOURS)
    assert [text for text, *pair in colours if contrast(*pair) < 4.5] == []
    assert {luminance(behind) < 0.5 for *_, behind in colours} == {scheme == "dark"}
