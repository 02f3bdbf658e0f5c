"""Writes the record: a line for each action, each holding the hash of the line before."""

import json
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from corpus_bench.reference.gateway.verify import GENESIS, link, seal_line


class Journal:
    """The record of one cell, open until it is sealed."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._head = GENESIS

    def add(self, **entry: object) -> None:
        line = json.dumps({"previous": self._head, **entry}).encode() + b"\n"
        self._file.write(line)
        self._head = link(line)

    def seal(self) -> str:
        """Signs the last hash with a key that is then forgotten, and gives its public half."""
        key = Ed25519PrivateKey.generate()
        with self._file:
            self._file.write(seal_line(key.sign(self._head.encode())))
        return key.public_key().public_bytes_raw().hex()
