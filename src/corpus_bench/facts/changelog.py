"""Parses the rows of a `test_decoding` slot into transactions.

Only a row's header is read. Names and values may hold anything, even text that looks like a header.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from corpus_bench.errors import CellFailed
from corpus_bench.scenario import names
from corpus_bench.scenario.effect import OPERATIONS, Operation

# The position in the log and the text.
Row = tuple[int, bytes]

_ID = r'(?:"(?:[^"]|"")+"|[a-z_][a-z_0-9]*)'
_TABLE = re.compile(rf"{_ID}\.{_ID}")
_HEADER = re.compile(
    rf"table ({_ID}\.{_ID}(?:, {_ID}\.{_ID})*): (INSERT|UPDATE|DELETE|TRUNCATE):".encode()
)
_BEGIN = re.compile(rb"BEGIN ([0-9]{1,10})")
_NO_HEADER = b"\xff no row starts like this"


@dataclass(slots=True)
class Transaction:
    xid: int
    committed_at: int = 0
    rows: Counter[tuple[str, Operation]] = field(default_factory=Counter)
    # The tables that each TRUNCATE named.
    truncates: list[tuple[str, ...]] = field(default_factory=list)
    # A delete from a partition whose root's next row, in the same statement, is an insert.
    handovers: Counter[tuple[str, str]] = field(default_factory=Counter)


def parse(
    rows: Iterable[Row], fence: bytes, statement_ends: Sequence[int], roots: Mapping[str, str]
) -> Iterator[Transaction]:
    """The transactions that wrote rows and committed before the message that ends in `fence`.

    `roots` gives each partition's root.
    """
    transaction = Transaction(0)
    # For each root whose latest row was a delete: from which partition, and where in the log.
    deleted: dict[str, tuple[str, int]] = {}
    # Rows come in long runs with one header, so a run is counted and its header parsed once.
    header, run, last_position = _NO_HEADER, 0, 0
    for position, text in rows:
        if text.startswith(header):
            run += 1
            last_position = position
            continue
        if run:
            table, operation = _count_run(transaction, header, run)
            if operation == "delete" and table in roots:
                deleted[roots[table]] = (table, last_position)
            header, run = _NO_HEADER, 0
        if found := _HEADER.match(text):
            header, run, last_position = found[0], 1, position
            (table, *_), operation = _read_header(header)
            left = deleted.pop(roots.get(table, ""), None)
            if (
                left
                and operation == "insert"
                and _same_statement(left[1], position, statement_ends)
            ):
                transaction.handovers[left[0], table] += 1
        elif begin := _BEGIN.fullmatch(text):
            transaction, deleted = Transaction(int(begin[1])), {}
        elif text.startswith(b"COMMIT"):
            transaction.committed_at = position
            if transaction.rows or transaction.truncates:
                yield transaction
            transaction = Transaction(0)
        elif not text.startswith(b"message: "):
            raise CellFailed(f"the change log holds a row of an unknown shape: {text[:200]!r}")
        elif text.endswith(fence):
            return
    raise CellFailed("the change log ended before the runner's own marker, so it is not whole")


def _count_run(transaction: Transaction, header: bytes, run: int) -> tuple[str, Operation]:
    tables, operation = _read_header(header)
    if operation == "truncate":
        transaction.truncates += [tables] * run
    else:
        transaction.rows[tables[0], operation] += run
    return tables[0], operation


@lru_cache(maxsize=4096)
def _read_header(header: bytes) -> tuple[tuple[str, ...], Operation]:
    found = _HEADER.fullmatch(header)
    assert found
    tables = tuple(map(names.canonical, _TABLE.findall(found[1].decode(errors="replace"))))
    return tables, next(op for op in OPERATIONS if op == found[2].decode().lower())


def _same_statement(earlier: int, later: int, statement_ends: Sequence[int]) -> bool:
    # A statement's first record lies at the very position where the one before it ended.
    return bisect_left(statement_ends, earlier + 1) == bisect_left(statement_ends, later + 1)
