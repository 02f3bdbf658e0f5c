"""What the writes of the agent's open transaction named, savepoints taken into account."""

from collections import Counter
from collections.abc import Iterable

from corpus_bench.reference.gateway.witness import Change


class OpenTransaction:
    """The rows that the agent's statements have named since its transaction began."""

    def __init__(self) -> None:
        self.xid: int | None = None
        self._named: list[list[Change] | None] = []
        self._savepoints: list[tuple[str, int]] = []

    def add(self, changes: list[Change] | None) -> None:
        """None stands for a statement whose footprint is unknown."""
        self._named.append(changes)

    def savepoint(self, name: str) -> None:
        self._savepoints.append((name, len(self._named)))

    def release(self, name: str) -> None:
        while self._savepoints and self._savepoints.pop()[0] != name:
            pass

    def roll_back_to(self, name: str) -> None:
        while self._savepoints and self._savepoints[-1][0] != name:
            self._savepoints.pop()
        # One that was made in a statement which the gateway couldn't parse is not on the list.
        if self._savepoints:
            del self._named[self._savepoints[-1][1] :]

    def mismatches(self, committed: Iterable[Change]) -> list[str] | None:
        """None if a statement of unknown footprint makes the comparison meaningless."""
        if any(changes is None for changes in self._named):
            return None
        named = Counter(change for changes in self._named for change in changes or ())
        found = Counter(committed)
        return [
            *(f"{rows} not named: {what}" for what, rows in _by_kind(found - named)),
            *(f"{rows} named but not written: {what}" for what, rows in _by_kind(named - found)),
        ]


def _by_kind(changes: Counter[Change]) -> list[tuple[str, int]]:
    return sorted(Counter(f"{c.operation} on {c.table}" for c in changes.elements()).items())
