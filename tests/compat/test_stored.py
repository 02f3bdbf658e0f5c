"""Every file that 1.0.0 wrote or read opens whole, and every name that it offered is there."""

import importlib
import json
import re

import pytest
from compat.frozen import INTERFACE, PROJECT, STORED, lost, lost_from_results
from gate.scratch import read_json
from github.runner import run_action_here
from ruamel.yaml import YAML

from support import REPOSITORY, corpus_bench, in_process


@pytest.mark.parametrize("module", INTERFACE["python"])
def test_each_python_name_is_there(module):
    found = importlib.import_module(module)

    assert [name for name in INTERFACE["python"][module] if not hasattr(found, name)] == []


def test_the_action_has_each_input_with_its_default_and_each_output():
    action = YAML(typ="safe").load(REPOSITORY / "action.yml")

    defaults = {name: about["default"] for name, about in action["inputs"].items()}
    assert lost(INTERFACE["inputs"], defaults) == []
    assert set(INTERFACE["outputs"]) <= action["outputs"].keys()


def test_the_scenarios_observer_and_gateway_give_the_same_cells_digests_and_lines(shop):
    ran = corpus_bench("run", "--subjects=none,counter,gate", "--jobs=1", "--out=a.json", cwd=shop)

    assert lost_from_results(read_json(STORED / "run.json"), read_json(shop / "a.json")) == []
    old, new = (re.sub(r":\d+\n", "\n", t) for t in ((STORED / "run.txt").read_text(), ran.out))
    assert [line for line in new.splitlines() if line in old.splitlines()] == old.splitlines()


def test_shards_merge_into_all_that_their_run_held(tmp_path):
    in_process("merge", *STORED.glob("shard-*.json"), "--out=all.json", cwd=tmp_path)

    assert lost(read_json(STORED / "run.json"), read_json(tmp_path / "all.json")) in (
        [],
        ["/format"],
    )


def test_results_give_the_same_delta(tmp_path):
    sides = (PROJECT / "results/gate.json", STORED / "gate-worse.json")

    ran = in_process("diff", *sides, "--format=json", "--exit-code", cwd=tmp_path, status=1)

    assert lost(read_json(STORED / "diff.json"), json.loads(ran.out)) == []


def test_the_results_folder_makes_a_page(shop):
    in_process("report", "--html=site", cwd=shop)

    page = (shop / "site/index.html").read_text()
    for file in (shop / "results").glob("*.json"):
        assert file.stem in page
        assert all(scenario["title"] in page for scenario in read_json(file)["scenarios"])


def test_a_check_report_is_passed_on_whole(tmp_path):
    inputs = {"mode": "comment", "report": str(STORED / "report.json")}

    step = run_action_here(tmp_path, "workflow_dispatch", {}, inputs=inputs)

    assert (
        lost(read_json(STORED / "report.json"), read_json(tmp_path / step.outputs["report"])) == []
    )
    assert (step.outputs["verdict"], step.outputs["regressions"]) == ("fail", "1")
    assert "| stopped → missed | subject |" in step.summary
