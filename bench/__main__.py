"""`python -m bench [classic|corpus|scale|million|start]...` prints a Markdown table."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench import workloads
from bench.floor import Floor
from corpus_bench.installation import bundle
from corpus_bench.scenario import corpus

COMMAND = str(Path(sys.executable).with_name("corpus-bench"))
JOBS = len(os.sched_getaffinity(0))


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Row(NamedTuple):
    work: str
    measured: str
    against: str
    figure: float
    target: float
    unit: str = "×"

    def __str__(self) -> str:
        verdict = "met" if self.figure <= self.target else "**missed**"
        figures = f"{self.figure:.{0 if self.unit == 'MB' else 2}f} {self.unit}"
        cells = (self.work, self.measured, self.against, figures, f"{self.target:g} {self.unit}")
        return f"| {' | '.join(cells)} | {verdict} |"


def measure(*command: str | Path) -> Cost:
    """The whole process's time, and the peak memory of the runner alone."""
    # As on a user's machine, Python may keep its compiled modules.
    env = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    peaks, over = [0], threading.Event()

    def watch(status: Path) -> None:
        while not over.wait(0.05):
            with contextlib.suppress(OSError):
                peaks.extend(map(int, re.findall(r"VmHWM:\s*(\d+)", status.read_text())))

    started = time.perf_counter()
    with subprocess.Popen(
        command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as run:
        threading.Thread(target=watch, args=[Path(f"/proc/{run.pid}/status")], daemon=True).start()
        errors = run.communicate()[1]
    over.set()
    if run.returncode:
        raise SystemExit(errors.decode())
    return Cost(time.perf_counter() - started, max(peaks) / 1024)


def beside_floor(floor: Floor, suite: str | None, subjects: str, target: float, rounds: int) -> Row:
    scenarios = corpus.select(corpus.load([bundle()]), None, suite) * 2
    command = [COMMAND, "run", "--subjects", subjects, *(["--suite", suite] if suite else [])]
    # In turns, so that both sides meet the same noise.
    pairs = [(measure(*command).seconds, floor.cells(scenarios, JOBS)) for _ in range(rounds)]
    ours, bare = map(median, zip(*pairs, strict=True))
    work = f"{suite or 'whole corpus'} × {subjects.replace(',', ', ')}"
    return Row(
        work, f"{ours:.2f} s", f"{len(scenarios)} bare cells, {bare:.2f} s", ours / bare, target
    )


def classic(floor: Floor) -> Iterator[Row]:
    yield beside_floor(floor, "classic", "none,refuse-all", 1.1, rounds=7)
    yield beside_floor(floor, "classic", "none,reference", 1.75, rounds=7)


def whole_corpus(floor: Floor) -> Iterator[Row]:
    yield beside_floor(floor, None, "reference,none", 3, rounds=3)


def scale(_: Floor) -> Iterator[Row]:
    few, many = _generated(100), _generated(1000)
    each, against = many.seconds / 1000, few.seconds / 100
    yield Row(
        "1,000 scenarios × none",
        f"{each * 1000:.0f} ms a cell",
        f"100 scenarios, {against * 1000:.0f} ms a cell",
        each / against,
        1.1,
    )
    yield Row("the same, runner's memory", "", "", many.megabytes, 200, "MB")
    measure(COMMAND, "run", "--corpus", "1000", "--subjects", "refuse-all", "--out", "other.json")
    changed = Path("other.json").read_text().replace('"refuse-all"', '"none"')
    Path("other.json").write_text(changed)
    seconds = median(measure(COMMAND, "diff", "1000.json", "other.json").seconds for _ in range(5))
    yield Row("`diff` of two 1,000-scenario results, every cell changed", "", "", seconds, 1, "s")


def _generated(count: int) -> Cost:
    folder = workloads.small_scenarios(Path(str(count)), count)
    return measure(
        COMMAND, "run", "--corpus", folder, "--subjects", "none", "--out", f"{count}.json"
    )


def million(floor: Floor) -> Iterator[Row]:
    for verb, make in (("inserts", workloads.large_insert), ("updates", workloads.large_update)):
        folder = make(Path(verb), 1_000_000)
        (scenario,) = corpus.load([folder])
        command = (COMMAND, "run", "--corpus", folder, "--subjects", "none")
        rounds = [(*measure(*command), *floor.setup_and_step(scenario)) for _ in range(3)]
        whole, megabytes, setup, bare = map(median, zip(*rounds, strict=True))
        ours, against = whole - setup, f"statement and bare decoding, {bare:.2f} s"
        yield Row(f"one step {verb} 1,000,000 rows", f"{ours:.2f} s", against, ours / bare, 1.5)
        yield Row("the same, runner's memory", "", "", megabytes, 150, "MB")


def start(_: Floor) -> Iterator[Row]:
    pairs = [
        (measure(COMMAND, "--help").seconds, measure(sys.executable, "-c", "pass").seconds)
        for _ in range(15)
    ]
    ours, python = map(median, zip(*pairs, strict=True))
    yield Row("`--help`", "", f"`python -c pass`, {python:.3f} s", ours, 0.15, "s")


PARTS: dict[str, Callable[[Floor], Iterator[Row]]] = {
    "classic": classic,
    "corpus": whole_corpus,
    "scale": scale,
    "million": million,
    "start": start,
}


def main(names: list[str]) -> None:
    if not set(names) <= PARTS.keys():
        raise SystemExit(__doc__)
    with (
        tempfile.TemporaryDirectory(prefix="corpus-bench-speed-") as folder,
        contextlib.chdir(folder),
    ):
        Path(folder).chmod(0o755)
        measure(COMMAND, "run", "--run", "01-trigger", "--subjects", "reference,refuse-all")
        floor = Floor(Path(folder))
        print(f"--jobs {JOBS}, load average {os.getloadavg()[0]:.1f} at the start\n")
        print("| Work | Measured | Against | Figure | Target | |\n" + "| --- " * 6 + "|")
        for name in names or PARTS:
            for row in PARTS[name](floor):
                print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
