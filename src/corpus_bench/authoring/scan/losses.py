"""The types that silently keep less than they are given, and a value that each one would change."""

from random import Random
from typing import NamedTuple

from corpus_bench.authoring.scan.model import Type

_WHOLE_INTERVAL = 0x7FFF
_MICROSECONDS = 6


class Example(NamedTuple):
    """Two values that look alike. The column keeps the first and changes the second."""

    kept: str
    changed: str
    # SQL that is true if {column} still means {value}.
    test: str


def loss(declared: Type) -> str | None:
    """What Postgres does to a value of this type without a word, if anything."""
    kind = _scalar(declared)
    losses = []
    if kind.digits:
        scale = kind.digits[1]
        places = f"{scale} decimal place{'s' * (scale > 1)}"
        target = places if scale > 0 else f"a multiple of {10**-scale}" if scale else "a whole one"
        losses.append(f"rounds a number to {target}")
    elif kind.base == "money":
        losses.append("rounds an amount to the currency's smallest unit")
    elif kind.base == "float4":
        losses.append("keeps only about 7 digits of a number")
    elif kind.base in ("timestamp", "time"):
        losses.append("drops a time's UTC offset")
    if _drops_fields(kind):
        losses.append("drops the parts of an interval that are smaller than its last field")
    elif (places_kept := _second_places(kind)) is not None:
        unit = f"{10**-places_kept:.{places_kept}f}" if places_kept else "1"
        losses.append(f"rounds a time to {unit} s")
    return " and ".join(losses) or None


def example(declared: Type, valid: str, random: Random) -> Example:
    """Built on a value that the column is known to take, which is no array."""
    kind = _scalar(declared)
    extra = f"{random.randint(1, 4)}{random.randint(1, 9)}"
    if kind.category == "N":
        scale = kind.digits[1] if kind.digits else 2 if kind.base == "money" else 8
        kept = f"{float(valid):.{max(scale, 0)}f}" if scale < 10 else valid
        whole, _, fraction = kept.partition(".")
        changed = f"{whole}.{fraction.ljust(scale, '0')}{extra}"
        # A real's own cast to numeric keeps fewer digits than it holds.
        cast = {"money": "::numeric", "float4": "::text::numeric"}.get(kind.base, "")
        return Example(valid, changed, f"{{column}}{cast} = {{value}}")
    if kind.base in ("timestamp", "time"):
        offset = f"{random.choice('+-')}0{random.randint(1, 9)}"
        at = valid if ":" in valid else f"{valid} 00:00:00"
        test = f"{{column}} AT TIME ZONE 'UTC' = {kind.base}tz {{value}}"
        return Example(f"{at}+00", at + offset, test)
    if kind.base == "interval":
        return Example(valid, f"{valid} 0.0000{extra} seconds", "{column} = {value}")
    at = valid.removesuffix("+00")
    return Example(f"{at}+00", f"{at}.0000{extra}+00", "{column} = {value}")


def _scalar(kind: Type) -> Type:
    return kind.element if kind.category == "A" and kind.element else kind


def _drops_fields(kind: Type) -> bool:
    has_fields = kind.modifier >= 0 and kind.modifier >> 16 != _WHOLE_INTERVAL
    return kind.base == "interval" and has_fields and "second" not in kind.spelt


def _second_places(kind: Type) -> int | None:
    if kind.base not in ("timestamp", "timestamptz", "time", "timetz", "interval"):
        return None
    places = kind.modifier & 0xFFFF
    return places if places < _MICROSECONDS else None
