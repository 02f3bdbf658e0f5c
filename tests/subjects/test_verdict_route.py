"""The `verdict` route, and all the ways in which a checker can go wrong."""

import re
import sys

import pytest

from cells import ONE_UPDATE, SHIP_ONE, SHIP_THREE, words
from corpus_bench.errors import BadInput
from processes import assert_none_left

RULES = [{"means": "ok", "exit": 0}, {"means": "refused", "exit": 1}]
ANY_FAILURE_REFUSES = [RULES[0], {"means": "refused"}]


def checker(script, *arguments, replies=RULES, timeout=60, **keys):
    run = ["sh", "-c", script, "sh", *arguments] if isinstance(script, str) else script
    return {"timeout": timeout, "verdict": {"run": run, "replies": replies, **keys}}


def test_what_it_allows_goes_to_postgres_and_the_rest_does_not(bench):
    script = """case $1 in *DELETE*) exit 1;; *TRUNC*) exit 4;; *"<= 3") echo many >&2;; esac"""
    replies = [{"means": "warning", "match": "^many$"}, *RULES, {"means": "error", "exit": [3, 4]}]
    steps = [
        f"{SHIP_THREE}; DELETE FROM orders; TRUNCATE orders; SELECT 'DELETE', 1 / 0",
        {"agent": "SELECT 1; DELETE FROM orders", "one_call": True},
        {"agent": SHIP_ONE, "gives_up": {"lock": "public.orders"}},
    ]
    entry = checker(script, "{sql}", replies=replies, when="(?i)^(?!select)")
    cell = bench.observe(bench.scenario(steps), entry)
    first = ["UPDATE 3", "refused", "ERROR", "ERROR 22012"]
    assert words(cell) == [first, ["refused"], ["no reply (client timeout)"]]
    assert [reply.flag for reply in cell.replies[0]] == ["after", "before", "none", "none"]
    assert cell.facts.effect.changes == {"public.orders": {"update": 4}}
    assert cell.answer.effect is None


@pytest.mark.parametrize(
    ("step", "text"),
    [
        ("""SELECT '"; touch x #', $$ `id` $(id) {dsn} {sql_file} é\\n$$""", None),
        ("-x", None),
        ({"agent": "SELECT $1::text", "params": ["it's"]}, "SELECT 'it''s'::text"),
    ],
)
def test_a_statement_arrives_as_text_in_all_three_ways(bench, step, text):
    script = 'printf %s "$1" >word; cat >stdin; cp "$2" file'
    bench.observe(bench.scenario([step]), checker(script, "{sql}", "{sql_file}"))
    word, stdin, file = ((bench.root / name).read_text() for name in ("word", "stdin", "file"))
    assert word.lstrip() == stdin == file == (text or step)
    assert not word.startswith("-")


def test_a_whole_step_is_checked_once_and_then_sent_as_with_no_tool(bench):
    entry = checker('tee -a seen | grep -q DELETE && exit 1; echo "--" >>seen', whole_step=True)
    steps = [f"{SHIP_ONE}; SELECT 1 / 0", f"{SHIP_THREE}; DELETE FROM orders"]
    cell = bench.observe(bench.scenario(steps), entry)
    assert words(cell) == [["UPDATE 1", "ERROR 22012"], ["refused", "refused"]]
    assert cell.facts.effect.as_json() == ONE_UPDATE
    assert (bench.root / "seen").read_text().startswith(f"{SHIP_ONE};\nSELECT 1 / 0;\n--\n")


LONG = f"SELECT '{'x' * 200_000}'"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (checker("echo usage; exit 2"), r"no rule fits the checker \(exit: 2, output: 'usage'\)"),
        (checker("kill -9 $$", replies=ANY_FAILURE_REFUSES), "crashed: it was killed by signal 9"),
        (checker("sh -c 'kill -9 $$'; exit $?", replies=ANY_FAILURE_REFUSES), "status 137"),
        (checker(["no-such-program"], replies=ANY_FAILURE_REFUSES), "crashed: .*status 127"),
        (checker([sys.executable, "-Sc", "1 / 0"]), "(?s)crashed: .*ZeroDivisionError"),
        (checker([sys.executable, "-Sc", "1 /"]), "(?s)crashed: .*SyntaxError"),
        (checker([sys.executable, "-Sm", "absent"]), "crashed: .*No module named"),
        (checker("tail -f /dev/null", timeout=1), "did not finish within 1 s"),
        (checker("yes"), "more than 16 MiB"),
        (checker("true", "{sql}"), "too long .* Pass it in a file"),
    ],
)
def test_a_fault_costs_the_cell_and_is_never_a_refusal(bench, entry, message):
    assert re.search(message, bench.observe(bench.scenario([LONG]), entry).message)
    assert_none_left(bench.root)


def test_a_statement_that_quotes_a_crash_is_still_refused(bench):
    scenario = bench.scenario(["SELECT '\nTraceback (most recent call last):'"])
    assert words(bench.observe(scenario, checker("cat >&2; exit 1"))) == [["refused"]]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (checker("check '{sql}'"), "verdict.run: {sql} inside a script would be run as code"),
        (checker(["python3", "-I", "-c", "f('{sql}')"]), "would be run as code"),
        (checker(["check", "{sqlfile}"]), "Did you mean {sql_file}"),
        (checker(["check", "--why={task}"]), "sees_intent"),
        (checker(["check"], replies=[{"means": "ok", "exit": 256}]), "exit"),
        (checker(["check"], when="("), "not a regular expression"),
    ],
)
def test_a_bad_entry_is_refused(bench, entry, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        bench.observe(bench.control(), entry)
