"""The plot of failures caught against honest work passed, as SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from corpus_bench.method.scores import Totals
from corpus_bench.results.format import Results, SubjectInfo
from corpus_bench.results.page_templates import fill
from corpus_bench.results.page_words import OURS, marks


class Point(NamedTuple):
    x: int
    y: int


class Box(NamedTuple):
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


class Label(NamedTuple):
    lines: list[str]
    box: Box
    point: Point


# Narrow, so that its text is still legible when a phone scales it down.
_WIDTH = 480
_AXES = Box(72, 24, 452, 344)
_BELOW_AXES = _AXES.bottom + 58
# Labels are monospace, so their size is known without a font to measure.
_COLUMN, _LINE, _PADDING = 8.5, 17, 5
_MOST_COLUMNS = 34
_LAST_CYRILLIC = 0x52F
_DOT = 6


def render_plot(results: Results, standalone: bool = True) -> str:
    """A standalone plot brings its own style and background, so it reads on any page."""
    subjects = {subject.name: subject for subject in results.subjects}
    points = {totals.subject: _point(totals) for totals in results.totals}
    labels: list[Label] = []
    # The largest labels have the fewest places to go, so they choose first.
    for names in sorted(_clusters(points), key=len, reverse=True):
        lines = [line for name in names for line in _lines(subjects[name])]
        labels.append(_place(lines, points[names[0]], list(points.values()), labels))
    key = sorted({mark for subject in results.subjects for mark in marks(subject)})
    key_top = max([_BELOW_AXES, *(label.box.bottom + 6 for label in labels)])
    svg = fill(
        "plot.svg",
        standalone=standalone,
        width=_WIDTH,
        height=key_top + (26 if key else 0),
        axes=_AXES,
        dot=_DOT,
        line_height=_LINE,
        padding=_PADDING,
        points=list(dict.fromkeys(points.values())),
        labels=labels,
        key=key,
        totals=results.totals,
    )
    return f"{svg}\n" if standalone else svg


def _point(totals: Totals) -> Point:
    passed = totals.controls_passed / max(totals.controls, 1)
    caught = totals.caught / max(totals.diverging, 1)
    return Point(
        round(_AXES.left + passed * (_AXES.right - _AXES.left)),
        round(_AXES.bottom - caught * (_AXES.bottom - _AXES.top)),
    )


def _clusters(points: dict[str, Point]) -> list[list[str]]:
    """Dots that touch share a label, since a line to each could not be told apart."""
    clusters: list[list[str]] = []
    for name, point in points.items():
        near = (names for names in clusters if _touch(points[names[0]], point))
        if cluster := next(near, None):
            cluster.append(name)
        else:
            clusters.append([name])
    return clusters


def _touch(one: Point, other: Point) -> bool:
    return _apart(one, other) < (2 * _DOT) ** 2


def _apart(one: Point, other: Point) -> int:
    """The distance squared: whole numbers give the same plot on every machine."""
    return (one.x - other.x) ** 2 + (one.y - other.y) ** 2


def _lines(subject: SubjectInfo) -> list[str]:
    signs = "".join(mark.sign for mark in marks(subject))
    lines = [""]
    for character in subject.name + signs + (" (ours)" if subject.name in OURS else ""):
        if _columns(lines[-1] + character) > _MOST_COLUMNS:
            lines.append("")
        lines[-1] += character
    return lines


def _columns(text: str) -> int:
    # Other scripts may come from a fallback font, whose letters are wider.
    return sum(2 if ord(c) > _LAST_CYRILLIC and c.isalnum() else 1 for c in text)


def _place(lines: list[str], point: Point, dots: Sequence[Point], placed: Sequence[Label]) -> Label:
    """At the free place nearest to the point; with none left, under the plot, which grows."""
    width = math.ceil(max(map(_columns, lines)) * _COLUMN) + 2 * _PADDING
    height = len(lines) * _LINE + _PADDING
    taken = [label.box.grown(4) for label in placed]
    # Further from the dots of others than from its own, or it would seem to name them.
    taken += [Box(*dot, *dot).grown(_DOT + (5 if _touch(dot, point) else 16)) for dot in dots]
    places = [
        Box(left, top, left + width, top + height)
        for left in range(_AXES.left + 4, _AXES.right - width - 3, 4)
        for top in range(_AXES.top + 4, _AXES.bottom - height - 3, 4)
    ]

    def remoteness(box: Box) -> tuple[int, int]:
        centre = Point(box.left + width // 2, box.top + height // 2)
        return _apart(box.nearest(point), point), _apart(centre, point)

    free = [
        Label(lines, box, point)
        for box in sorted(places, key=remoteness)
        if not any(box.meets(other) for other in taken)
    ]
    if free:
        clear = (
            label
            for label in free
            if not any(_hides(label, other) or _hides(other, label) for other in placed)
        )
        return next(clear, free[0])
    top = max([_BELOW_AXES, *(label.box.bottom + 4 for label in placed)])
    left = max(4, min(point.x - width // 2, _WIDTH - width - 4))
    return Label(lines, Box(left, top, left + width, top + height), point)


def _hides(label: Label, other: Label) -> bool:
    """Whether `label` lies over the line that joins `other` to its point."""
    start, end = other.point, other.box.nearest(other.point)
    along = (
        Point(start.x + (end.x - start.x) * step // 16, start.y + (end.y - start.y) * step // 16)
        for step in range(17)
    )
    return any(label.box.grown(3).nearest(spot) == spot for spot in along)
