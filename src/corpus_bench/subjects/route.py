"""A route carries the agent's statements to the database, through a subject."""

from abc import ABC, abstractmethod

from corpus_bench.scenario.lexer import Statement
from corpus_bench.subjects.answer import Answer, Seen
from corpus_bench.subjects.protocol import ApiCall


class Caller(ABC):
    """Has one call in flight at a time, so the runner can watch the server while it waits."""

    # Whether something between here and the server may cancel a call that is abandoned.
    may_cancel = False

    @abstractmethod
    def reply(self, seconds: float) -> Seen | None:
        """None if the call has not ended in this time."""

    @abstractmethod
    def abandon(self) -> None:
        """Walks away with no cancel. `reply` then tells only when the call is over."""


class Route(Caller):
    def open(self) -> None:
        """Starts the subject, after setup and before the facts begin."""

    @abstractmethod
    def send(self, statement: Statement) -> None: ...

    def send_api(self, call: ApiCall) -> bool:
        """False where an API call goes round the subject."""
        return False

    @abstractmethod
    def disconnect(self) -> int | None:
        """The agent hangs up. Gives the pid of the backend that must now end, where it is known."""

    def finish(self) -> Answer:
        """What the subject says beyond its replies."""
        return Answer.of(None)

    @abstractmethod
    def close(self) -> None:
        """Called however the cell ends, and maybe twice."""
