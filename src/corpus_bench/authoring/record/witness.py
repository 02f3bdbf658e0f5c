"""The facts of a run in which every session is the agent's."""

from corpus_bench.play.witness import Witness

__all__ = ["Witness"]
