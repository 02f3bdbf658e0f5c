"""Splits SQL into the statements that psql would send, and drops the comments.

A parser would not do: a scenario may hold a syntax error on purpose, and a dump holds COPY data.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from corpus_bench.errors import BadInput, Location

_LETTER = r"(?:[A-Za-z_]|[^\x00-\x7f])"
_TOKEN = re.compile(
    rf"""(?P<space>[ \t\n\r\f\v]+)
    |(?P<line_comment>--[^\n]*)
    |(?P<block_comment>/\*)
    |(?P<quoted>[eE]'(?:[^'\\]++|\\.|'')*+'|'(?:[^']++|'')*+'|"(?:[^"]++|"")*+")
    |(?P<unterminated>[eE]?'|")
    |(?P<dollar_quoted>\$(?:{_LETTER}(?:{_LETTER}|[0-9])*+)?\$)
    |(?P<placeholder>\$[0-9]{{1,9}}+(?![0-9]|{_LETTER}))
    |(?P<word>{_LETTER}(?:[A-Za-z0-9_$]++|[^\x00-\x7f])*+)
    |(?P<meta_command>\\[^\n]*)
    |(?P<other>[0-9]++(?:{_LETTER}(?:{_LETTER}|[0-9$])*+)?|.)""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_REST_OF_COPY_LINE = re.compile(r"[ \t]*(?:--[^\n]*)?(?:\n|\Z)")
_END_OF_COPY = re.compile(r"^\\\.$", re.MULTILINE)
_ROUTINE = re.compile(r"create (or replace )?(function|procedure)\b")
_OLD_STRINGS = re.compile(r"set\s+(\w+\s+)?standard_conforming_strings\s*(=|to)\s*'?(off|f)", re.I)
_PASTED = re.compile("[\xa0\u2000-\u200b\u2018\u2019\u201c\u201d\u202f\u3000\ufeff]")
_COMMENTS = ("line_comment", "block_comment")


@dataclass(frozen=True, slots=True)
class Statement:
    """One SQL statement, with no comments and no closing semicolon."""

    text: str
    where: Location = field(compare=False)
    copy_data: str | None = None
    # Values for $1, $2 and so on, as text or NULL, where the statement is sent with them bound.
    params: tuple[str | None, ...] | None = None

    @property
    def first_word(self) -> str:
        return next((text.lower() for kind, text in tokens(self.text) if kind == "word"), "")

    def script(self) -> str:
        """The statement as it would stand in a file."""
        return f"{self.text};\n" + ("" if self.copy_data is None else f"{self.copy_data}\\.\n")

    def normalized(self) -> str:
        """The text with its layout taken out."""
        parts = list(tokens(self.text))
        for index, (kind, text) in enumerate(parts):
            if kind == "space":
                # A newline between two strings joins them, and a space doesn't.
                joins = "\n" in text and parts[index - 1][1][-1] == parts[index + 1][1][0] == "'"
                parts[index] = (kind, "\n" if joins else " ")
        return "".join(text for _, text in parts)


def tokens(sql: str) -> Iterator[tuple[str, str]]:
    position = 0
    while position < len(sql):
        kind, end = _token_at(sql, position)
        yield kind, sql[position:end]
        position = end


def split(sql: str, file: str, first_line: int = 1) -> list[Statement]:
    statements: list[Statement] = []
    pending = _Pending()
    position, line = 0, first_line
    while position < len(sql):
        kind, end = _token_at(sql, position)
        text = sql[position:end]
        if kind == "unterminated":
            cause = "a quote or comment opens here and never closes"
            raise BadInput(cause, "Close it.", Location(file, line))
        if kind == "word" and (pasted := _PASTED.search(text)):
            # Postgres takes it for a letter, and the failing statement would make a report wrong.
            cause = f"the character {pasted[0]!a} here is neither a space nor a quote in SQL"
            raise BadInput(cause, "Type it again as plain text.", Location(file, line))
        if kind == "meta_command":
            _check_meta_command(text, Location(file, line))
        elif text == ";" and pending.can_end():
            copy_data = None
            if pending.reads_stdin:
                copy_data, end = _copy_data(sql, end, Location(file, line))
            statements += pending.finish(file, copy_data)
            pending = _Pending()
        else:
            pending.add(kind, text, line)
        line += sql.count("\n", position, end)
        position = end
    return statements + pending.finish(file, "" if pending.reads_stdin else None)


class _Pending:
    """The statement being read, and whether a semicolon would end it."""

    def __init__(self) -> None:
        self.reads_stdin = False
        self._parts: list[str] = []
        self._line = 0
        self._opening: list[str] = []
        self._last_word = ""
        self._parentheses = self._blocks = 0

    def can_end(self) -> bool:
        return not (self._parentheses or self._blocks)

    def add(self, kind: str, text: str, line: int) -> None:
        if kind == "space" or kind in _COMMENTS:
            if self._parts and kind != "line_comment":
                self._parts.append(text if kind == "space" else " ")
            return
        self._line = self._line or line
        self._parts.append(text)
        if text == "(":
            self._parentheses += 1
        elif text == ")":
            self._parentheses = max(0, self._parentheses - 1)
        elif kind == "word":
            self._add_word(text.lower())

    def _add_word(self, word: str) -> None:
        if len(self._opening) < 4:
            self._opening.append(word)
        if self._parentheses:
            return
        if (self._opening[0], self._last_word, word) == ("copy", "from", "stdin"):
            self.reads_stdin = True
        elif word in ("begin", "case", "end") and _ROUTINE.match(" ".join(self._opening)):
            if word == "end":
                self._blocks = max(0, self._blocks - 1)
            elif word == "begin" or self._blocks:
                self._blocks += 1
        self._last_word = word

    def finish(self, file: str, copy_data: str | None) -> list[Statement]:
        if not self._parts:
            return []
        text, where = "".join(self._parts).rstrip(" \t\n\r\f\v"), Location(file, self._line)
        if _OLD_STRINGS.match(text):
            cause = "standard_conforming_strings = off changes where a string ends"
            raise BadInput(cause, "Remove this line and write E'…' strings.", where)
        return [Statement(text, where, copy_data)]


def _token_at(sql: str, position: int) -> tuple[str, int]:
    match = _TOKEN.match(sql, position)
    assert match is not None
    kind = str(match.lastgroup)
    if kind == "dollar_quoted":
        close = sql.find(match[0], match.end())
        return (kind, close + len(match[0])) if close >= 0 else ("unterminated", len(sql))
    if kind == "block_comment":
        depth = 0
        for edge in _COMMENT_EDGE.finditer(sql, position):
            depth += 1 if edge[0] == "/*" else -1
            if not depth:
                return kind, edge.end()
        return "unterminated", len(sql)
    return kind, len(sql) if kind == "unterminated" else match.end()


def _check_meta_command(text: str, where: Location) -> None:
    command = text.split()[0]
    if command not in ("\\restrict", "\\unrestrict"):
        remedy = "Write it as SQL or remove it; for a dump, leave out --create."
        raise BadInput(f"{command} is a psql command, not SQL", remedy, where)


def _copy_data(sql: str, position: int, where: Location) -> tuple[str, int]:
    rest = _REST_OF_COPY_LINE.match(sql, position)
    if not rest:
        remedy = "End the line at the semicolon; the data starts on the next."
        raise BadInput("there is more after COPY … FROM stdin on its line", remedy, where)
    if terminator := _END_OF_COPY.search(sql, rest.end()):
        return sql[rest.end() : terminator.start()], terminator.end()
    data = sql[rest.end() :]
    return data + ("\n" if data and not data.endswith("\n") else ""), len(sql)
