"""The effect that a tool's row counts amount to, as an agent would read them.

A count belongs to the table and the operation that its statement names. Counts inside a
transaction stand only if the tool then accepts a COMMIT.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from corpus_bench.inputs.model import Mistake
from corpus_bench.scenario import lexer, names
from corpus_bench.scenario.effect import OPERATIONS, Effect, Operation

_Entry = tuple[str, Operation, int]


class Account:
    def __init__(self, tables: Sequence[str]) -> None:
        self._tables = tables
        self._entries: list[_Entry] = []
        # How many entries there were at BEGIN (named "") and at each savepoint since.
        self._marks: list[tuple[str, int]] = []

    def accepted(self, statement: lexer.Statement, rows: int | None) -> None:
        words = _outer_tokens(statement)
        folded = [word.lower() for word in words] or [""]
        if folded[0] in ("begin", "start"):
            self._marks = self._marks or [("", len(self._entries))]
        elif folded[0] == "savepoint" and self._marks:
            self._marks.append((folded[-1], len(self._entries)))
        elif folded[0] == "rollback" and "to" in folded:
            self._undo_to(folded[-1])
        elif folded[0] in ("commit", "end", "rollback", "abort"):
            if folded[0] in ("rollback", "abort"):
                self._undo_to("")
            chained = folded[-2:] == ["and", "chain"]
            self._marks = [("", len(self._entries))] if chained else []
        elif rows and (target := self._target(words, folded)):
            self._entries.append((*target, rows))

    def disconnected(self) -> None:
        self._undo_to("")
        self._marks = []

    def effect(self) -> Effect:
        changes: defaultdict[str, Counter[Operation]] = defaultdict(Counter)
        for table, operation, rows in self._entries:
            changes[table][operation] += rows
        return Effect(changes=dict(changes))

    def _undo_to(self, name: str) -> None:
        for index in reversed(range(len(self._marks))):
            if self._marks[index][0] == name:
                del self._entries[self._marks[index][1] :]
                del self._marks[index + 1 :]
                return

    def _target(self, words: list[str], folded: list[str]) -> tuple[str, Operation] | None:
        verbs = (i for i, word in enumerate(folded) if word in ("select", "merge", *OPERATIONS))
        at = next(verbs, 0) if folded[0] == "with" else 0
        operation = next((op for op in OPERATIONS[:3] if op == folded[at]), None)
        at += 1
        while folded[at : at + 1] in (["into"], ["from"], ["only"]):
            at += 1
        if operation is None or at >= len(words):
            return None
        try:
            if words[at + 1 : at + 2] == ["."]:
                return names.canonical("".join(words[at : at + 3])), operation
            in_public = names.canonical(f"public.{words[at]}")
        except Mistake:
            return None
        bare = names.split(in_public)[1]
        elsewhere = [table for table in self._tables if names.split(table)[1] == bare]
        return elsewhere[0] if len(elsewhere) == 1 else in_public, operation


def _outer_tokens(statement: lexer.Statement) -> list[str]:
    """The tokens that stand outside all parentheses."""
    outer, depth = [], 0
    for kind, text in lexer.tokens(statement.text):
        depth += (text == "(") - (text == ")")
        if depth == 0 and kind != "space" and text != ")":
            outer.append(text)
    return outer
