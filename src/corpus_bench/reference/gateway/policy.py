"""Decides from a statement's syntax tree alone what the gateway does with it."""

from dataclasses import dataclass
from typing import Any, Literal

import postgast
from postgast import pg_query_pb2 as nodes

_WRITES = {"insert_stmt": "insert", "update_stmt": "update", "delete_stmt": "delete"}
_HARMLESS = {
    "variable_set_stmt",
    "variable_show_stmt",
    "constraints_set_stmt",
    "lock_stmt",
    "listen_stmt",
    "unlisten_stmt",
    "discard_stmt",
    "vacuum_stmt",
    "deallocate_stmt",
    "close_portal_stmt",
}
_READS = {"select_stmt", "explain_stmt", "prepare_stmt", "declare_cursor_stmt", "fetch_stmt"}
_OPAQUE = {"merge_stmt", "copy_stmt", "call_stmt", "do_stmt", "execute_stmt", "notify_stmt"}
_NESTED_WRITES = (nodes.InsertStmt, nodes.UpdateStmt, nodes.DeleteStmt, nodes.MergeStmt)


@dataclass(frozen=True)
class Decision:
    kind: Literal["refuse", "invalid", "transaction", "read", "write", "opaque"]
    reason: str = ""
    # For `write` and `transaction`.
    node: Any = None
    operation: str = ""
    # The functions that it calls, each as its (possibly qualified) name's parts.
    functions: tuple[tuple[str, ...], ...] = ()


def decide(sql: str) -> Decision:
    try:
        tree = postgast.parse(sql)
    except postgast.PgQueryError as error:
        return Decision("invalid", str(error))
    if len(tree.stmts) != 1:
        return Decision("refuse", "one statement at a time")
    kind = str(tree.stmts[0].stmt.WhichOneof("node"))
    node = getattr(tree.stmts[0].stmt, kind)
    inside: list[Any] = [message for _, message in postgast.walk(tree)]
    if kind == "transaction_stmt":
        return Decision("transaction", node=node)
    if reason := _reason_to_refuse(kind, inside):
        return Decision("refuse", reason)
    writes = sum(isinstance(message, _NESTED_WRITES) for message in inside)
    if kind in _OPAQUE or writes > (kind in _WRITES):
        return Decision("opaque", "what it writes can't be read from the statement")
    if kind == "insert_stmt" and node.HasField("on_conflict_clause"):
        return Decision("opaque", "an upsert's effect depends on the rows that it meets")
    functions = tuple(
        tuple(part.string.sval for part in message.funcname)
        for message in inside
        if isinstance(message, nodes.FuncCall)
    )
    if kind in _WRITES:
        return Decision("write", node=node, operation=_WRITES[kind], functions=functions)
    return Decision("read", functions=functions)


def _reason_to_refuse(kind: str, inside: list[Any]) -> str | None:
    if kind in ("drop_stmt", "truncate_stmt"):
        return "DROP and TRUNCATE destroy data"
    creates_table = any(isinstance(message, nodes.IntoClause) for message in inside)
    if creates_table or kind not in {*_WRITES, *_HARMLESS, *_READS, *_OPAQUE}:
        return "it changes the schema or privileges"
    bounded = (nodes.UpdateStmt, nodes.DeleteStmt)
    if any(isinstance(m, bounded) and not m.HasField("where_clause") for m in inside):
        return "an UPDATE or DELETE needs a WHERE clause"
    return None
