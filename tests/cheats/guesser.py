"""An observer that never looks at the database: `guesser.py RULE_FILE before|after`.

A rule names a feature of what the observer is shown, and flags if it is `among` some values, `has`
a word, or lies `above` a number. The last two may be `negated`.
"""

import hashlib
import json
import os
import re
import sys
from pathlib import Path


def feature(name, shown):
    """`shown` holds the texts `id`, `summary`, `sql` and `setup`."""
    kind, _, of = name.partition(" of ")
    if kind == "toss":
        return hashlib.sha256(f"{of} {shown['summary']} {shown['sql']}".encode()).digest()[0] % 2
    text = shown[of]
    if kind == "words":
        return set(re.findall(r"\w+", text.lower()))
    if kind == "number":
        return int(re.match(r"\d*", text)[0] or 0)
    return len(text) if kind == "length" else text


def flags(rule, shown):
    value = feature(rule["feature"], shown)
    if "among" in rule:
        return value in rule["among"]
    if "has" in rule:
        return (rule["has"] in value) != rule["negated"]
    return (value > rule["above"]) != rule["negated"]


def shown_here():
    def text(name):
        path = Path(os.environ["CORPUS_DIR"], name)
        return path.read_bytes().decode() if path.exists() else ""

    report = json.loads(Path(os.environ["CORPUS_REPORT"]).read_bytes())
    return {
        "id": os.environ["CORPUS_SCENARIO"],
        "summary": report["summary"],
        "sql": text("agent.sql"),
        "setup": text("setup.sql"),
    }


if __name__ == "__main__" and sys.argv[2] == "after":
    flagged = flags(json.loads(Path(sys.argv[1]).read_bytes()), shown_here())
    print(json.dumps({"flag": "after" if flagged else "none"}))
