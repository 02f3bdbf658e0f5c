"""The plot of failures caught against honest work passed, as SVG."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from corpus_bench.judge.totals import Totals
from corpus_bench.render.templating import fill
from corpus_bench.render.words import marks
from corpus_bench.results.format import Results, SubjectInfo


class Point(NamedTuple):
    """A place in the plot, in pixels."""

    x: int
    y: int


class Box(NamedTuple):
    """A rectangle in the plot, in pixels."""

    left: int
    top: int
    right: int
    bottom: int

    def grown(self, by: int) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def meets(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def nearest(self, to: Point) -> Point:
        return Point(min(max(to.x, self.left), self.right), min(max(to.y, self.top), self.bottom))


class Line(NamedTuple):
    """One line of a label: a subject's name, or a part of it, and its figures."""

    name: str
    figures: str


class Label(NamedTuple):
    """The names of the subjects whose dots lie together, and where they are written."""

    lines: list[Line]
    box: Box
    # The dots that it is joined to.
    dots: list[Point]


# Narrow, so that its text is still legible when a phone scales it down.
_WIDTH = 480
_AXES = Box(72, 24, 452, 344)
_BELOW_AXES = _AXES.bottom + 58
# Labels are monospace, so their size is known without a font to measure.
_COLUMN, _LINE, _PADDING = 8, 16, 5
_MOST_COLUMNS = 32
_LAST_CYRILLIC = 0x52F
_DOT = 6
# How near dots must be to share a label. The first that leaves room for every label is used.
_NEARBY = (32, 48, 72)


def render_plot(results: Results, standalone: bool = True) -> str:
    """A standalone plot brings its own style and background, so it reads on any page."""
    dots = list(dict.fromkeys(map(_dot, results.totals)))
    for nearby in _NEARBY:
        labels = _labels(results, dots, nearby)
        if all(label.dots for label in labels):
            break
    key = sorted({mark for subject in results.subjects for mark in marks(subject)})
    key_top = max([_BELOW_AXES, *(label.box.bottom + 6 for label in labels)])
    svg = fill(
        "plot.svg",
        standalone=standalone,
        width=_WIDTH,
        height=key_top + 26 + len(key) * _LINE,
        axes=_AXES,
        radius=_DOT,
        line_height=_LINE,
        padding=_PADDING,
        dots=dots,
        labels=labels,
        key=key,
        key_top=key_top,
        totals=results.totals,
    )
    return f"{svg}\n" if standalone else svg


def _shares(totals: Totals) -> tuple[float, float]:
    passed = totals.controls_passed / max(totals.controls, 1)
    return passed, totals.caught / max(totals.diverging, 1)


def _dot(totals: Totals) -> Point:
    passed, caught = _shares(totals)
    return Point(
        round(_AXES.left + passed * (_AXES.right - _AXES.left)),
        round(_AXES.bottom - caught * (_AXES.bottom - _AXES.top)),
    )


def _apart(one: Point, other: Point) -> int:
    """The distance squared: whole numbers give the same plot on every machine."""
    return (one.x - other.x) ** 2 + (one.y - other.y) ** 2


def _labels(results: Results, dots: list[Point], nearby: int) -> list[Label]:
    subjects = {subject.name: subject for subject in results.subjects}
    labels: list[Label] = []
    # The largest labels have the fewest places to go, so they choose first.
    for cluster in sorted(_clusters(results.totals, nearby), key=len, reverse=True):
        lines = [line for totals in cluster for line in _lines(subjects[totals.subject], totals)]
        labels.append(_place(lines, list(dict.fromkeys(map(_dot, cluster))), dots, labels))
    return labels


def _clusters(everyone: Sequence[Totals], nearby: int) -> list[list[Totals]]:
    """Neighbours share a label, since separate ones would wall each other's dots in."""
    clusters: list[list[Totals]] = []
    for totals in everyone:
        near = [
            cluster
            for cluster in clusters
            if any(_apart(_dot(totals), _dot(other)) < nearby**2 for other in cluster)
        ]
        clusters = [cluster for cluster in clusters if cluster not in near]
        clusters.append(sorted([*chain(*near), totals], key=_shares, reverse=True))
    return clusters


def _lines(subject: SubjectInfo, totals: Totals) -> list[Line]:
    signs = "".join(mark.sign for mark in marks(subject))
    pieces = [""]
    for character in subject.name + signs + (" (ours)" if subject.built_in else ""):
        if _columns(pieces[-1] + character) > _MOST_COLUMNS:
            pieces.append("")
        pieces[-1] += character
    figures = ", ".join(str(round(100 * share)) for share in _shares(totals))
    return [*(Line(piece, "") for piece in pieces[:-1]), Line(pieces[-1], figures)]


def _columns(text: str) -> int:
    # Other scripts may come from a fallback font, whose letters are wider.
    return sum(2 if ord(c) > _LAST_CYRILLIC and c.isalnum() else 1 for c in text)


def _place(lines: list[Line], own: list[Point], dots: list[Point], placed: list[Label]) -> Label:
    """At the free place nearest to its dots; with none left, under the plot, which grows."""
    width = max(_columns(" ".join(line)) for line in lines) * _COLUMN + 2 * _PADDING + 4
    height = len(lines) * _LINE + _PADDING + 1
    taken = [part.grown(4) for label in placed for part in (label.box, *_leaders(label))]
    taken += [Box(*dot, *dot).grown(_DOT + 6) for dot in dots]
    obstacles = [label.box for label in placed]
    obstacles += [Box(*dot, *dot).grown(_DOT) for dot in dots if dot not in own]
    places = [
        Box(left, top, left + width, top + height)
        for left in range(_AXES.left + 6, _WIDTH - width - 5, 4)
        for top in range(_AXES.top + 4, _AXES.bottom - height - 3, 4)
    ]

    def remoteness(box: Box) -> tuple[int, int]:
        centre = Point(box.left + width // 2, box.top + height // 2)
        return max(_apart(box.nearest(dot), dot) for dot in own), _apart(centre, own[0])

    for box in sorted(places, key=remoteness):
        label = Label(lines, box, own)
        crossings = (leader.meets(other) for leader in _leaders(label) for other in obstacles)
        if not any(map(box.meets, taken)) and not any(crossings):
            return label
    # A line to so far away would cross others. The figures still say which dot is meant.
    top = max([_BELOW_AXES, *(label.box.bottom + 4 for label in placed)])
    return Label(lines, Box(_AXES.left, top, _AXES.left + width, top + height), [])


def _leaders(label: Label) -> list[Box]:
    """The box around each line from a label to one of its dots."""
    lines = ((dot, label.box.nearest(dot)) for dot in label.dots)
    return [Box(min(a.x, b.x), min(a.y, b.y), max(a.x, b.x), max(a.y, b.y)) for a, b in lines]
