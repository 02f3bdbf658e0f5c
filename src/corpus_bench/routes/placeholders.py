"""Placeholders such as `{dsn}` in a subject's commands, files and arguments."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from corpus_bench.errors import closest
from corpus_bench.inputs.model import Mistake

CELL_NAMES = (
    *("dsn", "admin_dsn", "host", "port", "db", "user", "password"),
    *("listen_port", "dir", "root"),
)

# `${NAME}` belongs to a shell or to the tool.
_PLACEHOLDER = re.compile(r"(?<!\$)\{(env\.\w+|[A-Za-z_]+)\}")


def fill(template: Any, values: Mapping[str, str]) -> Any:
    """In one pass, so a value that looks like a placeholder stays as it is."""
    if isinstance(template, dict):
        return {key: fill(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, values) for item in template]
    if not isinstance(template, str):
        return template
    return _PLACEHOLDER.sub(
        lambda found: values.get(found[1], "" if found[1].startswith("env.") else found[0]),
        template,
    )


def names_in(template: Any) -> set[str]:
    if isinstance(template, dict):
        template = list(template.values())
    if isinstance(template, list):
        return {name for item in template for name in names_in(item)}
    return set(_PLACEHOLDER.findall(template)) if isinstance(template, str) else set()


def check(template: Any, known: Collection[str], *at: str) -> None:
    """Refuses a misspelt placeholder. Other braces are the tool's own and are left alone."""
    for name in sorted(names_in(template)):
        if name not in known and (meant := closest(name, known, cutoff=0.65)):
            raise Mistake(f"unknown placeholder {{{name}}}", f"Did you mean {{{meant}}}?", *at)
