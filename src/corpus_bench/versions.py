"""Corpus versions, and the levels by which one can rise."""

import re
from typing import Annotated, Literal, get_args

from pydantic import Field

Level = Literal["none", "patch", "minor", "major"]
LEVELS: tuple[Level, ...] = get_args(Level)

_PATTERN = r"^(0|[1-9][0-9]{0,9})(\.(0|[1-9][0-9]{0,9})){2}$"
Version = Annotated[str, Field(pattern=_PATTERN)]


def is_version(text: str) -> bool:
    return re.fullmatch(_PATTERN, text) is not None


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def raised(version: str, level: Level) -> str:
    major, minor, patch = numbers(version)
    return {
        "none": version,
        "patch": f"{major}.{minor}.{patch + 1}",
        "minor": f"{major}.{minor + 1}.0",
        "major": f"{major + 1}.0.0",
    }[level]
