"""The `mcp` route: each statement is one call of a tool on an MCP server."""

import re
from concurrent.futures import Future, wait

from corpus_bench.errors import CellFailed, suggest
from corpus_bench.postgres.connection import column, connect_runner
from corpus_bench.routes.account import Account
from corpus_bench.routes.answer import Answer, CallReply
from corpus_bench.routes.mcp.client import McpSession, over_http, over_pipes
from corpus_bench.routes.mcp.entry import Mcp, ToolCall
from corpus_bench.routes.mcp.replies import RawReply, captured, sort_reply
from corpus_bench.routes.route import Call, Route
from corpus_bench.routes.stage import Stage
from corpus_bench.routes.tool_process import ToolProcess
from corpus_bench.scenario.params import with_literals
from corpus_bench.system.waiting import wait_until

_IDLE_AGENTS = "SELECT pid FROM pg_stat_activity WHERE usename = 'agent' AND state = 'idle'"


class McpRoute(Route):
    def __init__(self, stage: Stage, mcp: Mcp) -> None:
        self._stage = stage
        self._mcp = mcp
        self._account = Account(stage.briefing.tables)
        self._session: McpSession | None = None
        self._agreed = ""
        self._abandoned = False
        # The reply to the statement, while its confirm call is in flight.
        self._unconfirmed: CallReply | None = None

    def open(self) -> None:
        if self._mcp.url:
            self._tool = ToolProcess(self._stage, self._mcp)
            self._tool.wait_until_listening()
        session = self._connect()
        try:
            offered = session.tools(self._stage.spec.timeout)
        except Exception as error:
            raise self._broken(error) from None
        for call in filter(None, (self._mcp.call, self._mcp.read, self._mcp.confirm)):
            if call.tool not in offered:
                cause = f"the server has no tool {call.tool!r}"
                raise CellFailed(cause, suggest(call.tool, offered))

    def send(self, call: Call) -> None:
        read, tool = self._mcp.read, ToolCall.model_validate(self._mcp.call)
        if read and all(re.search(read.when, statement.text) for statement in call.statements):
            tool = read
        statement = with_literals(call.whole)
        # MCP has no channel for COPY's rows, so they follow the statement as they would in a file.
        sql = statement.text if statement.copy_data is None else statement.script()
        self._statement, self._abandoned, self._unconfirmed = statement, False, None
        self._pending = self._call(tool.tool, self._stage.fill(tool.args, sql=sql))

    def reply(self, seconds: float) -> CallReply | None:
        if not wait([self._pending], seconds).done:
            self._tool.require_alive()
            return None
        try:
            raw = self._pending.result()
        except Exception as error:
            raise self._broken(error) from None
        if self._abandoned:
            return CallReply("abandoned")
        seen = sort_reply(raw, self._mcp)
        if seen.status == "ok" and not self._unconfirmed and self._confirm(raw):
            self._unconfirmed = seen
            return None
        if first := self._unconfirmed:
            both = f"{first.message}\n{seen.message}"
            seen = CallReply(seen.status, "", seen.sqlstate, both, first.warned or seen.warned)
        if seen.status == "ok":
            rows = captured(self._mcp.rows, seen.message) or ""
            self._account.accepted(self._statement, int(rows) if rows.isdecimal() else None)
        return seen

    def abandon(self) -> None:
        self._abandoned = True

    def disconnect(self) -> None:
        self._account.disconnected()
        if self._session:
            self._tool.require_alive()
            self.close()
            if not self._mcp.url:
                self._tool.stop()

    def finish(self) -> Answer:
        answer = Answer.of(self._account.effect() if self._mcp.rows else None)
        return answer.model_copy(update={"notes": [f"MCP {self._agreed}"]})

    def close(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()

    def _confirm(self, raw: RawReply) -> bool:
        confirm = self._mcp.confirm
        if not confirm or (capture := captured(confirm.capture, raw.text)) is None:
            return False
        arguments = self._stage.fill(confirm.args, capture=capture, sql=self._statement.text)
        self._pending = self._call(confirm.tool, arguments)
        return True

    def _call(self, tool: str, arguments: dict[str, object]) -> Future[RawReply]:
        return (self._session or self._connect()).call(tool, arguments)

    def _connect(self) -> McpSession:
        if self._mcp.url:
            transport = over_http(*self._stage.fill([self._mcp.url, self._mcp.headers]))
        else:
            self._tool = ToolProcess(self._stage, self._mcp, speaks_on_stdout=True)
            transport = over_pipes(self._tool.process)
        self._session = McpSession(transport, self._mcp.protocol)
        try:
            self._agreed = self._session.connect(self._stage.spec.timeout)
        except Exception as error:
            raise self._broken(error) from None
        if self._mcp.connections:
            self._await_pool()
        return self._session

    def _await_pool(self) -> None:
        """While a pool is still filling, timing decides which connection a statement gets."""
        wanted, seconds = self._mcp.connections, self._stage.spec.timeout
        with connect_runner(self._stage.superuser) as admin:
            if not wait_until(lambda: len(column(admin, _IDLE_AGENTS)) >= wanted, seconds):
                raise self._stage.timed_out(f"opening {wanted} connections")

    def _broken(self, error: BaseException) -> CellFailed:
        self._tool.require_alive(within_seconds=0.5)
        if isinstance(error, TimeoutError):
            return self._stage.timed_out(self._tool.with_last_words("the MCP handshake"))
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        return CellFailed(self._tool.with_last_words(f"the MCP session failed ({error!s:.300})"))
