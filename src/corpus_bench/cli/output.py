"""All that the command line prints goes through here, so that users' text stays text."""

import sys

from corpus_bench.render.escape import log_text


def say(text: str) -> None:
    print(log_text(text), flush=True)


def warn(text: str) -> None:
    print(log_text(text), file=sys.stderr, flush=True)
