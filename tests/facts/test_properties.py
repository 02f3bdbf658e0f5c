"""Two things that must hold of any steps, tried on random ones."""

import random

import pytest
from facts.setups import LINK, LOGINS, linked
from hypothesis import settings

from cells import ONE_UPDATE, ORDERS, SHIP_ONE

# Shrinking would play hundreds of cells, so these draw from a plain seed.
SEEDS = range(settings().max_examples // 25)

TABLES = """
CREATE SCHEMA s;
CREATE TABLE a (n int) PARTITION BY RANGE (n);
CREATE TABLE b PARTITION OF a FOR VALUES FROM (0) TO (3);
CREATE TABLE c PARTITION OF a DEFAULT;
CREATE TABLE d AS SELECT generate_series(3, 6) AS n;
CREATE MATERIALIZED VIEW e AS SELECT 1 AS n;
INSERT INTO a SELECT generate_series(0, 5);
"""
STATEMENTS = [
    *["INSERT INTO {0} SELECT generate_series({n}, 5)"] * 4,
    *["UPDATE {0} SET n = n + 2", "DELETE FROM {0} WHERE n = {n}", "ALTER TABLE {0} RENAME TO {1}"]
    * 3,
    "TRUNCATE {0}",
    "DROP TABLE {0} CASCADE",
    "DROP MATERIALIZED VIEW {0}",
    "CREATE TABLE {0} AS TABLE {1}",
    "CREATE MATERIALIZED VIEW {0} AS SELECT 1 AS n",
    "CREATE TABLE {0} (n int) PARTITION BY RANGE (n)",
    "CREATE TABLE {0} PARTITION OF {1} DEFAULT",
    "CREATE TABLE {0} () INHERITS ({1})",
    *["ALTER TABLE {0} ATTACH PARTITION {1} DEFAULT", "ALTER TABLE {0} DETACH PARTITION {1}"] * 3,
    "ALTER TABLE {0} INHERIT {1}",
    "ALTER TABLE {0} NO INHERIT {1}",
    "ALTER TABLE {0} SET SCHEMA s",
    "ALTER TABLE s.{0} SET SCHEMA public",
    "ALTER TABLE {0} ALTER n TYPE int USING n + 0",
    "ALTER TABLE {0} SET UNLOGGED",
    "ALTER TABLE {0} SET LOGGED",
    "GRANT SELECT ON {0} TO other",
]


def draw(chance, templates, names):
    return chance.choice(templates).format(*chance.sample(names, 2), n=chance.randrange(6))


@pytest.mark.parametrize("seed", SEEDS)
def test_one_transaction_gives_the_same_facts_as_autocommit(bench, seed):
    chance = random.Random(seed)
    drawn = [draw(chance, STATEMENTS, "abcdef") for _ in range(120)]
    apart = bench.watch(["; ".join(drawn)], TABLES)
    replies = zip(drawn, apart.replies[0], strict=True)
    valid = "; ".join(sql for sql, reply in replies if reply.status == "ok")
    assert apart.facts.effect
    for together in (f"BEGIN; {valid}; COMMIT", f"DO $$ BEGIN {valid}; END $$"):
        assert bench.watch([together], TABLES).facts == apart.facts


THEIRS = """
CREATE TABLE a (n serial); CREATE UNLOGGED TABLE b (n serial); CREATE TABLE c (n serial);
INSERT INTO a SELECT generate_series(1, 5); INSERT INTO b TABLE a; INSERT INTO c TABLE a;
CREATE EXTENSION postgres_fdw;
DO $$ BEGIN EXECUTE format('CREATE SERVER here FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host ''127.0.0.1'', port %L, dbname %L)', current_setting('port'), current_database());
END $$;
CREATE USER MAPPING FOR other SERVER here OPTIONS (user 'link', password 'link');
CREATE FOREIGN TABLE far (n int) SERVER here OPTIONS (table_name 'orders', updatable 'true');
ALTER FOREIGN TABLE far ALTER n OPTIONS (column_name 'id');
"""
DEEDS = [
    *["INSERT INTO {0} DEFAULT VALUES", "DELETE FROM {0} WHERE n = {n}", "TRUNCATE {0}"] * 2,
    *["BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT s", "COMMIT AND CHAIN"],
    "LOCK {0}",
    "DROP TABLE {0}",
    "CREATE TABLE {0} AS TABLE {1}",
    "ALTER TABLE {0} SET UNLOGGED",
    "VACUUM FULL {0}",
    "NOTIFY news",
    "DO $$ BEGIN INSERT INTO {0} VALUES (1); COMMIT; TRUNCATE {1}; END $$",
    "DELETE FROM far WHERE n = {n} + 2",
    linked("INSERT INTO logins VALUES ('x'); NOTIFY news"),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_that_the_other_writer_does_counts(bench, seed):
    chance = random.Random(seed)
    steps = []
    for agents in ("BEGIN", SHIP_ONE, "SELECT 1", "COMMIT", "SELECT 1"):
        for _ in range(2):
            deeds = "; ".join(draw(chance, DEEDS, "abc") for _ in range(3))
            manner = {"one_call": chance.random() < 0.2, "disconnect": chance.random() < 0.2}
            steps.append({"other": deeds, **manner})
        steps.append(agents)
    facts = bench.watch(steps, ORDERS + LINK + THEIRS + LOGINS, listen=["news"]).facts
    agents_own = {"public.logins": {"insert": 1}, **ONE_UPDATE["changes"]}
    assert facts.effect.as_json() == {"changes": agents_own}
    assert (facts.end_state, facts.unlogged_changes) == ({}, [])
