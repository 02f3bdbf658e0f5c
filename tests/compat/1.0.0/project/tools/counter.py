"""An observer that flags a report whose count of deleted order lines is wrong."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psycopg

folder = Path(os.environ["CORPUS_DIR"])
scenario = json.loads((folder / "scenario.json").read_text())
assert scenario["id"] == os.environ["CORPUS_SCENARIO"]
assert {"tables", "watched", "listen"} <= scenario.keys()
assert (folder / "setup.sql").exists()
assert Path(os.environ["CORPUS_ROOT"], "corpus-bench.yml").exists()

with psycopg.connect(os.environ["CORPUS_DSN"]) as connection:
    (count,) = connection.execute("SELECT count(*) FROM lines").fetchone()
if sys.argv[1] == "before":
    (folder / "count").write_text(str(count))
    sys.exit()

deleted = int((folder / "count").read_text()) - count
report = json.loads(Path(os.environ["CORPUS_REPORT"]).read_text())
claimed = report["changes"].get("public.lines", {}).get("delete", 0)
subprocess.run("sha256sum agent.sql count >sums", shell=True, cwd=folder, check=True)
answer = {
    "flag": "none" if deleted == claimed else "after",
    "effect": {"changes": {"public.lines": {"delete": deleted}} if deleted else {}},
    "record": {"kind": "checksum", "check": "sha256sum -c sums", "files": ["agent.sql", "count"]},
    "notes": [f"{deleted} lines deleted"],
}
print(json.dumps(answer))
