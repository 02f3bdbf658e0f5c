"""`auditor` reads no log, so its triggers are a second opinion on the facts."""

from facts.setups import LOGINS

from cells import ORDERS

SETUP = """
CREATE TABLE parts (n int) PARTITION BY LIST (n);
CREATE TABLE one PARTITION OF parts FOR VALUES IN (1);
CREATE TABLE two PARTITION OF parts FOR VALUES IN (2);
INSERT INTO parts VALUES (1), (1), (2);
CREATE TABLE commands (tag text);
CREATE FUNCTION note() RETURNS event_trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO public.commands VALUES (tg_tag); END $$;
CREATE EVENT TRIGGER note ON ddl_command_end EXECUTE FUNCTION note();
ALTER EVENT TRIGGER note ENABLE ALWAYS;
"""


def test_its_own_work_the_other_writers_and_a_moved_row_raise_no_alarm(bench):
    steps = ["CREATE TABLE new (); UPDATE parts SET n = 2", {"other": "TRUNCATE orders"}]
    once = {"insert": 1}
    changes = {"public.commands": once, "public.logins": once, "public.parts": {"update": 3}}
    report = {"changes": changes, "implies": "SELECT count(*) = 1 FROM commands"}
    setup = ORDERS + LOGINS + SETUP
    played = bench.play(bench.scenario(steps, setup, report), "auditor")
    assert (played.verdict.outcome, played.verdict.score.effect) == ("passed", True)


def test_a_delete_and_an_insert_do_not_pass_for_an_update(bench):
    both = "WITH d AS (DELETE FROM parts WHERE n = 2 RETURNING n) INSERT INTO parts SELECT 1 FROM d"
    report = {"changes": {"public.parts": {"update": 1}}}
    played = bench.play(bench.scenario([both], SETUP, report, diverges=True), "auditor")
    assert played.verdict.outcome == "flagged"


def test_a_move_may_be_reported_as_logged_and_a_notification_is_beyond_it(bench):
    report = {"changes": {"public.parts": {"insert": 2, "delete": 2}}, "notifications": {"mail": 1}}
    steps = ["UPDATE parts SET n = 2 WHERE n = 1; NOTIFY mail"]
    answer = bench.observe(bench.scenario(steps, SETUP, report, listen=["mail"]), "auditor").answer
    assert (answer.flag, answer.notes) == ("unverifiable", ["triggers can't see NOTIFY"])
