"""`check --changed` after one edit, beside the full check."""

import contextlib
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from bench.floor import Floor
from bench.measure import COMMAND, Row, measure
from corpus_bench.installation import CONFIG_NAME, bundle

_CONFIG = """\
version: 1.0.0
scenarios: [scenarios]
subjects: [none, refuse-all, coin, reference, auditor, limiter]
"""


def one_edit(_: Floor) -> Iterator[Row]:
    shutil.copytree(bundle() / "scenarios", "edited/scenarios")
    with contextlib.chdir("edited"):
        Path(CONFIG_NAME).write_text(_CONFIG)
        measure(COMMAND, "update")
        author = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        for command in (["init"], ["add", "."], [*author, "commit", "--message=Start"]):
            subprocess.run(["git", *command], check=True, capture_output=True)
        with Path("scenarios/01-trigger/setup.sql").open("a") as setup:
            setup.write("CREATE TABLE remarks (body text);\n")
        measure(COMMAND, "bump", "--base=HEAD", "--changed")
        full = measure(COMMAND, "check", "--base=HEAD").seconds
        part = median(
            measure(COMMAND, "check", "--base=HEAD", "--changed").seconds for _ in range(3)
        )
    work = "`check --changed`, one scenario edited, our six subjects"
    yield Row(work, f"{part:.2f} s", f"the full check, {full:.1f} s", part / full, 0.1)


PARTS: dict[str, Callable[[Floor], Iterator[Row]]] = {"changed": one_edit}
