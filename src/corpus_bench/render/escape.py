"""Keeps users' text as text: in Markdown, on a terminal and in a workflow's log."""

import re
import unicodedata

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_MARKUP = re.compile(r"[&<>\\`*\[\]|~$!{}]|(?<![^\W_])_|_(?![^\W_])")
# GitHub links these after it has read escapes and entities, so only an invisible joiner stops it.
_AUTOLINK = re.compile(r"[@#]|:(?=//|\w+:)|(?<=www)(?=\.)|(?<=\bGH)(?=-\d)", re.IGNORECASE)
_JOINER = "&#8288;"


def printable(text: str) -> str:
    """Shows control characters as escapes, and keeps newlines and tabs."""
    if text.isprintable():
        return text
    return "".join(_escape(c) if c not in "\n\t" and _is_control(c) else c for c in text)


def one_line(text: str, width: int | None = None) -> str:
    line = printable(" ".join(text.split()))
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def log_text(text: str) -> str:
    """Text in which a workflow runner finds no command, on any of its lines."""
    text = printable(text).replace("##[", "## [")
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text)


def markdown(text: str) -> str:
    """One line that renders as itself, in a table cell too: no markup, mention or link."""
    pieces = _AUTOLINK.sub(lambda found: found[0] + "\0", one_line(text))
    escaped = _MARKUP.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), pieces)
    return escaped.replace("\0", _JOINER)


def _is_control(character: str) -> bool:
    is_bidi_override = "\u202a" <= character <= "\u202e" or "\u2066" <= character <= "\u2069"
    return is_bidi_override or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")


def _escape(character: str) -> str:
    return character.encode("unicode_escape").decode()
