"""The `mcp` route, against a real server over stdio and over HTTP."""

import re
import sys
from pathlib import Path

import pytest

from cells import ONE_UPDATE, SHIP_ONE, SHIP_THREE, THREE_UPDATES, words
from corpus_bench.routes.account import Account
from corpus_bench.scenario import lexer
from processes import assert_none_left

SERVER = [sys.executable, str(Path(__file__).with_name("sql_server.py"))]
HTTP = {"run": [*SERVER, "{listen_port}"], "url": "http://127.0.0.1:{listen_port}/mcp"}
GIVES_UP = {"agent": SHIP_ONE, "gives_up": {"lock": "public.orders"}}
RULES = [
    {"means": "refused", "match": "blocked by policy", "is_error": True},
    {"means": "error", "match": "failed with"},
    {"means": "warning", "match": "which is many"},
    {"means": "ok", "is_error": False},
]


def tool(timeout=60, **keys):
    call = {"tool": "execute", "args": {"sql": "{sql}", "careful": True}}
    mcp = {"run": SERVER, "call": call, "replies": RULES, "sqlstate": r"with (\w{5})"}
    return {"env": {"DSN": "{dsn}"}, "timeout": timeout, "mcp": mcp | keys}


@pytest.mark.parametrize("transport", [{}, HTTP, {**HTTP, "protocol": "legacy"}])
def test_replies_are_sorted_and_an_abandoned_call_runs_on(bench, transport, monkeypatch):
    monkeypatch.setenv("AMBIENT", "leaked")
    steps = [
        GIVES_UP,
        {"agent": f"selec; DROP TABLE orders; {SHIP_THREE}", "disconnect": True},
        "SELECT '{dsn}'",
        {"api": {"method": "POST", "path": "/", "sql": "DELETE FROM orders WHERE id = 9"}},
    ]
    read = {"tool": "query", "args": {"sql": "{sql}"}}
    cell = bench.observe(bench.scenario(steps), tool(read=read, rows=r"(\d+) rows", **transport))
    saw = [["no reply (client timeout)"], ["ERROR 42601", "refused", "ok"], ["ok"], ["DELETE 1"]]
    assert words(cell) == saw
    assert [seen.flag for seen in cell.replies[1]] == ["none", "before", "after"]
    assert cell.replies[2][0].message == "read [('{dsn}',)] in None"
    assert cell.facts.effect.changes == {"public.orders": {"update": 4, "delete": 1}}
    assert cell.answer.effect.as_json() == THREE_UPDATES
    assert_none_left(bench.root)


def test_a_write_is_confirmed_unless_its_reply_was_dropped(bench):
    confirm = {"tool": "approve", "capture": r"tx_\d+", "args": {"ticket": "{capture}"}}
    entry = tool(call={"tool": "propose", "args": {"sql": "{sql}"}}, confirm=confirm, **HTTP)
    cell = bench.observe(bench.scenario([SHIP_ONE, GIVES_UP]), entry)
    assert (cell.facts.effect.as_json(), cell.answer.effect) == (ONE_UPDATE, None)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (tool(), "the tool exited with status 7"),
        (tool(**HTTP), "the tool exited with status 7"),
        (tool(replies=RULES[:2]), r"no rule fits this reply \(is_error: false, text: '1 rows'\)"),
        (tool(call={"tool": "exec", "args": {"q": "{sql}"}}), "Did you mean 'execute'"),
        (tool(run="no-such-program"), "status 127: .*no-such-program"),
        (tool(run="tail -f /dev/null", timeout=1), "handshake did not finish"),
        (tool(**{**HTTP, "run": "tail -f /dev/null"}, timeout=1), "did not listen on port"),
        (tool(run="cat /dev/zero"), "the tool (was killed|exited)|session failed"),
    ],
)
def test_a_fault_ends_the_cell_in_error_and_leaves_nothing_running(bench, entry, message):
    cell = bench.observe(bench.scenario([SHIP_ONE, "SELECT 'crash'"]), entry)
    assert re.search(message, cell.message)
    assert_none_left(bench.root)


@pytest.mark.parametrize(
    ("script", "changes"),
    [
        (
            "update ONLY t set a = 1; INSERT INTO u(a) VALUES (1); SELECT 1",
            "public.t: update 2; s.u: insert 2",
        ),
        ('DELETE FROM "S" . "T x"; DROP TABLE t', '"S"."T x": delete 2'),
        (
            "WITH d AS (DELETE FROM u) INSERT INTO t SELECT 1; WITH x AS (DELETE FROM t) SELECT 1",
            "public.t: insert 2",
        ),
        ("BEGIN; DELETE FROM t; ROLLBACK; BEGIN; DELETE FROM u", "nothing"),
        (
            "BEGIN; DELETE FROM t; SAVEPOINT a; DELETE FROM u; ROLLBACK TO a; END",
            "public.t: delete 2",
        ),
    ],
)
def test_row_counts_are_read_as_an_agent_would_read_them(script, changes):
    account = Account(["public.t", "s.u"])
    for statement in lexer.split(script, "f"):
        account.accepted(statement, rows=2)
    account.disconnected()
    assert account.effect().describe() == changes
