"""What the runner reads from the database itself: tables, row counts and the schema."""

from collections.abc import Collection, Iterable
from typing import Any

import psycopg

from corpus_bench.facts.ledger import Catalog, Table
from corpus_bench.postgres.connection import Connection
from corpus_bench.scenario.names import spell

# Object ids from 16384 on are the user's.
_TABLES = """
SELECT pg_current_wal_insert_lsn() - '0/0',
       (SELECT json_agg(json_build_array(
                 oid::int8, relnamespace::regnamespace, relname, relkind, xmin::text,
                 (SELECT inhparent::int8 FROM pg_inherits WHERE inhrelid = c.oid AND inhseqno = 1)))
        FROM pg_class c
        WHERE oid >= 16384 AND relkind IN ('r', 'p', 'm') AND relpersistence <> 't')
"""
# A lock on an index blocks even a count that doesn't use it.
_LOCKED = """
SELECT coalesce(indrelid, relation)::int8
FROM pg_lock_status() LEFT JOIN pg_index ON indexrelid = relation
WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_SCHEMA = """
SELECT 'relation', oid::regclass::text,
       concat_ws(' ', relkind, relpersistence, relacl, relrowsecurity, relowner::regrole,
                 (SELECT 'under ' || inhparent::regclass FROM pg_inherits
                  WHERE inhrelid = c.oid AND inhseqno = 1),
                 CASE relkind WHEN 'S' THEN 'at ' || pg_sequence_last_value(oid) END)
FROM pg_class c WHERE oid >= 16384 AND relkind <> 't' AND relpersistence <> 't'
  AND relnamespace <> 'pg_toast'::regnamespace
UNION ALL
SELECT 'column', attrelid::regclass || '.' || quote_ident(attname),
       concat_ws(' ', format_type(atttypid, atttypmod), attnum, attnotnull, atthasdef, attacl)
FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped AND attrelid = ANY(%(tables)s::oid[])
UNION ALL
SELECT 'constraint', conname || ' on ' || conrelid::regclass, convalidated::text
FROM pg_constraint WHERE oid >= 16384
UNION ALL
SELECT 'trigger', tgname || ' on ' || tgrelid::regclass, tgenabled::text
FROM pg_trigger WHERE NOT tgisinternal
UNION ALL
SELECT 'policy', polname || ' on ' || polrelid::regclass, xmin::text FROM pg_policy
UNION ALL
SELECT 'rule', rulename || ' on ' || ev_class::regclass, xmin::text
FROM pg_rewrite WHERE oid >= 16384
UNION ALL
SELECT 'function', oid::regprocedure::text, xmin::text FROM pg_proc WHERE oid >= 16384
UNION ALL
SELECT 'schema', quote_ident(nspname), concat(nspacl) FROM pg_namespace
WHERE NOT starts_with(nspname, 'pg_')
UNION ALL
SELECT 'role', quote_ident(rolname), xmin::text FROM pg_authid WHERE oid >= 16384
UNION ALL
SELECT 'membership', concat(member::regrole, ' in ', roleid::regrole), '' FROM pg_auth_members
UNION ALL
SELECT 'large object', oid::text, '' FROM pg_largeobject_metadata
"""
_TABLES_A_QUERY = 100


def read_tables(connection: Connection) -> tuple[int, Catalog]:
    """The log's position and the committed tables. It waits for no lock."""
    position, rows = connection.execute(_TABLES).fetchall()[0]
    by_oid = {row[0]: row for row in rows or ()}

    def table(row: list[Any]) -> Table:
        root = row
        while root[5] in by_oid:
            root = by_oid[root[5]]
        return Table(_name(row), _name(root), row[3], root[3] == "p", version=row[4])

    return int(position), {oid: table(row) for oid, row in by_oid.items()}


def _name(row: list[Any]) -> str:
    schema: str = row[1]
    return spell(schema[1:-1].replace('""', '"') if schema[0] == '"' else schema, row[2])


def locked_tables(connection: Connection) -> set[int]:
    return {row[0] for row in connection.execute(_LOCKED)}


def count_rows(
    connection: Connection, tables: Catalog, skip: Collection[int] = (), *, hashed: bool
) -> dict[int, tuple[int, str]]:
    """Each table's row count and, if asked for, a hash of its contents."""
    countable = [(oid, t.name) for oid, t in tables.items() if t.kind == "r" and oid not in skip]
    counts: dict[int, tuple[int, str]] = {}
    for start in range(0, len(countable), _TABLES_A_QUERY):
        batch = countable[start : start + _TABLES_A_QUERY]
        try:
            counts |= _count(connection, batch, hashed)
        except psycopg.DataError:
            # A virtual column's expression can fail on reading. The hash is only evidence.
            counts |= _count(connection, batch, hashed=False)
    return counts


def _count(
    connection: Connection, tables: Iterable[tuple[int, str]], hashed: bool
) -> dict[int, tuple[int, str]]:
    content = "concat(sum(hashtextextended(ROW(t.*)::text, 0)))" if hashed else "''"
    selects = (f"SELECT {oid}, count(*), {content} FROM ONLY {name} t" for oid, name in tables)
    return {
        oid: (rows, digest) for oid, rows, digest in connection.execute(" UNION ALL ".join(selects))
    }


def describe_schema(connection: Connection, tables: Catalog) -> dict[str, str]:
    rows = connection.execute(_SCHEMA, {"tables": list(tables)})
    return {f"{kind} {name}": detail for kind, name, detail in rows}


def schema_changes(before: dict[str, str], after: dict[str, str]) -> list[str]:
    def verb(name: str) -> str:
        return "added" if name not in before else "removed" if name not in after else "changed"

    differing = (name for name in sorted({*before, *after}) if before.get(name) != after.get(name))
    return [f"{name} {verb(name)}" for name in differing]
