"""Observations kept on disk as they are made, so that an interrupted run can go on."""

import json
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from corpus_bench.digest import digest
from corpus_bench.play.observation import Observation


class SavedObservations:
    """A file with a line for each observation, under a digest of all that went into it.

    A line that is damaged, or whose inputs were others, is never found, so its cell is played.
    """

    def __init__(self, path: Path, *, resume: bool) -> None:
        self._path = path
        self._writing = threading.Lock()
        self._found: dict[str, Observation] = {}
        if not resume:
            self.discard()
        with suppress(OSError), path.open("rb") as lines:
            self._found = dict(filter(None, map(_parse, lines)))

    def find(self, inputs: str) -> Observation | None:
        return self._found.get(inputs)

    def save(self, inputs: str, observation: Observation) -> None:
        data = _adapter().dump_python(observation, mode="json")
        line = json.dumps({"inputs": inputs, "observation": data, "check": digest([inputs, data])})
        # A failure to save costs only a later replay. The newline ends a line that a kill tore.
        with self._writing, suppress(OSError), self._path.open("ab") as file:
            file.write(f"\n{line}".encode())

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


def _parse(line: bytes) -> tuple[str, Observation] | None:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        entry = json.loads(line)
        if entry["check"] == digest([entry["inputs"], entry["observation"]]):
            return str(entry["inputs"]), _adapter().validate_python(entry["observation"])
    return None


@cache
def _adapter() -> TypeAdapter[Observation]:
    return TypeAdapter(Observation)
