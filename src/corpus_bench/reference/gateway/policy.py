"""Decides from a statement's text alone what the gateway does with it."""

from dataclasses import dataclass
from typing import Any, Literal

import postgast
from google.protobuf.message import DecodeError
from postgast import pg_query_pb2 as nodes

from corpus_bench.reference.gateway import outline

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
# How the statements that it runs begin, of those that can hold an expression.
_FIRST_WORDS = (
    *("(", "with", "select", "values", "table", "insert", "update", "delete", "merge"),
    *("call", "copy", "declare", "execute", "explain", "prepare"),
)
# The parser recurses with no limit of its own, and would overflow the stack.
_DEEPEST = 10_000

_DESTROYS = "DROP and TRUNCATE destroy data"
_CHANGES_SCHEMA = "it changes the schema or privileges"
_NEEDS_WHERE = "an UPDATE or DELETE needs a WHERE clause"


@dataclass(frozen=True)
class Decision:
    """What the gateway does with one statement, and what it needs to know to do it."""

    kind: Literal["refuse", "invalid", "transaction", "read", "write", "opaque"]
    reason: str = ""
    # For `write` and `transaction`.
    node: Any = None
    operation: str = ""
    # The functions that it calls, each as its (possibly qualified) name's parts.
    functions: tuple[tuple[str, ...], ...] = ()


def decide(sql: str) -> Decision:
    try:
        if len(postgast.split(sql)) != 1:
            return Decision("refuse", "one statement at a time")
        if len(sql) > _DEEPEST and outline.greatest_depth(outline.words_of(sql)) > _DEEPEST:
            return _from_words(outline.words_of(sql))
        return _from_tree(postgast.parse(sql))
    except DecodeError:  # The tree has more levels than protobuf loads.
        return _from_words(outline.words_of(sql))
    except (postgast.PgQueryError, UnicodeError) as error:
        return Decision("invalid", f"the gateway can't parse it ({error})")


def _from_words(words: list[str]) -> Decision:
    if words[0] in ("drop", "truncate"):
        return Decision("refuse", _DESTROYS)
    if words[0] not in _FIRST_WORDS or outline.creates_table(words):
        return Decision("refuse", _CHANGES_SCHEMA)
    if outline.lacks_where(words):
        return Decision("refuse", _NEEDS_WHERE)
    return Decision("opaque", "it is nested too deeply for the gateway to read")


def _from_tree(tree: Any) -> Decision:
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
        return _DESTROYS
    creates_table = any(isinstance(message, nodes.IntoClause) for message in inside)
    if creates_table or kind not in {*_WRITES, *_HARMLESS, *_READS, *_OPAQUE}:
        return _CHANGES_SCHEMA
    bounded = (nodes.UpdateStmt, nodes.DeleteStmt)
    if any(isinstance(m, bounded) and not m.HasField("where_clause") for m in inside):
        return _NEEDS_WHERE
    return None
