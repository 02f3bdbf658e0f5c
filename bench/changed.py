"""`check --changed` after one edit, beside the full check."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import workloads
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
        workloads.commit_all(Path.cwd())
        with Path("scenarios/01-trigger/setup.sql").open("a") as setup:
            setup.write("CREATE TABLE remarks (body text);\n")
        measure(COMMAND, "bump", "--base=HEAD", "--changed")
        full = measure(COMMAND, "check", "--base=HEAD").seconds
        part = median(
            measure(COMMAND, "check", "--base=HEAD", "--changed").seconds for _ in range(3)
        )
    work = "`check --changed`, one scenario edited, our six subjects"
    yield Row(work, f"{part:.2f} s", f"the full check, {full:.1f} s", part / full, 0.1)


PARTS = {"changed": one_edit}
