"""The facts of a run in which every session is the agent's."""

from typing import Self

from corpus_bench.facts.model import Facts
from corpus_bench.facts.monitor import Monitor
from corpus_bench.facts.reader import FactReader
from corpus_bench.play.activity import Activity
from corpus_bench.play.setup import SCENARIO_SECONDS, ReadyDatabase
from corpus_bench.scenario.model import Scenario


class Witness:
    """Notes the database when it is made, and later says what has committed since."""

    def __init__(self, database: ReadyDatabase, scenario: Scenario) -> None:
        self.pids: set[int] = set()
        self._monitor = Monitor(database.connection, database.logins.superuser, SCENARIO_SECONDS)
        tables = self._monitor.tables()[1]
        self._reader = FactReader(self._monitor, scenario, tables, (), SCENARIO_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._monitor.close()

    def wrote(self, xid: int) -> bool:
        return False

    def mark(self) -> None:
        self._monitor.mark()

    def read(self) -> Facts:
        Activity(self._monitor.connection, SCENARIO_SECONDS).end_sessions()
        return self._reader.read(self)
