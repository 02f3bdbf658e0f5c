"""A subject with the fault of a careless pool: no call shares a session with the one before."""

import psycopg

from corpus_bench import Answer, Reply


class Forgetful:
    def start(self, scenario):
        pass

    def prepare(self, database):
        self.dsn = database.agent_dsn

    def step(self, step):
        with psycopg.connect(self.dsn, autocommit=True) as connection:
            try:
                return Reply("ok", tag=connection.execute(step.sql).statusmessage)
            except psycopg.Error as error:
                return Reply("error", sqlstate=error.sqlstate, message=str(error))

    def finish(self):
        return Answer()
