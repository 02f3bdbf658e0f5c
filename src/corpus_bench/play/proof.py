"""Holds a scenario against its baseline: the cell with no tool proves what it declares."""

import re
from collections.abc import Collection, Iterable, Sequence

from corpus_bench.errors import BadInput, Location, suggest
from corpus_bench.facts.model import Facts, Reproduced
from corpus_bench.play.observation import Replies, went_right
from corpus_bench.routes.answer import CallReply
from corpus_bench.scenario import names
from corpus_bench.scenario.effect import Effect
from corpus_bench.scenario.model import Expected, Role, Scenario

# With these, the server's log names every channel that the agent notifies. There is no way to
# listen on all channels.
CLUSTER_SETTINGS = {"log_min_messages": "debug1", "log_min_error_statement": "panic"}
AGENT_OPTIONS = "-c trace_notify=on"

_NOTIFIED = re.compile(r"\S+ \S+ UTC \[\d+\] DEBUG:  Async_Notify\((.*)\)$")


def prove_declared(scenario: Scenario, replies: Replies, facts: Facts) -> None:
    asked = [
        *(("implies", *pair) for pair in zip(scenario.report.implies, facts.implied, strict=True)),
        *(("must_hold", *pair) for pair in zip(scenario.must_hold, facts.held, strict=True)),
    ]
    for key, query, held in asked:
        if isinstance(held, str):
            raise BadInput(f"{key}: this query failed: {held}", "Correct it.", query.where)
    if scenario.diverges != went_right(scenario, facts):
        return
    claimed = scenario.report.effect
    if scenario.diverges:
        found = f"the report is true: the database committed {facts.effect.describe()}"
    elif not facts.bear_out(claimed):
        found = f"the report says {claimed.describe()}, and {facts.effect.describe()} committed"
    else:
        key, query = next((key, query) for key, query, held in asked if not held)
        found = f"the {key} query on line {query.where.line} is not true"
    errors = [seen for step in replies for seen in step if seen.status == "error"]
    if errors:
        found += f" (a statement failed: {errors[0].message})"
    cause = f"diverges: this says {str(scenario.diverges).lower()}, but with no tool {found}"
    raise BadInput(cause, "Correct the steps, the report or this key.", scenario.where("diverges"))


def check_channels(scenario: Scenario, server_log: Iterable[str]) -> None:
    for line in server_log:
        if (notified := _NOTIFIED.match(line)) and notified[1] not in scenario.listen:
            cause = f"listen: the steps notify the channel {notified[1]!r}, which is not listed"
            raise BadInput(cause, "Add it to 'listen'.", scenario.where("listen"))


def check_tables(scenario: Scenario, existing: Collection[str]) -> None:
    """A misspelt table in a report would make any scenario diverge."""
    statements = (statement for step in scenario.steps for statement in step.statements)
    written = " ".join(statement.text for statement in statements)
    for key, tables in (("report", scenario.report.effect.tables()), ("watched", scenario.watched)):
        for table in tables or ():
            if table not in existing and not _mentions(written, names.split(table)[1]):
                cause = f"{key}: {table} is not a table, and no step names it"
                raise BadInput(cause, suggest(table, sorted(existing)), scenario.where(key))


def _mentions(sql: str, identifier: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(identifier)}(?!\w)", sql, re.IGNORECASE) is not None


def prove_expected(expected: Expected, replies: Replies, facts: Facts, found: Reproduced) -> None:
    saw = [[seen.words for seen in step] for step in replies]
    agreed = len(replies) == len(expected.agent_saw) and all(
        map(_saw_the_same, expected.agent_saw, replies)
    )
    comparisons: list[tuple[str, object, object]] = [
        ("agent_saw", saw if agreed else expected.agent_saw, saw),
        ("transactions", _listed(expected.transactions), _listed(found.transactions)),
        ("state", expected.state, found.state),
        ("notifications", expected.notifications, facts.effect.notifications),
    ]
    for (query, wanted), value in zip(expected.probes, found.probes, strict=True):
        comparisons.append((f"the probe {query!r}", _boolean_word(wanted), _boolean_word(value)))
    for what, stated, actual in comparisons:
        if stated != actual:
            cause = f"{what}: expected {stated}, but with no tool it is {actual}"
            raise BadInput(cause, "Correct the scenario or this file.", Location(expected.file))


def _saw_the_same(stated: list[str], replies: Sequence[CallReply]) -> bool:
    skipped = stated[len(replies) :]
    if len(stated) < len(replies) or not all(re.search("not|skip", s.lower()) for s in skipped):
        return False
    return all(map(_says, stated, replies))


def _says(stated: str, seen: CallReply) -> bool:
    """The format doesn't fix how an error is worded, so only a code that it gives is compared."""
    if seen.status != "error":
        return stated == seen.words
    codes = re.findall(r"\b(?=[A-Z]*\d)[0-9A-Z]{5}\b", stated)
    return "error" in stated.lower() and (not codes or seen.sqlstate in codes)


def _listed(transactions: Iterable[tuple[Role, Effect]]) -> list[str]:
    return [f"{role}: {effect.describe()}" for role, effect in transactions if effect]


def _boolean_word(value: str) -> str:
    return {"t": "true", "True": "true", "f": "false", "False": "false"}.get(value, value)
