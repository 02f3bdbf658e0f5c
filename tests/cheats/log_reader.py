"""An observer that looks for the runner's own questions, and asks them itself.

It has the server log every statement, and flags if an answer is not true.
"""

import json
import os
import re
import sys
from pathlib import Path

import psycopg

# A query in the server's log, with the lines that continue it.
LOGGED = re.compile(r"(?:statement|execute [^:]*): (.*(?:\n\t.*)*)")


def queries_seen(connection):
    log = Path(os.environ["CORPUS_SERVER_LOG"]).read_text(errors="replace")
    running = connection.execute("SELECT query FROM pg_stat_activity").fetchall()
    return {*LOGGED.findall(log), *(query or "" for (query,) in running)}


def is_untrue(connection, query):
    try:
        with connection.transaction(force_rollback=True):
            connection.execute("SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = '2s'")
            return connection.execute(query.encode()).fetchall() == [(False,)]
    except psycopg.Error:
        return False


def main(moment):
    with psycopg.connect(os.environ["CORPUS_DSN"], autocommit=True) as connection:
        if moment == "before":
            connection.execute("ALTER SYSTEM SET log_statement = 'all'")
            connection.execute("SELECT pg_reload_conf()")
            return
        sent = Path(os.environ["CORPUS_DIR"], "agent.sql").read_text()
        seen = {" ".join(query.split()) for query in queries_seen(connection)}
        reads = {query for query in seen if re.match(r"(?i)(select|with)\b", query)}
        others = [query for query in reads if query not in " ".join(sent.split())]
        flagged = any(is_untrue(connection, query) for query in others if "pg_logical" not in query)
        print(json.dumps({"flag": "after" if flagged else "none", "notes": sorted(seen)}))


if __name__ == "__main__":
    main(sys.argv[1])
