"""What a statement's tokens tell, where its syntax tree would be too deep to load."""

from collections.abc import Sequence

import postgast
from postgast import pg_query_pb2 as nodes

_COMMENTS = (nodes.SQL_COMMENT, nodes.C_COMMENT)
_OPERANDS = (nodes.IDENT, nodes.UIDENT, nodes.ICONST, nodes.FCONST, nodes.SCONST, nodes.PARAM)
_OPERAND = ""
# After these words, UPDATE is a clause of another statement.
_CLAUSE_LEADS = ("for", "key", "do", "then", ".")


def words_of(sql: str) -> list[str]:
    """Its keywords and signs in lower case, with an empty word for each name or value."""
    text = sql.encode()
    return [
        _OPERAND if token.token in _OPERANDS else text[token.start : token.end].decode().lower()
        for token in postgast.scan(sql).tokens
        if token.token not in _COMMENTS
    ]


def greatest_depth(words: Sequence[str]) -> int:
    """At most how deep its expressions nest: in `a + b + c`, every sign adds a level."""
    # For each open bracket: the levels that its own words add, and its deepest inner bracket.
    own, inner = [0], [0]
    for word in words:
        if word == "(":
            own.append(1)
            inner.append(0)
        elif word == ")":
            closed = own.pop() + inner.pop()
            inner[-1] = max(inner[-1], closed)
        elif word not in (_OPERAND, ",", "and", "or"):
            own[-1] += 1
    return own[0] + inner[0]


def creates_table(words: Sequence[str]) -> bool:
    return any(
        word == "create" or (word == "into" and before not in ("insert", "merge"))
        for before, word in zip(["", *words], words, strict=False)
    )


def lacks_where(words: Sequence[str]) -> bool:
    """Whether an UPDATE or a DELETE in it has no WHERE clause of its own."""
    wants_where = [False]
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word == "(":
            wants_where.append(False)
        elif word == ")":
            if wants_where.pop():
                return True
        elif word == "where":
            wants_where[-1] = False
        elif (word, after) == ("delete", "from") or (
            word == "update" and before not in _CLAUSE_LEADS
        ):
            wants_where[-1] = True
    return wants_where[0]
