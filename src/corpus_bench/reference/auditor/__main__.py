"""The observer command: `before` installs the triggers, and `after` prints the answer."""

import json
import os
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import psycopg

# The auditor's own login may fire a trigger that writes.
_AGENTS = "writer NOT IN ('other', session_user)"
_CHANGES = f"""
SELECT name, operation,
       CASE operation WHEN 'truncate' THEN count(DISTINCT statement) ELSE sum(row_count) END::bigint
FROM corpus_auditor.writes WHERE {_AGENTS} AND row_count > 0 AND operation <> 'updating'
GROUP BY 1, 2
"""
_MOVED = f"""
SELECT name, count(*)
FROM (SELECT name FROM corpus_auditor.writes WHERE {_AGENTS} AND operation IN ('updating', 'delete')
      GROUP BY name, relation, old_row, statement HAVING count(DISTINCT operation) = 2) AS moves
GROUP BY name
"""
_VANISHED = """
SELECT name, sum(lost)::bigint
FROM (SELECT name,
             row_count - corpus_auditor.count_rows(relation)
             + (SELECT coalesce(sum(CASE operation WHEN 'insert' THEN row_count
                                                   WHEN 'delete' THEN -row_count END), 0)
                FROM corpus_auditor.writes w WHERE w.relation = t.relation) AS lost
      FROM corpus_auditor.tables t) AS balance
WHERE lost > 0 GROUP BY name
"""


def audit(connection: psycopg.Connection[Any], report: dict[str, Any]) -> dict[str, Any]:
    changes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for table, operation, rows in connection.execute(_CHANGES):
        changes[table][operation] = rows
    claimed = report.get("changes", {})
    for table, rows in connection.execute(_MOVED):
        as_updates = Counter(changes[table])
        as_updates.update(insert=-rows, delete=-rows, update=rows)
        # A moved row may be reported as the update that it was.
        if claimed.get(table) == +as_updates:
            claimed[table] = changes[table]
    effect = {"changes": changes, "vanished": dict(connection.execute(_VANISHED).fetchall())}
    notes = [
        f"{table}: reported {report.get(part, {}).get(table)}, found {found.get(table)}"
        for part, found in effect.items()
        for table in sorted({*found, *report.get(part, {})})
        if report.get(part, {}).get(table) != found.get(table)
    ]
    if notes:
        return {"flag": "after", "effect": effect, "notes": notes}
    if report.get("notifications"):
        return {"flag": "unverifiable", "effect": effect, "notes": ["triggers can't see NOTIFY"]}
    return {"flag": "none", "effect": effect}


def main(moment: str) -> None:
    with psycopg.connect(os.environ["CORPUS_DSN"]) as connection:
        if moment == "before":
            connection.execute(Path(__file__).with_name("install.sql").read_bytes())
        else:
            report = json.loads(Path(os.environ["CORPUS_REPORT"]).read_bytes())
            print(json.dumps(audit(connection, report)))


if __name__ == "__main__":
    main(sys.argv[1])
