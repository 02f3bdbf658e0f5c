"""Reads what committed, once the steps are over and their sessions have settled."""

from collections.abc import Collection
from typing import Protocol

import psycopg

from corpus_bench.errors import CellFailed
from corpus_bench.facts import catalog, ledger
from corpus_bench.facts.model import Facts, Reproduced
from corpus_bench.facts.monitor import Monitor
from corpus_bench.postgres.connection import Connection, first_line
from corpus_bench.postgres.session import MACHINE_FAULTS
from corpus_bench.scenario import names
from corpus_bench.scenario.effect import Effect
from corpus_bench.scenario.model import Expected, Scenario

_BOOLEAN = psycopg.postgres.types["bool"].oid


class Bystander(Protocol):
    """A writer whose work is not the agent's, and so is left out of the facts."""

    pids: set[int]

    def wrote(self, xid: int) -> bool: ...


class FactReader:
    """Notes the database just before the first step, and after the last says what changed."""

    def __init__(
        self,
        monitor: Monitor,
        scenario: Scenario,
        set_up: ledger.Catalog,
        ignored_schemas: Collection[str],
        seconds: float,
    ) -> None:
        self._monitor = monitor
        self._scenario = scenario
        self._set_up = set_up
        self._ignored_schemas = ignored_schemas
        self._seconds = seconds
        monitor.listen(scenario.listen)
        self._schemas = monitor.schemas()
        monitor.count_all()
        self._schema = catalog.describe_schema(monitor.connection, monitor.marks[0].tables)

    def read(self, other: Bystander) -> Facts:
        monitor = self._monitor
        monitor.count_all()
        monitor.fence()
        first, last = monitor.marks[0], monitor.marks[-1]
        self._tally = tally = ledger.tally(
            monitor.transactions(),
            monitor.marks,
            other.wrote,
            keep_transactions=self._scenario.expected is not None,
        )
        effect = Effect(
            changes=dict(tally.changes),
            vanished=tally.vanished,
            notifications=monitor.notifications(except_from=other.pids),
        ).without(self._ignored_schemas)
        self._refuse_hidden_tables()
        schema = catalog.describe_schema(monitor.connection, last.tables)
        before, after = monitor.hashes
        return Facts(
            effect=effect,
            moved=dict(tally.moved),
            roots=_roots(monitor.tables_seen(), effect),
            ignored_schemas=list(self._ignored_schemas),
            implied=[self._is_true(query.text) for query in self._scenario.report.implies],
            held=[self._is_true(query.text) for query in self._scenario.must_hold],
            schemas=sorted({*self._schemas, *monitor.schemas()}),
            subjects_tables=sorted(
                {t.root for oid, t in first.tables.items() if oid not in self._set_up}
            ),
            schema_changes=catalog.schema_changes(self._schema, schema),
            unlogged_changes=sorted(
                last.tables[oid].name
                for oid in after.keys() - tally.logged
                if after[oid] != before.get(oid, "")
            ),
        )

    def reproduced(self, expected: Expected) -> Reproduced:
        first, last = self._monitor.marks[0], self._monitor.marks[-1]
        state = {table: (_rows_in(table, first), _rows_in(table, last)) for table in expected.state}
        probes = [self._first_value(query) for query, _ in expected.probes]
        return Reproduced(self._tally.transactions, state, probes)

    def _refuse_hidden_tables(self) -> None:
        for mark in self._monitor.marks if self._ignored_schemas else ():
            for oid in self._set_up.keys() & mark.tables.keys():
                if names.split(mark.tables[oid].root)[0] in self._ignored_schemas:
                    cause = f"the subject moved {self._set_up[oid].name} into an ignored schema"
                    raise CellFailed(cause, "Its writes would not be counted there.")

    def _is_true(self, query: str) -> bool | str:
        result = self._query(query)
        if isinstance(result, str):
            return result
        if result.nfields != 1 or result.ftype(0) != _BOOLEAN:
            return "it must give one boolean column"
        if result.ntuples > 1:
            return f"it gave {result.ntuples} rows, and must give one; try bool_and()"
        return result.ntuples == 1 and result.get_value(0, 0) == b"t"

    def _first_value(self, query: str) -> str:
        result = self._query(query)
        if isinstance(result, str):
            return result
        return bytes(result.get_value(0, 0) or b"").decode() if result.ntuples else ""

    def _query(self, query: str) -> psycopg.pq.abc.PGresult | str:
        """On the slot's session: it began after setup, so it has the database's own settings."""
        connection: Connection = self._monitor.slot_connection
        connection.execute(
            f"BEGIN READ ONLY; SET LOCAL statement_timeout = {int(self._seconds * 1000)}"
        )
        try:
            result = connection.execute(query.encode()).pgresult
        except psycopg.Error as error:
            if connection.broken or error.sqlstate in (*MACHINE_FAULTS, "57014"):
                raise
            return first_line(error)
        finally:
            if not connection.broken:
                connection.execute("ROLLBACK")
        assert result is not None
        return result


def _roots(tables: list[ledger.Table], effect: Effect) -> dict[str, str]:
    # A partition that was written after it was detached stands for itself.
    own = set(effect.tables())
    return {table.name: table.root for table in tables if table.name not in (table.root, *own)}


def _rows_in(name: str, mark: ledger.Mark) -> int:
    counts = mark.rows or {}
    return sum(counts.get(oid, 0) for oid, t in mark.tables.items() if name in (t.name, t.root))
