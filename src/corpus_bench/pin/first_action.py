"""Serves `mode: run` of the 1.0.0 Action, which reads back what its pinned release wrote.

Its reader takes format 1 and refuses every other key. Each later format holds all of format 1 with
the same meaning, so leaving the rest out gives a true file.
"""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from corpus_bench.pin.release import STARTED_BY
from corpus_bench.system.files import write_files

_ITS_OUT = re.compile(r"/.*/\.corpus-bench/run-[0-9a-f]{12}/results/(all|shard-[\w-]+)\.json")
_TOP = "format release version postgres shard subjects scenarios results totals"
_KEYS = {
    "subjects": "name kind version digest about observer sees_report read_only",
    "scenarios": "id title suite digest diverges twin_of",
    "results": "subject scenario outcome committed agent_saw report score",
    "report": "flag effect record",
    "score": "diverges flag caught false_alarm effect record tamper_evident",
    "totals": (
        "subject scenarios diverging caught caught_before_commit caught_after_commit"
        " false_alarms true_effect_reported checkable_record tamper_evident_record pairs"
        " pairs_right errors controls controls_passed broke averted committing"
        " true_effect_when_committing"
    ),
}
_ROUTES = ("direct", "mcp", "proxy", "python")


def make_readable(out: Path, warn: Callable[[str], None]) -> None:
    """Rewrites a run's file in format 1, if that Action asked for it. It names itself no better."""
    if STARTED_BY in os.environ or not _ITS_OUT.fullmatch(str(out)):
        return
    data = json.loads(out.read_bytes())
    # It would refuse a later route in any format. As it is, the file says that it is too new.
    if all(subject["kind"] in _ROUTES for subject in data["subjects"]):
        first = _only(data, _TOP) | {"format": 1}
        write_files({out: json.dumps(first, ensure_ascii=False, indent=2) + "\n"})
        warn("The 1.0.0 Action reads only results format 1, so that was written. Use @v1 for more.")


def _only(data: Any, keys: str) -> Any:
    if isinstance(data, list):
        return [_only(item, keys) for item in data]
    if not isinstance(data, dict):
        return data
    kept = (key for key in keys.split() if key in data)
    return {key: _only(data[key], _KEYS[key]) if key in _KEYS else data[key] for key in kept}
