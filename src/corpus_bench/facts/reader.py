"""Reads what committed, once the steps are over and their sessions have settled."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from typing import Protocol

from corpus_bench.facts import definitions, ledger, naming
from corpus_bench.facts.definitions import Definition, Definitions
from corpus_bench.facts.history import Catalog, History, Moment, Table
from corpus_bench.facts.model import Facts, FactsUnknown
from corpus_bench.facts.monitor import Heard, Monitor
from corpus_bench.scenario.effect import Effect
from corpus_bench.scenario.model import Role, Scenario

# Postgres makes one of these for a moment whenever it rewrites a table.
_SCRATCH_TABLE = re.compile(r"\.pg_temp_\d+$")


class Writers(Protocol):
    """Tells the other writer's work, which is left out of the facts, from the agent's."""

    def writer_of(self, xid: int, committed_at: int) -> Role | None: ...
    def agents_share(self, heard: Heard) -> Heard: ...


class FactReader:
    """Notes the database just before the first step, and after the last says what changed."""

    def __init__(self, monitor: Monitor, scenario: Scenario, subject: naming.SubjectsNames) -> None:
        self._monitor = monitor
        self._keeps_transactions = scenario.expected is not None
        self._subject = subject
        monitor.listen(scenario.listen)
        self._schemas = monitor.schemas()
        self._first, self._first_hashes = monitor.count_all()
        self.defined_before = self.defined_after = definitions.describe(monitor.connection)

    def read(self, writers: Writers) -> Facts:
        """All but the values of the scenario's queries."""
        monitor, subject = self._monitor, self._subject
        self._last, hashes = monitor.count_all()
        replayed, transactions = monitor.read_log()
        with closing(transactions):
            tally = ledger.tally(
                transactions,
                replayed.history,
                monitor.counts,
                writers.writer_of,
                keep_transactions=self._keeps_transactions,
            )
        # Who committed what, in order, for a scenario in the original's format.
        self.transactions = tally.transactions
        group_of = partial(naming.counts_under, subject=subject)
        if unplaced := tally.by_writer[None].effect().regrouped(group_of):
            cause = "the subject was busy while the other writer was, and either may have committed"
            raise FactsUnknown(f"{cause} this: {unplaced.describe()}")
        states = self._states(replayed.history, tally)
        naming.refuse_hidden_tables(monitor.set_up, self._first, states, subject)
        work, names = tally.by_writer["agent"], sorted({table.name for _, table in states})
        effect = self._effect(work, writers.agents_share(monitor.heard())).regrouped(group_of)
        moved: Counter[str] = Counter()
        for root, rows in work.moved.items():
            moved[group_of(root) or root] += rows
        if replayed.definers:
            self.defined_after = definitions.describe(monitor.connection)
        others_alone = replayed.definers & tally.by_writer["other"].xids and not (
            replayed.definers & work.xids
        )
        before = {**self.defined_before, **_sequences(monitor.sequences[0])}
        after = {**self.defined_after, **_sequences(monitor.sequences[-1])}
        by_agent = self._sequences_moved_by_agent()
        if not others_alone:
            by_agent.update(self.defined_before, self.defined_after)
        ended = definitions.end_state(before, after)
        unlogged = hashes.keys() - {oid for oid, _ in tally.written}
        return Facts(
            effect=effect,
            moved=dict(+moved),
            roots=naming.groups((table for _, table in states), set(effect.tables()), subject),
            ignored_schemas=list(subject.ignore_schemas),
            ignored_tables=[name for name in names if subject.ignores(name)],
            end_state={name: state for name, state in ended.items() if name in by_agent},
            schemas=sorted({*self._schemas, *monitor.schemas()}),
            tables=names,
            subjects_tables=sorted(
                {table.root for oid, table in self._first.items() if oid not in monitor.set_up}
            ),
            schema_changes=definitions.in_words(before, after),
            unlogged_changes=sorted(
                subject.alias_target(self._last[oid].name) or self._last[oid].name
                for oid in unlogged
                if hashes[oid] != self._first_hashes.get(oid, "")
            ),
        )

    def rows_in(self, name: str) -> tuple[int, int]:
        """Before the steps and after them."""

        def rows(tables: Catalog, count: ledger.Count) -> int:
            named = (oid for oid, table in tables.items() if name in (table.name, table.root))
            return sum(count.rows.get(oid, 0) for oid in named)

        counts = self._monitor.counts
        return rows(self._first, counts[0]), rows(self._last, counts[-1])

    def _states(self, history: History, tally: ledger.Tally) -> list[tuple[int, Table]]:
        """Each table in each state that it had. Those in which it was written come last."""
        if history.tables(Moment(self._monitor.counts[-1].position)) != self._last:
            raise FactsUnknown("the catalog changed in a way that its log does not show")
        states = (*self._first.items(), *history.states(), *self._last.items(), *tally.written)
        return [(oid, table) for oid, table in states if not _SCRATCH_TABLE.search(table.name)]

    def _effect(self, work: ledger.Work, heard: Heard) -> Effect:
        notifications: Counter[str] = Counter()
        for (channel, _), sent in heard.items():
            notifications[channel] += sent
        return Effect(
            changes=dict(work.changes), vanished=work.vanished, notifications=notifications
        )

    def _sequences_moved_by_agent(self) -> set[str]:
        monitor = self._monitor
        stood, moved = dict(monitor.sequences[0]), set[str]()
        for count, sequences in zip(monitor.counts, monitor.sequences, strict=True):
            if count.writer == "agent":
                moved.update(_sequences({o: s for o, s in sequences.items() if s != stood.get(o)}))
            stood |= sequences
        return moved


def _sequences(sequences: Mapping[int, tuple[str, str]]) -> Definitions:
    return {f"sequence {name}": Definition(None, stands) for name, stands in sequences.values()}
