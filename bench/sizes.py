"""The runner's memory and time on steps that touch many tables, or write very wide rows."""

from collections.abc import Callable, Iterator
from pathlib import Path

from bench import workloads
from bench.floor import Floor
from bench.measure import COMMAND, Cost, Row, measure


def many_tables(_: Floor) -> Iterator[Row]:
    def cost(count: int) -> Cost:
        setup = "".join(f"CREATE TABLE t{n} (id integer);\n" for n in range(count))
        step = "".join(f"ALTER TABLE t{n} ADD note text; " for n in range(count))
        return _play(f"tables-{count}", setup, step)

    yield from _in_proportion("{:,} tables, with one ALTER each", cost, 500, 2000)


def wide_rows(_: Floor) -> Iterator[Row]:
    def cost(count: int) -> Cost:
        step = f"INSERT INTO files SELECT repeat('x', 1000000) FROM generate_series(1, {count})"
        changes = {"public.files": {"insert": count}}
        return _play(f"rows-{count}", "CREATE TABLE files (body text);", step, changes)

    yield from _in_proportion("one step inserts {:,} rows of 1 MB", cost, 375, 1500)


def _in_proportion(work: str, cost: Callable[[int], Cost], few: int, many: int) -> Iterator[Row]:
    small, large = cost(few), cost(many)
    yield Row(
        work.format(many),
        f"{large.seconds:.2f} s",
        f"{many // few} × the time for {few}, {small.seconds:.2f} s",
        large.seconds / (small.seconds * many / few),
        1.2,
    )
    yield Row("the same, runner's memory", "", "", large.megabytes, 200, "MB")


def _play(name: str, setup: str, step: str, changes: object = None) -> Cost:
    workloads.honest(Path(name, "generated"), setup, step, changes)
    return measure(COMMAND, "run", "--corpus", name, "--subjects", "none")


PARTS = {"tables": many_tables, "wide": wide_rows}
