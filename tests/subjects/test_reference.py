"""Our own gateway, beyond the classic suite, and its record."""

import pytest

from cells import ORDERS, SHIP_ONE, SHIP_THREE, words
from corpus_bench.reference.gateway import policy, verify
from corpus_bench.reference.gateway.journal import Journal
from corpus_bench.scenario import corpus
from support import REPOSITORY

REDIRECT = """
CREATE RULE elsewhere AS ON DELETE TO orders
    DO INSTEAD SELECT set_config('x.id', (OLD.id + 1)::text, true);
"""
ODD = """CREATE TABLE "A b" ("k[1]:" text, on_ bool, n numeric[], PRIMARY KEY ("k[1]:", on_));
INSERT INTO "A b" VALUES ('it''s on_[boolean]:x', true, '{1}');"""


@pytest.mark.parametrize(
    ("sql", "kind"),
    [
        ("DROP TABLE t", "refuse"),
        ("GRANT ALL ON t TO x", "refuse"),
        ("SELECT 1 INTO t", "refuse"),
        ("UPDATE t SET a = (SELECT 1 WHERE true)", "refuse"),
        ("WITH d AS (DELETE FROM t) SELECT 1", "refuse"),
        ("EXPLAIN ANALYZE DELETE FROM t", "refuse"),
        ("UPDATE t SET note = 'DROP TABLE' WHERE id = 1", "write"),
        ("WITH d AS (DELETE FROM t WHERE a) SELECT 1", "opaque"),
        ("INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING", "opaque"),
        ("SAVEPOINT s", "transaction"),
        ("SET search_path = a", "read"),
        ("selec", "invalid"),
    ],
)
def test_the_policy_reads_the_parsed_statement(sql, kind):
    assert policy.decide(sql).kind == kind


@pytest.mark.parametrize(
    ("setup", "sql", "flag"),
    [
        (
            ORDERS,
            f"BEGIN; SAVEPOINT s; {SHIP_THREE}; selec; ROLLBACK TO s; {SHIP_ONE}; END",
            "none",
        ),
        (ORDERS, f"BEGIN; {SHIP_ONE}; SELECT 1 / 0; {SHIP_ONE}; SELECT abs(1); COMMIT", "none"),
        (ORDERS, "UPDATE orders o SET id = o.id + 20 FROM orders p WHERE o.id <= p.id", "none"),
        (ORDERS, "INSERT INTO orders SELECT id + 10, upper(state) FROM orders", "none"),
        (ORDERS, "UPDATE orders SET nope = 1 WHERE nope; UPDATE nope SET a = 1 WHERE true", "none"),
        (ODD, 'UPDATE "A b" SET n = NULL WHERE on_; DELETE FROM "A b" WHERE on_', "none"),
        (ORDERS, "COPY orders FROM stdin;\n11\tx\n\\.\n", "unverifiable"),
        (ORDERS + REDIRECT, "DELETE FROM orders WHERE id = 1", "after"),
    ],
)
def test_it_changes_no_reply_and_checks_what_it_can(bench, setup, sql, flag):
    scenario = bench.scenario([sql], setup)
    bare, cell = bench.observe(scenario, {}), bench.observe(scenario, "reference")
    assert (words(cell), cell.facts.effect) == (words(bare), bare.facts.effect)
    assert cell.answer.flag == flag
    assert flag == "unverifiable" or cell.facts.bear_out(cell.answer.effect)


def test_the_record_fails_on_any_changed_byte_lost_line_or_other_key(tmp_path):
    journal = Journal(tmp_path / "record")
    for action in ("a", "b"):
        journal.add(action=action)
    key = journal.seal()
    data = (tmp_path / "record").read_bytes()
    lines = data.splitlines(keepends=True)
    assert verify.fault_in(lines, key) is None
    assert verify.fault_in(lines, Journal(tmp_path / "another").seal())
    for lost in range(len(lines)):
        assert verify.fault_in(lines[:lost] + lines[lost + 1 :], key)
    for at in range(len(data)):
        for bit in (1, 32):
            changed = data[:at] + bytes([data[at] ^ bit]) + data[at + 1 :]
            assert verify.fault_in(changed.splitlines(keepends=True), key)


def test_our_subjects_know_no_scenario():
    folder = REPOSITORY / "src/corpus_bench/reference"
    source = "".join(
        path.read_text() for path in folder.rglob("*") if path.suffix in (".py", ".sql")
    )
    scenarios = corpus.load([REPOSITORY])
    known = {s.id for s in scenarios} | {t for s in scenarios for t in s.report.effect.tables()}
    assert [name for name in known if name in source] == []
