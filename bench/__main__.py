"""`python -m bench [PART]...` prints a Markdown table. With no part named, it measures all."""

import contextlib
import importlib
import os
import pkgutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import bench
from bench.floor import Floor
from bench.measure import COMMAND, JOBS, Row, measure


def parts() -> dict[str, Callable[[Floor], Iterator[Row]]]:
    """Each module of this package offers its own, as `PARTS`."""
    names = (found.name for found in pkgutil.iter_modules(bench.__path__))
    modules = (importlib.import_module(f"bench.{name}") for name in names if name != "__main__")
    return {name: part for m in modules for name, part in getattr(m, "PARTS", {}).items()}


def main(names: list[str]) -> None:
    known = parts()
    if not set(names) <= known.keys():
        raise SystemExit(f"{__doc__} The parts are: {', '.join(known)}.")
    with (
        tempfile.TemporaryDirectory(prefix="corpus-bench-speed-") as folder,
        contextlib.chdir(folder),
    ):
        Path(folder).chmod(0o755)
        measure(COMMAND, "run", "--run", "01-trigger", "--subjects", "reference,refuse-all")
        floor = Floor(Path(folder))
        print(f"--jobs {JOBS}, load average {os.getloadavg()[0]:.1f} at the start\n")
        print("| Work | Measured | Against | Figure | Target | |\n" + "| --- " * 6 + "|")
        for name in names or known:
            for row in known[name](floor):
                print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
