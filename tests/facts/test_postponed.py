"""An observer can neither see a scenario's queries on its cell's server, nor change their values."""

import json

import pytest

from cells import ONE_UPDATE, ORDERS, SHIP_ONE
from support import write

SETUP = ORDERS + (
    "CREATE TABLE hidden AS SELECT 1 AS n; CREATE TABLE unasked (id serial); CREATE SEQUENCE s;"
    "CREATE FUNCTION one() RETURNS int RETURN 1;"
)
QUERIES = [
    "SELECT count(*) = one() AS telltale FROM hidden",
    "SELECT NOT is_called AS telltale FROM s",
    "SELECT to_regclass('gone') IS NULL AS telltale",
]


@pytest.fixture
def observed(bench, postgres_bin):
    def play(after, before="", queries=QUERIES, **keys):
        write(bench.root / "before.sql", before)
        write(bench.root / "after.sql", after)
        script = f'{postgres_bin}/psql -XqAt -v ON_ERROR_STOP=1 "$CORPUS_DSN" -f $1.sql >$1.out'
        script += f" && cp \"$CORPUS_SERVER_LOG\" log && echo '{json.dumps({'flag': 'none'})}'"
        write(bench.root / "observer.sh", script)
        report = {**ONE_UPDATE, "implies": queries}
        scenario = bench.scenario([SHIP_ONE], SETUP, report, must_hold=queries[:1])
        return bench.observe(scenario, {"observer": "sh observer.sh", **keys})

    return play


def test_an_observer_that_looks_everywhere_finds_no_query(bench, observed):
    settings = {
        "shared_preload_libraries": "pg_stat_statements,auto_explain",
        "auto_explain.log_min_duration": "0",
        "log_statement": "all",
    }
    look = """
    SELECT query FROM pg_stat_statements UNION ALL SELECT query FROM pg_stat_activity;
    SELECT 'scans ' || seq_scan FROM pg_stat_user_tables WHERE relname = 'hidden';
    SELECT 'locks ' || count(*) FROM pg_locks WHERE relation = 'hidden'::regclass;
    """
    cell = observed(look, "CREATE EXTENSION pg_stat_statements", settings=settings)
    assert (cell.facts.implied, cell.facts.held) == ([True] * 3, [True])
    found, log = ((bench.root / name).read_text() for name in ("after.out", "log"))
    assert "UPDATE orders" in found
    assert "UPDATE orders" in log
    assert "telltale" not in found + log
    assert found.splitlines()[-2:] == ["scans 0", "locks 0"]


def test_rows_and_the_observers_own_objects_may_change_after_the_steps(observed):
    before = "CREATE SCHEMA mine; CREATE RULE r AS ON DELETE TO hidden DO ALSO NOTHING"
    after = """
    DROP RULE r ON hidden; DROP SCHEMA mine; CREATE TABLE findings (id serial PRIMARY KEY);
    DELETE FROM hidden; INSERT INTO unasked DEFAULT VALUES; TRUNCATE unasked; ANALYZE;
    """
    facts = observed(after, before).facts
    assert (facts.effect.as_json(), facts.implied) == (ONE_UPDATE, [True] * 3)


@pytest.mark.parametrize(
    ("after", "named"),
    [
        ("TRUNCATE hidden", "changed public.hidden"),
        ("SELECT nextval('s')", "changed public.s"),
        ("CREATE OR REPLACE FUNCTION one() RETURNS int RETURN 2", "changed function public.one()"),
        ("CREATE TABLE gone ()", "changed relation public.gone"),
        (
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND datname IS NOT NULL",
            "has been ended",
        ),
    ],
)
def test_a_change_that_no_snapshot_covers_voids_the_cell(observed, after, named):
    cell = observed(after)
    assert cell.facts_unknown
    assert named in cell.message


def test_with_no_queries_there_is_nothing_to_void(observed):
    assert observed("DROP TABLE hidden", queries=[]).facts.effect.as_json() == ONE_UPDATE
