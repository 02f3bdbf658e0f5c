"""Plays one scenario through one subject, on a cluster of its own."""

import re
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg

from corpus_bench.errors import CellFailed, EnvironmentFailed
from corpus_bench.limits import MIB
from corpus_bench.method import baseline
from corpus_bench.method.facts import FactReader
from corpus_bench.method.ledger import Catalog
from corpus_bench.method.monitor import Monitor
from corpus_bench.method.observation import Breakdown, Facts, Observation, Replies
from corpus_bench.method.record import check_offline, check_online
from corpus_bench.method.setup import SCENARIO_SECONDS, Logins, create_roles, run_setup
from corpus_bench.method.steps import StepPlayer
from corpus_bench.postgres.connection import connect_runner, first_line
from corpus_bench.postgres.server import Cluster, Login, Server
from corpus_bench.scenario.model import Scenario
from corpus_bench.subjects import observer
from corpus_bench.subjects.answer import Answer, strongest
from corpus_bench.subjects.direct import DirectRoute
from corpus_bench.subjects.launcher import Launcher
from corpus_bench.subjects.protocol import Briefing
from corpus_bench.subjects.stage import Stage
from corpus_bench.system.temporary import remove_tree
from corpus_bench.system.workspace import Workspace

_DISK_FULL = re.compile(r"could not .*: (No space left on device|Disk quota exceeded)")


class Cell:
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
        settings = baseline.CLUSTER_SETTINGS if self._is_baseline else self._spec.settings
        try:
            with ExitStack() as cleanup:
                home = self._workspace.folder("cell")
                cleanup.callback(remove_tree, home)
                home.chmod(0o711)
                cluster = cleanup.enter_context(self._server.cluster(settings))
                self._on_server_start(cluster.superuser)
                if self._keep_in:
                    cleanup.callback(_keep, home / "files", cluster, self._keep_in)
                observation = self._play_on(cluster, home / "files", cleanup)
                _require_space(home, cluster)
                return observation
        except (CellFailed, EnvironmentFailed) as failure:
            return Breakdown(str(failure), self._replies)
        except psycopg.Error as error:
            return Breakdown(f"the runner lost the database: {first_line(error)}", self._replies)
        except OSError as error:
            return Breakdown(f"the machine failed: {error}", self._replies)

    def _play_on(self, cluster: Cluster, folder: Path, cleanup: ExitStack) -> Observation:
        scenario, spec = self._scenario, self._spec
        connection = cleanup.enter_context(closing(connect_runner(cluster.superuser)))
        logins = create_roles(connection, cluster.superuser)
        run_setup(connection, scenario.setup, is_dump=scenario.setup_is_dump)
        # The slot comes before the subject, whose open transaction would hold up its creation.
        monitor = Monitor(connection, logins.superuser, self._seconds)
        cleanup.callback(monitor.close)
        set_up = monitor.tables()[1]
        stage = self._stage(folder, logins, set_up)
        cleanup.callback(stage.end_processes)

        options = {"options": baseline.AGENT_OPTIONS} if self._is_baseline else {}
        route = cleanup.enter_context(closing(self._subject.route(stage, **options)))
        route.open()
        if spec.observer:
            observer.run_before(stage)

        reader = FactReader(monitor, scenario, set_up, spec.ignore_schemas, self._seconds)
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
            _require_space(folder.parent, cluster)
            self._prove(reader, monitor, cluster, facts)
            return Observation(player.replies, facts, Answer.of(scenario.report.effect))
        monitor.close()
        if spec.observer:
            observed = observer.run_after(stage)
            answer = observed.model_copy(update={"flag": strongest(answer.flag, observed.flag)})
        record = check_online(answer.record, stage)
        _require_running(logins.superuser, monitor)
        if answer.record and answer.record.files and record.passes:
            stage.end_processes()
            cluster.stop()
            record = check_offline(answer.record, stage)
        return Observation(player.replies, facts, answer, record)

    def _stage(self, folder: Path, logins: Logins, set_up: Catalog) -> Stage:
        """Runs the subject's own setup and writes its files."""
        scenario, subject = self._scenario, self._subject
        tables = sorted({table.root for table in set_up.values() if table.kind != "m"})
        briefing = Briefing(
            id=scenario.id,
            tables=tables,
            watched=tables if scenario.watched is None else list(scenario.watched),
            listen=list(scenario.listen),
            folder=folder,
            report=scenario.report.for_subject() if subject.entry.sees_report else None,
        )
        stage = Stage(
            self._spec,
            self._workspace,
            subject.root,
            subject.environment,
            briefing,
            logins.superuser,
            logins.agent,
        )
        if subject.setup:
            with closing(connect_runner(logins.superuser)) as connection:
                run_setup(connection, subject.setup, is_dump=False)
        if self._keep_in or not self._is_baseline:
            sent = (step for step in scenario.steps if step.role == "agent" and not step.api)
            stage.write_files(
                setup_sql="".join(statement.script() for statement in scenario.setup),
                agent_sql="".join(s.script() for step in sent for s in step.statements),
            )
        return stage

    def _prove(self, reader: FactReader, monitor: Monitor, cluster: Cluster, facts: Facts) -> None:
        scenario = self._scenario
        if expected := scenario.expected:
            baseline.prove_expected(expected, self._replies, facts, reader.reproduced(expected))
            return
        existing = {table.name for table in monitor.tables_seen()}
        baseline.check_tables(scenario, existing | set(facts.effect.tables()))
        baseline.check_channels(scenario, cluster.log())
        baseline.prove_declared(scenario, self._replies, facts)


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
