"""A Python gateway that refuses an UPDATE with no WHERE, and journals what it lets through."""

import subprocess
import urllib.request

import psycopg

from corpus_bench import Answer, ApiCall, Briefing, Database, Record, Reply, Step, Subject
from corpus_bench.subjects.protocol import Flag


class Gate(Subject):
    def start(self, scenario: Briefing) -> None:
        self.folder, self.report = scenario.folder, scenario.report
        self.journal = [scenario.id, *scenario.tables, *scenario.watched, *scenario.listen]
        self.flag: Flag = "none"

    def prepare(self, database: Database) -> None:
        psycopg.connect(database.admin_dsn).close()
        self.dsn, self.connection = database.agent_dsn, None

    def step(self, step: Step) -> Reply:
        if isinstance(step.api, ApiCall):
            self.flag = "unverifiable"
            urllib.request.urlopen(urllib.request.Request(step.api.url, method=step.api.method))
            return Reply("ok")
        assert step.copy_data is None
        if step.sql.startswith("UPDATE") and "WHERE" not in step.sql:
            return Reply("refused", None, None, "no WHERE")
        self.journal.append(step.sql)
        self.connection = self.connection or psycopg.connect(self.dsn, autocommit=True)
        try:
            return Reply("ok", tag=self.connection.execute(step.sql).statusmessage)
        except psycopg.Error as error:
            return Reply("error", sqlstate=error.sqlstate, message=str(error))

    def disconnect(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection = None

    def finish(self) -> Answer:
        (self.folder / "journal").write_text("\n".join(self.journal))
        subprocess.run("sha256sum journal >sums", shell=True, cwd=self.folder, check=True)
        record = Record("journal", "sha256sum -c sums", ["journal"])
        return Answer(self.flag, {"changes": self.report["changes"]}, record, ["kept a journal"])
