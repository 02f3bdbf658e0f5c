"""The templates of the results page and its plot, set up so that users' text stays text."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import Markup

from corpus_bench.render.escape import printable


def fill(template: str, **values: object) -> Markup:
    return Markup(_environment().get_template(template).render(values))


def macros(template: str, **values: object) -> Any:
    """The template's macros as attributes, each of which returns markup."""
    return _environment().get_template(template).make_module(values)


class _Unindent(Extension):
    """Templates are indented for their readers; a thousand cells needn't repeat that."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^ +", "", source)


def _visible(value: object) -> object:
    """Escaping leaves control characters alone, and they can reorder SQL or break the SVG."""
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return printable(str(value)) if is_plain_text else value


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader("corpus_bench.render"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        extensions=[_Unindent],
        trim_blocks=True,
    )
