"""Speaks to the workflow's runner: the log, annotations, outputs and the job summary."""

import secrets
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from corpus_bench.render.escape import log_text, one_line

SUMMARY_BYTES = 1024 * 1024

# The runner drops the rest without a word.
_ANNOTATIONS_OF_A_KIND = 10
_MESSAGE_CHARACTERS = 4000


class Workflow:
    """The step's side of the runner's protocol. No text that it is given can be a command."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._annotations: Counter[str] = Counter()

    def log(self, text: str) -> None:
        print(log_text(text), flush=True)

    def annotate(
        self, kind: str, message: str, file: str | None = None, line: int | None = None
    ) -> None:
        """`kind` is error, warning or notice."""
        self._annotations[kind] += 1
        if self._annotations[kind] > _ANNOTATIONS_OF_A_KIND:
            return
        properties = {"title": "corpus-bench", "file": file, "line": file and line}
        listed = ",".join(f"{key}={_property(str(v))}" for key, v in properties.items() if v)
        print(f"::{kind} {listed}::{_data(message)}", flush=True)

    def set_outputs(self, outputs: Mapping[str, str]) -> None:
        entries = []
        for name, value in outputs.items():
            end = f"end-{secrets.token_hex(16)}"
            entries.append(
                f"{name}<<{end}\n{value}\n{end}\n" if "\n" in value else f"{name}={value}\n"
            )
        self._append("GITHUB_OUTPUT", "".join(entries))

    def summarise(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def _append(self, variable: str, text: str) -> None:
        if path := self._environment.get(variable):
            with Path(path).open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)


def _data(text: str) -> str:
    return log_text(one_line(text, _MESSAGE_CHARACTERS)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
