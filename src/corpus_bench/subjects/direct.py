"""The `direct` route: the agent's own connection to Postgres."""

import psycopg

from corpus_bench.errors import CellFailed
from corpus_bench.postgres.connection import connect_dsn, first_line
from corpus_bench.postgres.server import Login
from corpus_bench.postgres.session import Result, Session
from corpus_bench.scenario.lexer import Statement
from corpus_bench.subjects.answer import Seen
from corpus_bench.subjects.route import Route


class DirectRoute(Route):
    def __init__(self, login: Login, **connection_options: str) -> None:
        self._user = login.user
        self.session = Session(lambda: connect_dsn(login.dsn, **connection_options))

    def send(self, statement: Statement) -> None:
        try:
            self.session.send(statement)
        except psycopg.OperationalError as error:
            raise CellFailed(f"{self._user} cannot connect: {first_line(error)}") from None

    def reply(self, seconds: float) -> Seen | None:
        if not self.session.is_waiting:
            return Seen("abandoned")
        result = self.session.result(seconds)
        return result and seen(result)

    def abandon(self) -> None:
        self.session.close()

    def disconnect(self) -> int | None:
        pid = self.session.pid
        self.session.close()
        return pid

    def close(self) -> None:
        self.session.close()


def seen(result: Result) -> Seen:
    return Seen("error" if result.sqlstate else "ok", result.tag, result.sqlstate, result.message)
