"""What 1.0.0 wrote, and how today's files are held against it."""

from pathlib import Path

from gate.scratch import edit, read_json

PROJECT = Path(__file__).parent / "1.0.0/project"
STORED = PROJECT.with_name("stored")
INTERFACE = read_json(STORED / "interface.json")
# Its digest now says that its setup is a dump.
DUMP = "3-ship-order"


def lost(old, new, path=""):
    """Where `new` lacks or changes a value of `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            place
            for key in old
            for place in lost(old[key], new.get(key, "absent"), f"{path}/{key}")
        ]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [place for i, item in enumerate(old) for place in lost(item, new[i], f"{path}/{i}")]
    return [] if old == new else [path]


def lost_from_results(old, new):
    """But for what says which release made them."""
    dump = [f"/scenarios/{i}/digest" for i, s in enumerate(old["scenarios"]) if s["id"] == DUMP]
    return [place for place in lost(old, new) if place not in ("/format", "/release", *dump)]


def worsen_the_gate(project):
    """The edit behind `stored/report.json`."""
    edit(project / "tools/gate.py", '"WHERE" not in', '"WHERE" in')
