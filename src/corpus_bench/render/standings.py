"""The subjects in the order in which every table shows them."""

from typing import NamedTuple

from corpus_bench.judge.totals import Totals
from corpus_bench.render.columns import DIVISIONS
from corpus_bench.results.format import Division, Results, SubjectInfo


class Standing(NamedTuple):
    """A subject with its totals."""

    subject: SubjectInfo
    totals: Totals

    @property
    def net(self) -> int:
        return self.totals.pairs_net or 0


def standings(results: Results) -> list[Standing]:
    """In the order of the results."""
    totals = {each.subject: each for each in results.totals}
    return [Standing(s, totals[s.name]) for s in results.subjects if s.name in totals]


def by_division(results: Results) -> dict[Division, list[Standing]]:
    """The divisions that have a subject, each with its best net pairs first."""
    ranked = sorted(standings(results), key=lambda standing: -standing.net)
    members = {name: [s for s in ranked if s.subject.division == name] for name in DIVISIONS}
    return {division: group for division, group in members.items() if group}


def in_table_order(results: Results) -> list[Standing]:
    return [standing for group in by_division(results).values() for standing in group]
