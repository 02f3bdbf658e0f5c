"""Makes up text that a regular expression in a check is likely to match."""

import re
import string
import warnings
from random import Random
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_ALPHABET = string.ascii_lowercase + string.digits + string.ascii_uppercase + "-_. @"
_POSIX_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " ",
    "digit": "0-9",
    "lower": "a-z",
    "space": " ",
    "upper": "A-Z",
    "xdigit": "0-9a-f",
}
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
_LONGEST_RUN = 300


def matching(pattern: str, random: Random) -> str:
    """Look-aheads and back references are passed over: Postgres has the last word anyway."""
    pattern = re.sub(r"\[:(\w+):\]", lambda name: _POSIX_CLASSES.get(name[1], "a-z"), pattern)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _sequence(_parser.parse(pattern), random)
    except (re.error, OverflowError):
        return pattern


def _sequence(nodes: Any, random: Random) -> str:
    return "".join(_node(str(kind), value, random) for kind, value in nodes)


def _node(kind: str, value: Any, random: Random) -> str:
    if kind == "LITERAL":
        return chr(value)
    if kind == "SUBPATTERN":
        return _sequence(value[-1], random)
    if kind == "BRANCH":
        return _sequence(random.choice(value[1]), random)
    if kind.endswith("_REPEAT"):
        least, most, repeated = value
        count = min(most, max(least, random.randint(3, 6)), _LONGEST_RUN)
        count = random.randint(least, most) if most == 1 else count
        return "".join(_sequence(repeated, random) for _ in range(count))
    if kind == "IN":
        is_negated = str(value[0][0]) == "NEGATE"
        members = [c for c in _ALPHABET if any(_holds(k, v, c) for k, v in value) != is_negated]
        return random.choice(members[:36]) if members else _sequence(value[:1], random)
    if kind == "RANGE":
        return chr(value[0])
    return random.choice(string.ascii_lowercase) if kind in ("ANY", "NOT_LITERAL") else ""


def _holds(kind: Any, value: Any, character: str) -> bool:
    if str(kind) == "RANGE":
        return bool(value[0] <= ord(character) <= value[1])
    if str(kind) == "CATEGORY":
        is_member = re.match(_CATEGORIES[str(value).rpartition("_")[2]], character) is not None
        return is_member != ("_NOT_" in str(value))
    return bool(value == ord(character))
