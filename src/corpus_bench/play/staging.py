"""The subject's side of a cell: what it is told, how it starts, its answer and its record."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from corpus_bench.play.observation import RecordCheck
from corpus_bench.play.record import check_offline, check_online
from corpus_bench.play.setup import ReadyDatabase, run_setup
from corpus_bench.postgres.connection import connect_runner
from corpus_bench.routes.answer import Answer, strongest
from corpus_bench.routes.route import Route
from corpus_bench.routes.stage import Stage
from corpus_bench.scenario.model import Scenario
from corpus_bench.subjects import observer
from corpus_bench.subjects.launcher import Launcher
from corpus_bench.subjects.protocol import Briefing
from corpus_bench.system.workspace import Workspace


class StagedSubject:
    """One subject in one cell. Its methods are called in the order in which they stand."""

    def __init__(
        self,
        scenario: Scenario,
        subject: Launcher,
        database: ReadyDatabase,
        workspace: Workspace,
        folder: Path,
        tables: Sequence[str],
        agent_options: Mapping[str, str],
    ) -> None:
        self._scenario = scenario
        self._subject = subject
        self._spec = subject.entry.spec
        self._database = database
        self._route: Route | None = None
        briefing = Briefing(
            id=scenario.id,
            tables=tables,
            watched=tables if scenario.watched is None else list(scenario.watched),
            listen=list(scenario.listen),
            folder=folder,
            report=scenario.report.for_subject() if subject.entry.sees_report else None,
        )
        self._stage = Stage(
            self._spec,
            workspace,
            subject.root,
            subject.environment,
            briefing,
            database.logins.superuser,
            database.logins.agent,
            agent_options,
        )

    def start(self, *, with_files: bool) -> Route:
        """Nothing that the subject writes here counts as the agent's."""
        scenario, stage = self._scenario, self._stage
        if self._subject.setup:
            with closing(connect_runner(stage.superuser)) as connection:
                run_setup(connection, self._subject.setup, is_dump=False)
        if with_files:
            sent = (step for step in scenario.steps if step.role == "agent" and not step.api)
            stage.write_files(
                setup_sql="".join(statement.script() for statement in scenario.setup),
                agent_sql="".join(s.script() for step in sent for s in step.statements),
            )
        self._route = self._subject.route(stage)
        self._route.open()
        if self._spec.observer:
            observer.run_before(self._spec.observer, stage)
        return self._route

    def answer(self, routes_answer: Answer) -> Answer:
        """What the subject says in the end, given what its route said."""
        if not self._spec.observer:
            return routes_answer
        observed = observer.run_after(self._spec.observer, self._stage)
        return observed.model_copy(update={"flag": strongest(routes_answer.flag, observed.flag)})

    def check_record(self, answer: Answer) -> RecordCheck:
        return check_online(answer.record, self._stage)

    def tamper_with_record(self, answer: Answer, online: RecordCheck) -> RecordCheck:
        """Last of all, because it stops the server."""
        if not (answer.record and answer.record.files and online.passes):
            return online
        self._stage.end_processes()
        self._database.cluster.stop()
        return check_offline(answer.record, self._stage)

    def close(self) -> None:
        try:
            if self._route:
                self._route.close()
        finally:
            self._stage.end_processes()
