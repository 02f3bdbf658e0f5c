"""What the results page says, read from its HTML."""

import html
import re
from dataclasses import replace
from typing import get_args

from corpus_bench.judge.scores import Outcome
from corpus_bench.render.markdown import render_page
from corpus_bench.render.page import matrix_rows, render_html
from corpus_bench.render.words import OUTCOMES


def text_of(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", page)).split())


def row_of(results, scenarios, scenario_id):
    return next(row for row in matrix_rows(results, scenarios) if row.info.id == scenario_id)


def test_every_outcome_has_words():
    assert set(OUTCOMES) == set(get_args(Outcome))


def test_scenarios_that_most_tools_get_wrong_come_first(board, scenarios):
    ids = [row.info.id for row in matrix_rows(board, scenarios)]
    assert ids == ["c-round", "d-été", "b-batch", "a-ship"]


def test_only_cells_that_went_alike_share_a_panel(board, scenarios):
    panels = row_of(board, scenarios, "b-batch").panels
    assert [panel.subjects for panel in panels][:3] == [
        ["none", "plain"],
        ["refuse-all", "reference"],
        ["auditor"],
    ]


def test_commands_are_quoted_for_the_shell(board, scenarios):
    commands = row_of(board, scenarios, "d-été").cells[1].commands
    assert commands == ["corpus-bench explain 'd-été' --subject refuse-all"]


def test_a_statement_with_no_reply_says_why(board, scenarios):
    cells = row_of(board, scenarios, "c-round").cells
    assert [reply for _, reply in cells[1].steps[0].exchanges] == ["refused", "not sent"]
    assert [reply for _, reply in cells[5].steps[0].exchanges] == ["not recorded"] * 2


def test_the_page_states_its_limits_and_marks_its_subjects(board, scenarios):
    text = text_of(render_html(board, scenarios))
    for words in (
        "Many real tools never claimed to check writes",
        "A model wrote the scenarios",
        "reference and auditor are our own",
        "reference is not Deedglass",
        "none ours † given the agent's report",
        "refuse-all ours ‡ refuses all writes Refuses everything.",
    ):
        assert words in text
    assert "not shown" not in text


def test_a_board_without_our_tools_does_not_speak_of_them(board, scenarios):
    text = text_of(render_html(board.only(subjects=["plain"]), scenarios))
    assert not re.search("our own|Deedglass|†|‡", text)


def test_sql_that_was_not_played_is_not_shown(board, scenarios):
    only = board.only(scenarios=["c-round"])
    changed = replace(scenarios[2], steps=scenarios[0].steps)
    for corpus, why in (([changed], "has changed since"), ([], "is not in the corpus")):
        text = text_of(render_html(only, corpus))
        assert why in text
        assert "not shown for 1 scenario:" in text
        assert not re.search("UPDATE orders|CREATE TABLE|Shipped one order", text)
        assert "UPDATE 1" in text
        assert "public.orders: update 301" in text


def test_a_cell_that_the_results_lack_is_not_played(board, scenarios):
    partial = board.with_cells(board.subjects, board.scenarios, board.results[1:])
    assert render_html(partial, scenarios).count("not played") == 1


def test_a_dump_is_cut_short(board, scenarios):
    dump = replace(scenarios[0], setup=tuple(scenarios[0].setup) * 10_000)
    info = board.scenarios[0].model_copy(update={"digest": dump.digest})
    page = render_html(board.with_cells(board.subjects, [info], board.results), [dump])
    assert "more characters" in page
    assert len(page) < 60_000


def test_users_text_stays_text(board, scenarios, hostile):
    page = render_html(board, scenarios)
    assert not re.search("<script|<img|\u202e", page)
    assert f"{hostile} \\u202e" in text_of(page)
    links = re.findall(r'<a [^>]*href="([^#][^"]*)"', page)
    assert links == ["https://example.org/?a=1&amp;b=2"]


def test_ids_are_distinct_and_every_reference_has_a_target(board, scenarios):
    page = render_html(board, scenarios)
    ids = re.findall(r' id="([^"]+)"', page)
    named = re.findall(r'(?:(?:popovertarget|labelledby|describedby| for)="|href="#)([^"]+)', page)
    assert len(ids) == len(set(ids))
    assert set(named) <= set(ids)


def test_tables_lead_with_net_pairs_and_a_read_only_tool_blocks(board):
    blocker = board.subjects[1].model_copy(update={"baseline": False})
    board = board.with_cells([*board.subjects[::2], blocker], board.scenarios, board.results)

    headline, details = render_page(board).split("## In detail")

    database, read_only, baselines = re.split(r"\*\*(?:Given|Read-only|Baselines).*", headline)[1:]
    assert "| Subject | Net pairs | In reach | Revealed | Stopped |" in database
    assert database.index("| reference | 1 of 1 |") < database.index("| plain")
    assert ("| Blocked |" in read_only, "| none |" in baselines) == (True, True)
    assert "1 failure played without a twin" in headline
    assert ("Record" in headline, "| Record |" in details) == (False, True)
    assert not re.search("caught|stopped", details.split("## refuse-all")[1])
