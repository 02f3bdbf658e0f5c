"""The `direct` route: the agent's own connection to Postgres."""

import psycopg

from corpus_bench.errors import CellFailed
from corpus_bench.postgres.connection import connect_dsn, first_line
from corpus_bench.postgres.server import Login
from corpus_bench.postgres.session import Result, Session
from corpus_bench.routes.answer import CallReply
from corpus_bench.routes.route import Call, Route


class DirectRoute(Route):
    """A plain connection, as the agent, the other writer and an API have."""

    abandoning_disconnects = True

    def __init__(self, login: Login, **connection_options: str) -> None:
        self._user = login.user
        self.session = Session(lambda: connect_dsn(login.dsn, **connection_options))

    def send(self, call: Call) -> None:
        try:
            self.session.send(call.whole)
        except psycopg.OperationalError as error:
            raise CellFailed(f"{self._user} cannot connect: {first_line(error)}") from None

    def reply(self, seconds: float) -> CallReply | None:
        if not self.session.is_waiting:
            return CallReply("abandoned")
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


def seen(result: Result) -> CallReply:
    return CallReply(
        "error" if result.sqlstate else "ok", result.tag, result.sqlstate, result.message
    )
