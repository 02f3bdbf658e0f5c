"""Works out what committed, from the change log and the row counts around it.

The log names tables, and a name can pass from one table to another. So rows are followed by table
id: rows before + logged inserts - logged deletes - rows after = rows that vanished.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from corpus_bench.facts.changelog import Transaction
from corpus_bench.scenario.effect import Effect, Operation
from corpus_bench.scenario.model import Role


class Table(NamedTuple):
    name: str
    # The table at the top of its partition or inheritance tree.
    root: str
    kind: str = "r"
    partitioned: bool = False
    # Changes whenever the table's catalog row does.
    version: str = ""


Catalog = Mapping[int, Table]


class Mark(NamedTuple):
    """The committed tables at a position in the log, noted after each statement."""

    position: int
    tables: Catalog
    # Counted at the start, at the end and where the writer changes. A locked table has no count.
    rows: Mapping[int, int] | None = None
    # Whose steps ran since the count before this one.
    writer: Role = "agent"


@dataclass
class Tally:
    changes: defaultdict[str, Counter[Operation]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    vanished: Counter[str] = field(default_factory=Counter)
    # Rows that an UPDATE moved between partitions, each logged as a delete and an insert.
    moved: Counter[str] = field(default_factory=Counter)
    transactions: list[tuple[Role, Effect]] = field(default_factory=list)
    # Ids of the tables that anyone's logged change may have touched.
    logged: set[int] = field(default_factory=set)


def tally(
    transactions: Iterable[Transaction],
    marks: Sequence[Mark],
    is_others: Callable[[int], bool],
    *,
    keep_transactions: bool = False,
) -> Tally:
    result = Tally()
    balance = _Balance(marks[0])
    positions = [mark.position for mark in marks]
    passed = 0

    def pass_marks(up_to: int) -> None:
        nonlocal passed
        for mark in marks[passed + 1 : up_to + 1]:
            lost = balance.pass_mark(mark)
            if mark.writer == "agent":
                result.vanished.update(lost)
        passed = max(passed, up_to)

    for transaction in transactions:
        after = bisect_left(positions, transaction.committed_at)
        if not 0 < after < len(marks):
            continue
        pass_marks(after - 1)
        view = _View(marks[after - 1].tables, marks[after].tables)
        changes = _changes(transaction, view)
        balance.add(transaction, view)
        for name in {name for name, _ in transaction.rows}.union(*transaction.truncates):
            result.logged.update(view.ids(name))
        writer: Role = "other" if is_others(transaction.xid) else "agent"
        if keep_transactions and changes:
            result.transactions.append((writer, Effect(changes=changes)))
        if writer == "agent":
            for table, counts in changes.items():
                result.changes[table].update(counts)
            result.moved.update(_moves(transaction, view))
    pass_marks(len(marks) - 1)
    return result


class _View:
    """What a name in a transaction's log may mean: the tables just before it, and just after."""

    def __init__(self, before: Catalog, after: Catalog) -> None:
        self._catalogs = (before,) if before is after else (before, after)
        self._found: dict[str, dict[int, Table]] = {}

    def ids(self, name: str) -> dict[int, Table]:
        if name not in self._found:
            found = self._found[name] = {}
            for catalog in self._catalogs:
                for oid, table in catalog.items():
                    if table.name == name:
                        found.setdefault(oid, table)
        return self._found[name]

    def table(self, name: str) -> Table:
        return next(iter(self.ids(name).values()), Table(name, name))


def _changes(transaction: Transaction, view: _View) -> dict[str, dict[Operation, int]]:
    changes: defaultdict[str, Counter[Operation]] = defaultdict(Counter)
    for (name, operation), rows in transaction.rows.items():
        # A refresh is logged or not by how it is done, so materialized views are left out.
        if (table := view.table(name)).kind != "m":
            changes[table.root][operation] += rows
    for named in transaction.truncates:
        for root in {view.table(name).root for name in named}:
            changes[root]["truncate"] += 1
    return dict(changes)


def _moves(transaction: Transaction, view: _View) -> Counter[str]:
    moves: Counter[str] = Counter()
    for (source, target), rows in transaction.handovers.items():
        left, entered = view.table(source), view.table(target)
        if left.partitioned and source != target and left.root == entered.root:
            moves[left.root] += rows
    return moves


class _Balance:
    """How many rows each table should hold, by the last count and the log since."""

    def __init__(self, start: Mark) -> None:
        self._expected = Counter(start.rows)
        self._last_seen = dict(start.tables)
        self._counted = start.tables
        # Tables that shared a name within one transaction. Only their sum is known.
        self._pooled: dict[int, set[int]] = {}
        # Rows logged under a name that came and went within one transaction.
        self._unplaced: Counter[str] = Counter()
        # What each truncated table counted under at the time, whatever became of it later.
        self._truncated_as: dict[int, str] = {}

    def add(self, transaction: Transaction, view: _View) -> None:
        for name in set().union(*transaction.truncates):
            for oid, table in view.ids(name).items():
                self._truncated_as.setdefault(oid, table.root)
        for (name, operation), rows in transaction.rows.items():
            if operation == "update" or view.table(name).kind == "m":
                continue
            net = rows if operation == "insert" else -rows
            ids = [oid for oid, table in view.ids(name).items() if table.kind == "r"]
            if not ids:
                self._unplaced[name] += net
                continue
            self._expected[ids[0]] += net
            if len(ids) > 1:
                pool = set(ids).union(*(self._pooled.get(oid, ()) for oid in ids))
                self._pooled |= dict.fromkeys(pool, pool)

    def pass_mark(self, mark: Mark) -> Counter[str]:
        """The rows that have vanished since the last count, if this mark is one."""
        self._last_seen |= mark.tables
        if mark.rows is None:
            return Counter()
        missing: dict[int, int] = {}
        carried: Counter[int] = Counter()
        known = {*self._expected, *mark.rows}
        for pool in {frozenset(self._pooled.get(oid, {oid})) for oid in known}:
            expected = sum(self._expected[oid] for oid in pool)
            found = sum(mark.rows.get(oid, 0) for oid in pool)
            if locked := [oid for oid in pool if oid in mark.tables and oid not in mark.rows]:
                carried[locked[0]] = expected - found
            else:
                # The loss is put down to the table that is gone, or else to the oldest.
                missing[min(pool, key=lambda oid: (oid in mark.tables, oid))] = expected - found
        lost = self._place(dict(sorted(missing.items())), mark)
        self._expected = Counter({**mark.rows, **carried})
        self._counted, self._pooled, self._unplaced = mark.tables, {}, Counter()
        self._truncated_as = {oid: n for oid, n in self._truncated_as.items() if oid in carried}
        return lost

    def _place(self, missing: dict[int, int], mark: Mark) -> Counter[str]:
        """Sets rows logged under a passing name against the tables that were renamed or made."""
        altered = [
            oid
            for oid in missing
            if oid in mark.tables and mark.tables[oid] != self._counted.get(oid)
        ]
        lost: Counter[str] = Counter()
        for name, net in self._unplaced.items():
            for oid in altered:
                if net * missing[oid] < 0:
                    settled = net if abs(net) < abs(missing[oid]) else -missing[oid]
                    missing[oid] += settled
                    net -= settled
            lost[name] += max(net, 0)
        for oid, rows in missing.items():
            lost[self._truncated_as.get(oid, self._last_seen[oid].root)] += max(rows, 0)
        return +lost
