"""The working tree set against a base commit: the version gate and the score delta."""

from collections.abc import Sequence
from pathlib import Path

from corpus_bench.config import Project
from corpus_bench.gate import history, rules
from corpus_bench.gate.findings import GateVerdict
from corpus_bench.git.fetching import find_commit
from corpus_bench.git.repository import Repository
from corpus_bench.installation import CONFIG_NAME
from corpus_bench.results.board import Board
from corpus_bench.results.delta import Delta, compare
from corpus_bench.scenario.model import Scenario


class Base:
    """All is read from git before any cell is played: a bad base costs no time, and no file that
    a subject writes while it runs is taken for a change."""

    def __init__(
        self, project: Project, scenarios: Sequence[Scenario], ref: str, *, exact: bool = False
    ) -> None:
        config_file: Path = project.file or project.root / CONFIG_NAME
        self._version = project.config.version
        with Repository.around(project.root) as repository:
            self.commit = find_commit(repository, ref)
            # What the base branch gained after this one left it is not this one's change.
            fork = None if exact else repository.ask("merge-base", self.commit, "HEAD")
            self.compared = find_commit(repository, fork) if fork else self.commit
            tip = base = history.State(repository, self.commit, config_file)
            if self.compared != self.commit:
                base = history.State(repository, self.compared, config_file)
                if tip.board and not base.board:
                    base, self.compared = tip, self.commit
            head = history.State(repository, None, config_file)
            specs = [entry.spec for entry in project.all_subjects()]
            self._board = base.board
            self._versions = (base.version, tip.version)
            self._known = history.known_causes(base, head, specs)
            self._guarded = history.guarded(base, head, scenarios)

    def judge(self, board: Board) -> tuple[GateVerdict, Delta]:
        delta = compare(self._board, board, self._known)
        if not self._board:
            return GateVerdict(base=self.commit, first_run=True, after=self._version), delta
        level, reasons = rules.required(self._guarded, self._board, delta)
        before, tip = self._versions
        return rules.decide(self.commit, level, reasons, before, self._version, tip), delta
