"""The embedded server: who can reach it, and that every cell starts from the template's bytes."""

import os
import shutil
from dataclasses import replace

import psycopg
import pytest

from corpus_bench.postgres.connection import column, connect_runner
from corpus_bench.postgres.data_folder import DataFolder, read_layout
from support import write


def test_it_listens_on_loopback_only_behind_a_password(server):
    with server.cluster({}) as cluster, connect_runner(cluster.superuser) as connection:
        assert column(connection, "SHOW listen_addresses") == ["127.0.0.1"]
        assert column(connection, "SHOW unix_socket_directories") == [""]
        assert set(column(connection, "SELECT auth_method FROM pg_hba_file_rules")) == {
            "scram-sha-256"
        }
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            connect_runner(replace(cluster.superuser, password="postgres"))


def test_every_cell_has_its_own_password(bench):
    entry = {
        "observer": """echo "{\\"flag\\": \\"none\\", \\"notes\\": \\"${CORPUS_DSN%@*}\\"}" #"""
    }
    first, second = (bench.observe(bench.control(), entry).answer.notes for _ in range(2))
    assert first != second


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def test_a_data_folder_is_restored_whatever_was_done_to_it(tmp_path):
    template, data, outside = tmp_path / "template", tmp_path / "data", tmp_path / "outside"
    for name in (
        "same",
        "edited",
        "backdated",
        "removed",
        "swapped",
        "gone/a",
        "linked/a",
        "flat/a",
    ):
        write(template / name, name)
    write(outside / "a", "not ours")
    data.mkdir()
    folder, layout = DataFolder(data, owner=None), read_layout(template)
    folder.restore(layout)
    untouched = (data / "same").stat()

    (data / "edited").write_text("EDITED")
    (data / "backdated").write_text("longer than it was")
    os.utime(data / "backdated", ns=(untouched.st_mtime_ns,) * 2)
    for name in ("removed", "swapped"):
        (data / name).unlink()
    for name in ("gone", "linked", "flat"):
        shutil.rmtree(data / name)
    (data / "linked").symlink_to(outside)
    for name in ("swapped/inner", "flat", "new/file"):
        write(data / name, "x")
    folder.restore(layout)

    assert contents(data) == contents(template)
    assert (data / "same").stat().st_ctime_ns == untouched.st_ctime_ns
    assert (outside / "a").read_text() == "not ours"
