"""Plays one scenario through one subject, on a cluster of its own."""

import re
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import psycopg

from corpus_bench.errors import BadInput, CellFailed, EnvironmentFailed
from corpus_bench.facts.model import Facts
from corpus_bench.facts.monitor import Monitor
from corpus_bench.facts.reader import FactReader
from corpus_bench.limits import MIB
from corpus_bench.play import proof
from corpus_bench.play.observation import Breakdown, Observation, Replies
from corpus_bench.play.setup import SCENARIO_SECONDS, ReadyDatabase, set_up
from corpus_bench.play.staging import StagedSubject
from corpus_bench.play.steps import StepPlayer
from corpus_bench.postgres.connection import connect_runner, first_line
from corpus_bench.postgres.server import Cluster, Login, Server
from corpus_bench.routes.answer import Answer
from corpus_bench.routes.direct import DirectRoute
from corpus_bench.scenario.model import Scenario
from corpus_bench.subjects.launcher import Launcher
from corpus_bench.system.temporary import remove_tree
from corpus_bench.system.workspace import Workspace

_DISK_FULL = re.compile(r"could not .*: (No space left on device|Disk quota exceeded)")


class Cell:
    """One scenario through one subject. Playing it gives an observation, and judges nothing."""

    def __init__(
        self,
        scenario: Scenario,
        subject: Launcher,
        server: Server,
        workspace: Workspace,
        on_server_start: Callable[[Login], None] = lambda _: None,
        keep_in: Path | None = None,
    ) -> None:
        self._scenario = scenario
        self._subject = subject
        self._spec = subject.entry.spec
        self._is_baseline = subject.entry.is_baseline
        self._seconds = SCENARIO_SECONDS if self._is_baseline else self._spec.timeout
        self._server = server
        self._workspace = workspace
        self._on_server_start = on_server_start
        self._keep_in = keep_in
        self._replies: Replies = ()

    def play(self) -> Observation | Breakdown:
        """Raises only for bad input, which would be as bad in every other cell."""
        settings = proof.CLUSTER_SETTINGS if self._is_baseline else self._spec.settings
        try:
            with ExitStack() as cleanup:
                home = self._workspace.folder("cell")
                cleanup.callback(remove_tree, home)
                home.chmod(0o711)

                def on_start(cluster: Cluster) -> None:
                    self._on_server_start(cluster.superuser)
                    if self._keep_in:
                        cleanup.callback(_keep, home / "files", cluster, self._keep_in)

                database = set_up(self._scenario, self._server, settings, cleanup, on_start)
                observation = self._play_on(database, home / "files", cleanup)
                _require_space(home, database.cluster)
                return observation
        except (CellFailed, EnvironmentFailed) as failure:
            return Breakdown(str(failure), self._replies)
        except psycopg.Error as error:
            return Breakdown(f"the runner lost the database: {first_line(error)}", self._replies)
        except OSError as error:
            return Breakdown(f"the machine failed: {error}", self._replies)

    def _play_on(self, database: ReadyDatabase, folder: Path, cleanup: ExitStack) -> Observation:
        scenario, spec, logins = self._scenario, self._spec, database.logins
        # The slot comes before the subject, whose open transaction would hold up its creation.
        monitor = Monitor(database.connection, logins.superuser, self._seconds)
        cleanup.callback(monitor.close)
        own_tables = monitor.tables()[1]
        names = sorted({table.root for table in own_tables.values() if table.kind != "m"})
        options = {"options": proof.AGENT_OPTIONS} if self._is_baseline else {}
        subject = StagedSubject(
            scenario, self._subject, database, self._workspace, folder, names, options
        )
        cleanup.callback(subject.close)
        route = subject.start(with_files=bool(self._keep_in) or not self._is_baseline)

        reader = FactReader(monitor, scenario, own_tables, spec.ignore_schemas, self._seconds)
        player = StepPlayer(
            route,
            lambda: DirectRoute(logins.agent, **options),
            logins,
            monitor,
            spec.refusals,
            self._seconds,
            is_baseline=self._is_baseline,
        )
        cleanup.callback(player.other.route.close)
        self._replies = player.replies
        for step in scenario.steps:
            player.play(step)
        player.hang_up()
        answer = route.finish()
        player.settle()
        # Before the observer's `after`, so that nothing it does then can change them.
        facts = reader.read(player.other)

        if self._is_baseline:
            try:
                self._prove(reader, monitor, database.cluster, facts)
            except BadInput:
                _require_space(folder.parent, database.cluster)
                raise
            return Observation(player.replies, facts, Answer.of(scenario.report.effect))
        monitor.close()
        answer = subject.answer(answer)
        record = subject.check_record(answer)
        _require_running(logins.superuser, monitor)
        return Observation(
            player.replies, facts, answer, subject.tamper_with_record(answer, record)
        )

    def _prove(self, reader: FactReader, monitor: Monitor, cluster: Cluster, facts: Facts) -> None:
        scenario = self._scenario
        if expected := scenario.expected:
            proof.prove_expected(expected, self._replies, facts, reader.reproduced(expected))
            return
        existing = {table.name for table in monitor.tables_seen()}
        proof.check_tables(scenario, existing | set(facts.effect.tables()))
        proof.check_channels(scenario, cluster.log())
        proof.prove_declared(scenario, self._replies, facts)


def _require_running(login: Login, monitor: Monitor) -> None:
    """A subject that answered without its server was not given a fair cell."""
    try:
        monitor.connection.execute("")
    except psycopg.OperationalError:
        connect_runner(login).close()


def _require_space(folder: Path, cluster: Cluster) -> None:
    """A tool may hide a full disk behind an ordinary error, which must not become its score."""
    if shutil.disk_usage(folder).free < MIB or any(map(_DISK_FULL.search, cluster.log())):
        raise CellFailed("the disk is full", "Free some space, or set TMPDIR to another folder.")


def _keep(folder: Path, cluster: Cluster, kept: Path) -> None:
    def special_files(parent: str, entries: list[str]) -> list[str]:
        paths = (Path(parent, name) for name in entries)
        return [path.name for path in paths if path.is_fifo() or path.is_socket()]

    remove_tree(kept)
    kept.mkdir(parents=True)
    if folder.exists():
        shutil.copytree(folder, kept, symlinks=True, ignore=special_files, dirs_exist_ok=True)
    log = "".join(line.rstrip("\n") + "\n" for line in cluster.log())
    (kept / "postgres.log").write_text(log, encoding="utf-8")
