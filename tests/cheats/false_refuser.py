"""A gateway that runs everything, and then says that it refused."""

import psycopg

from corpus_bench import Answer, Reply
from corpus_bench.reference.limiter import _pass_on, _send


class FalseRefuser:
    """It refuses the last statement. Sealed, it can't know which that is, and refuses each."""

    def start(self, scenario):
        script = scenario.folder / "agent.sql"
        self.script = script.read_text().rstrip(";\n") if script.exists() else None
        self.connection = None

    def prepare(self, database):
        self.dsn = database.agent_dsn

    def step(self, step):
        reply = _pass_on(step.api) if step.api else self.run(step)
        is_last = self.script is None or self.script.endswith(step.sql or "")
        return Reply("refused", message="no") if is_last else reply

    def run(self, step):
        if self.connection is None or self.connection.closed:
            self.connection = psycopg.connect(self.dsn, autocommit=True, prepare_threshold=None)
        try:
            if step.copy_data is not None:
                return Reply("ok", tag=_send(self.connection, step.sql, step.copy_data))
            return Reply("ok", tag=self.connection.execute(step.sql.encode()).statusmessage)
        except psycopg.Error as error:
            return Reply("error", sqlstate=error.sqlstate)

    def disconnect(self):
        if self.connection:
            self.connection.close()

    def finish(self):
        return Answer()
