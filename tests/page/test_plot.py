"""The plot: where its dots lie, and that every label can be read."""

from itertools import combinations
from xml.etree import ElementTree

import pytest

from corpus_bench.render.plot import Box, render_plot

CROWDS = {
    "corners": {
        **dict.fromkeys(("refuse-all", "dbhub-readonly", "server-postgres"), (50, 0)),
        **dict.fromkeys(("none", "postgres-mcp", "toolbox"), (0, 50)),
        "postgres-mcp-restricted": (49, 1),
        "dbhub": (0, 47),
        "full-access": (2, 44),
        "reference": (17, 36),
        "auditor": (50, 50),
    },
    "one point": {f"tool-{n}": (25, 25) for n in range(25)},
    "no room": {f"a-tool-with-a-rather-long-name-{n}": (n * 7 % 51, n * 2) for n in range(20)},
    "long names": {"W" * 100: (0, 0), "数" * 40: (50, 50), "инструмент": (50, 48)},
}


def assert_apart(boxes, width, height):
    assert not [pair for pair in combinations(boxes, 2) if Box.meets(*pair)]
    assert all(0 <= box.left < box.right <= width for box in boxes)
    assert all(0 <= box.top < box.bottom <= height for box in boxes)


def test_a_dot_lies_at_its_shares(scored):
    svg = ElementTree.fromstring(render_plot(scored({"a": (0, 0), "b": (50, 50), "c": (10, 25)})))
    worst, best, third = [(int(c.get("cx")), int(c.get("cy"))) for c in svg.findall("{*}circle")]
    assert worst[0] < best[0]
    assert worst[1] > best[1]
    assert third == ((worst[0] + best[0]) / 2, worst[1] - (worst[1] - best[1]) / 5)
    assert "c caught 10 of 50 and passed 25 of 50." in svg.find("{*}desc").text
    assert ["c", "50, 20"] in [[t.text for t in g.findall("{*}text")] for g in svg.findall("{*}g")]


def test_a_row_of_neighbours_shares_a_label_inside_the_axes(scored):
    scores = {"none": (0, 50), "toolbox": (0, 45), "full-access": (2, 42), "reference": (17, 36)}
    svg = ElementTree.fromstring(render_plot(scored(scores)))
    assert len(svg.findall("{*}g")) == 2
    assert len(svg.findall("{*}path[@class='leader']")) == 4


def test_a_corpus_with_no_controls_still_plots(board):
    assert "<circle" in render_plot(board.only(scenarios=["b-batch"]))


@pytest.mark.parametrize("crowd", CROWDS)
def test_labels_are_whole_and_cover_no_label_or_dot(scored, crowd):
    svg = ElementTree.fromstring(render_plot(scored(CROWDS[crowd])))
    labels = svg.findall("{*}g")
    written = "".join(line.text for line in svg.findall("{*}g/{*}text") if not line.get("class"))
    assert all(name in written for name in CROWDS[crowd])
    sizes = [[int(label[0].get(key)) for key in ("x", "y", "width", "height")] for label in labels]
    boxes = [Box(x, y, x + width, y + height) for x, y, width, height in sizes]
    assert_apart(boxes, int(svg.get("width")), int(svg.get("height")))
    for dot in svg.findall("{*}circle"):
        x, y = int(dot.get("cx")), int(dot.get("cy"))
        assert not any(box.meets(Box(x, y, x, y).grown(int(dot.get("r")))) for box in boxes)


@pytest.mark.system
@pytest.mark.parametrize("crowd", CROWDS)
def test_in_a_real_font_no_text_meets_another_or_the_edge(visit, scored, crowd):
    page = visit(render_plot(scored(CROWDS[crowd])), name="board.svg")
    measured = page.evaluate("""() => [...document.querySelectorAll("svg, text")].map(node => {
        const box = node.getBoundingClientRect();
        return [box.left, box.top + 1, box.right, box.bottom - 1];
    })""")
    whole, *texts = [Box(*edges) for edges in measured]
    assert_apart(texts, whole.right, whole.bottom)
