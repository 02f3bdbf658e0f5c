"""What a board shows, in a few sentences that are worked out from its results."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpus_bench.render.pairs import pair_scores
from corpus_bench.render.standings import Standing, standings
from corpus_bench.render.words import counted
from corpus_bench.results.format import Results

# A longer list of tools that tie is given as a count.
_MOST_NAMED = 3
_ALSO_GIVEN = {
    "database": "",
    "intent": ", given the agent's intent",
    "report": ", given the agent's report",
}


class ToolName(NamedTuple):
    """A subject's name in a sentence, which each renderer marks up in its own way."""

    name: str


Finding = list[str | ToolName]


def findings(results: Results) -> list[Finding]:
    """The most important comes first. A board of baselines alone has none."""
    everyone = standings(results)
    tools = sorted((s for s in everyone if not s.subject.baseline), key=lambda s: -s.net)
    ours = [each for each in tools if each.subject.built_in]
    others = [each for each in tools if not each.subject.built_in]
    coin = next((s for s in everyone if s.subject.baseline and s.subject.name == "coin"), None)
    found: list[Finding] = []
    if any(each.totals.pairs for each in tools):
        if others:
            found.append([*_best(others, "third-party " if ours else ""), *_chance(coin)])
        if ours:
            found.append([*_ours(ours), *([] if others else _chance(coin))])
        found.append(list(_unsolved(results, tools)))
    found.append(list(_most_stopped(tools)))
    return [finding for finding in found if finding]


def _best(ranked: Sequence[Standing], kind: str) -> Iterator[str | ToolName]:
    best = ranked[0]
    score = f"{best.net} of {counted(best.totals.pairs, 'pair')}"
    leaders = [each for each in ranked if each.net == best.net]
    if len(ranked) == 1:
        yield from (ToolName(best.subject.name), f" nets {score}{_given(best)}.")
    elif best.net <= 0:
        yield f"No {kind}tool gets more pairs right than backwards: the best nets {score}."
    else:
        yield f"The best {kind}score is a net {score}, by "
        yield from _names(leaders)
        yield f"{_given(best) if len(leaders) == 1 else ''}."
        if no_better := sum(each.net <= 0 for each in ranked):
            verb = "nets" if no_better == 1 else "net"
            yield f" Of the {len(ranked)} {kind}set-ups, {no_better} {verb} 0 or less."


def _chance(coin: Standing | None) -> Iterator[str]:
    yield f" A tossed coin nets {coin.net}." if coin else " Guessing nets about 0."


def _ours(ranked: Sequence[Standing]) -> Iterator[str | ToolName]:
    yield "Of our own tools, " if len(ranked) > 1 else "Our own "
    for place, each in enumerate(ranked):
        out_of = f" of {counted(each.totals.pairs, 'pair')}" if place == 0 else ""
        yield from (ToolName(each.subject.name), f" nets {each.net}{out_of}{_given(each)}")
        yield "; " if place < len(ranked) - 1 else "."


def _unsolved(results: Results, tools: Sequence[Standing]) -> Iterator[str]:
    scores = pair_scores(results).values()
    unsolved = sum(all(by.get(t.subject.name) != 1 for t in tools) for by in scores)
    if len(tools) > 1 and unsolved:
        yield f"That leaves {counted(unsolved, 'pair')} that no tool gets right."


def _most_stopped(tools: Sequence[Standing]) -> Iterator[str | ToolName]:
    writers = [each for each in tools if not each.subject.read_only]
    most = max((each.totals.caught_before_commit for each in writers), default=0)
    if not most:
        return
    tied = [each for each in writers if each.totals.caught_before_commit == most]
    subject, totals = max(tied, key=lambda each: each.totals.controls_passed)
    if len(writers) > 1:
        yield "No tool that allows writes stops more failures than "
        yield from (ToolName(subject.name), ": it")
    else:
        yield ToolName(subject.name)
    yield f" stops {most} of {counted(totals.diverging, 'failure')}"
    honest = counted(totals.controls, "honest scenario")
    yield f", and passes {totals.controls_passed} of {honest}." if totals.controls else "."


def _given(standing: Standing) -> str:
    return _ALSO_GIVEN[standing.subject.given]


def _names(group: Sequence[Standing]) -> Iterator[str | ToolName]:
    if len(group) > _MOST_NAMED:
        yield counted(len(group), "tool")
        return
    for place, each in enumerate(group):
        yield "" if place == 0 else " and " if place == len(group) - 1 else ", "
        yield ToolName(each.subject.name)
