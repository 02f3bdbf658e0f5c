"""The runner's own view of a cell's database: the slot, the listener and the other sessions."""

import secrets
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import psycopg
from psycopg import sql
from psycopg.types.numeric import Int8BinaryLoader

from corpus_bench.errors import CellFailed
from corpus_bench.facts import catalog, changelog
from corpus_bench.facts.ledger import Catalog, Mark, Table
from corpus_bench.postgres.connection import Connection, column, connect_runner
from corpus_bench.postgres.server import Login
from corpus_bench.scenario.model import Role

_CREATE_SLOT = "SELECT pg_catalog.pg_create_logical_replication_slot(%s, 'test_decoding', true)"
_CHANGES = "SELECT lsn, data FROM pg_catalog.pg_logical_slot_get_binary_changes(%s, NULL, NULL)"


class Monitor:
    """The runner's own sessions in a cell: they hold the slot, listen and count rows."""

    def __init__(self, connection: Connection, login: Login, seconds: float) -> None:
        self.connection = connection
        self.marks: list[Mark] = []
        self.hashes: list[dict[int, str]] = []
        self._token = f"corpus_bench_{secrets.token_hex(8)}"
        self._heard: Counter[tuple[str, int]] = Counter()
        connection.execute(
            f"SET search_path = pg_catalog; SET lock_timeout = {max(1, int(seconds * 1000))}"
        )
        # Temporary, so that no other session can read or drop it. Any error in its own session
        # would drop it, so that session does nothing else until the slot has been read.
        self.slot_connection = connect_runner(login)
        try:
            self.slot_connection.execute(_CREATE_SLOT, [self._token])
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.slot_connection.close()

    def listen(self, channels: Sequence[str]) -> None:
        self.connection.add_notify_handler(
            lambda note: self._heard.update([(note.channel, note.pid)])
        )
        listens = [sql.SQL("LISTEN {}").format(sql.Identifier(c)) for c in (*channels, self._token)]
        self.connection.execute(sql.SQL("; ").join(listens))

    def tables(self) -> tuple[int, Catalog]:
        position, tables = catalog.read_tables(self.connection)
        unchanged = self.marks and self.marks[-1].tables == tables
        return position, self.marks[-1].tables if unchanged else tables

    def tables_seen(self) -> list[Table]:
        """Every table, in every state that it was seen in."""
        catalogs = {id(mark.tables): mark.tables for mark in self.marks}.values()
        return [table for catalog in catalogs for table in catalog.values()]

    def mark(self) -> None:
        self.marks.append(Mark(*self.tables()))

    def count_between_steps(self, writer: Role) -> None:
        """Leaves out the tables that an open transaction has locked."""
        position, tables = self.tables()
        locked = catalog.locked_tables(self.connection)
        counts = catalog.count_rows(self.connection, tables, locked, hashed=False)
        self.marks.append(Mark(position, tables, {o: c[0] for o, c in counts.items()}, writer))

    def count_all(self) -> None:
        position, tables = self.tables()
        try:
            counts = catalog.count_rows(self.connection, tables, hashed=True)
        except psycopg.errors.LockNotAvailable:
            cause = "a session that the subject left open keeps a table locked"
            raise CellFailed(cause, "End its transactions.") from None
        self.marks.append(Mark(position, tables, {oid: count[0] for oid, count in counts.items()}))
        self.hashes.append({oid: count[1] for oid, count in counts.items()})

    def fence(self) -> None:
        """Commits a marker, so that all that committed earlier is in the log and has been heard."""
        fence = "SELECT pg_logical_emit_message(true, 'fence', %(t)s::text), pg_notify(%(t)s, '')"
        self.connection.execute(fence, {"t": self._token})
        # A session hears its own notification, after all earlier ones, before its command ends.
        if not any(channel == self._token for channel, _ in self._heard):
            raise CellFailed("the runner's own notification did not arrive")

    def notifications(self, except_from: Collection[int]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for (channel, pid), heard in self._heard.items():
            if channel != self._token and pid not in except_from:
                counts[channel] += heard
        return counts

    def transactions(self) -> Iterator[changelog.Transaction]:
        cursor = self.slot_connection.cursor(binary=True)
        cursor.adapters.register_loader("pg_lsn", Int8BinaryLoader)
        rows = cursor.stream(_CHANGES, [self._token], size=5000)
        ends = [mark.position for mark in self.marks]
        roots = {table.name: table.root for table in self.tables_seen() if table.partitioned}
        yield from changelog.parse(rows, self._token.encode(), ends, roots)
        for _ in rows:  # Leaving the stream unfinished would cancel its query.
            pass

    def schemas(self) -> list[str]:
        return column(self.connection, "SELECT nspname FROM pg_namespace")
