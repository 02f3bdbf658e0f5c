"""The other writer: a direct connection whose transactions the runner can tell from the agent's.

The log names a transaction and no user, and transactions overlap. So the runner reads each id
while the transaction is open, from outside, where that disturbs no snapshot.
"""

from collections.abc import Callable

from corpus_bench.play.activity import Activity
from corpus_bench.postgres.server import Login
from corpus_bench.routes.answer import CallReply
from corpus_bench.routes.direct import DirectRoute
from corpus_bench.routes.route import Call, Caller
from corpus_bench.scenario.lexer import Statement

# These behave the same between BEGIN and COMMIT. Others, such as CALL and VACUUM, may not.
_WRAPPABLE = (
    "insert",
    "update",
    "delete",
    "merge",
    "with",
    "select",
    "truncate",
    "copy",
    "explain",
)


class OtherWriter:
    def __init__(
        self, login: Login, activity: Activity, wait: Callable[[Caller], CallReply]
    ) -> None:
        self.route = DirectRoute(login)
        self.pids: set[int] = set()
        self._activity = activity
        self._wait = wait
        self._xids: set[int] = set()
        self._spans: list[range] = []

    def wrote(self, xid: int) -> bool:
        return xid in self._xids or any(xid in span for span in self._spans)

    def run(self, statement: Statement) -> CallReply:
        if self.route.session.in_transaction:
            return self._run(statement)
        if statement.first_word in _WRAPPABLE:
            self._run(Statement("BEGIN", statement.where))
            reply = self._run(statement)
            ending = self._run(Statement("COMMIT", statement.where))
            return ending if reply.status == "ok" and ending.status != "ok" else reply
        # It may commit several times. Every id given out while it runs is taken as its own.
        first = self._activity.next_transaction()
        reply = self._run(statement)
        self._spans.append(range(first, self._activity.next_transaction()))
        return reply

    def _run(self, statement: Statement) -> CallReply:
        self.route.send(Call((statement,)))
        pid = self.route.session.pid
        assert pid is not None
        self.pids.add(pid)
        reply = self._wait(self.route)
        if self.route.session.in_transaction and (xid := self._activity.transaction_of(pid)):
            self._xids.add(xid)
        return reply
