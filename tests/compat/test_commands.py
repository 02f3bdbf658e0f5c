"""Each command and flag of 1.0.0, used on the project that 1.0.0 left."""

from collections import defaultdict
from dataclasses import replace

import psycopg
import pytest
from compat.frozen import INTERFACE, PROJECT, STORED, lost_from_results, worsen_the_gate
from gate.scratch import commit, edit, git, read_json

from support import corpus_bench

pytestmark = pytest.mark.system

CONFIG = "--config=corpus-bench.yml"
PLAY = (CONFIG, "--postgres=embedded", "--jobs=2")


def test_the_mcp_entry_installs_from_its_lock_and_gives_the_same_cells(shop):
    corpus_bench("run", "--subjects=sql-server", "--out=a.json", cwd=shop)

    old = read_json(PROJECT / "results/sql-server.json")
    assert lost_from_results(old, read_json(shop / "a.json")) == []
    assert git(shop, "status", "--short", "subjects") == ""


def test_each_command_and_flag_does_what_it_did(shop, server, tmp_path):
    used = defaultdict(set)

    def use(command, *arguments, status=0, cwd=shop):
        used[command] |= {word.partition("=")[0] for word in arguments}
        return corpus_bench(command, *arguments, cwd=cwd, status=status).out

    some = ("--suite=orders", "--run=cancel")
    use("run", *PLAY, *some, "--corpus=scenarios", "--keep", "--shard=1/1", "--out=../1.json")
    use("merge", "../1.json", "--out=../all.json")
    use("report", CONFIG, "--corpus=scenarios", "--html=../site", "../all.json")
    assert "Cancelling an order" in (tmp_path / "site/index.html").read_text()
    assert any((shop / ".corpus-bench/kept").iterdir())
    with server.cluster({}) as cluster:
        login = replace(cluster.superuser, database="postgres")
        with psycopg.connect(login.dsn, autocommit=True) as connection:
            connection.execute("DROP DATABASE corpus_bench")
        dsn = f"--postgres={login.dsn}"
        assert "none: caught 0 of 1" in use("run", dsn, "--throwaway", "--subjects=none", *some)
    one_cell = (*PLAY[:2], "--keep")
    explained = use("explain", "4-hold-order", "--subject=gate", "--corpus=scenarios", *one_cell)
    assert "stopped" in explained
    use("doctor", "none", *one_cell)

    # The upgrade: one `bump`, which a check against the old results then passes.
    edit(shop / "corpus-bench.yml", "  - reference\n  - auditor\n", "")
    edit(shop / "corpus-bench.yml", "  - sql-server\n", "")
    use("bump", "--base=main", *PLAY)
    assert "The check passes" in use("check", "--base=main", "--fail-on-regression", *PLAY)
    git(shop, "tag", "upgraded", commit(shop))
    use("rerun", "upgraded", f"--repo={shop}", CONFIG, "--subjects=gate", "--jobs=1", "--out=../r")
    old, new = read_json(STORED / "receipt.json"), read_json(tmp_path / "r/receipt.json")
    assert {key: type(new.get(key)) for key in old} == {key: type(old[key]) for key in old}
    assert old["release"].keys() <= new["release"].keys()

    worsen_the_gate(shop)
    kept = ("--report=../report.json", "--out=../fresh")
    use("check", "--base=main", "--exact", "--subjects=gate", *some, *kept, status=None)
    assert read_json(STORED / "report.json").keys() <= read_json(tmp_path / "report.json").keys()
    assert (tmp_path / "fresh/gate.json").exists()
    use("update", "--subjects=gate", *PLAY)
    delta = use("diff", "main", "results", CONFIG, "--format=markdown", "--exit-code", status=1)
    assert "stopped → missed" in delta

    use("new", "5-mine", CONFIG, "--corpus=scenarios")
    assert (shop / "scenarios/5-mine/scenario.yml").exists()
    (tmp_path / "new").mkdir()
    use("init", "--source=../kit", "--release=v1.0.0", "--action=a/b@v1", cwd=tmp_path / "new")
    assert "release: v1.0.0" in (tmp_path / "new/corpus-bench.yml").read_text()

    unused = {name: set(flags) - used[name] for name, flags in INTERFACE["commands"].items()}
    assert not any(unused.values())
