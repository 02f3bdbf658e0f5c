"""A real image registry on loopback: Debian's docker-registry."""

import json
import subprocess
from contextlib import contextmanager

from corpus_bench.system.network import LOOPBACK, free_port, is_listening
from corpus_bench.system.waiting import wait_until
from support import write


@contextmanager
def registry(folder):
    """Yields its host and port."""
    port = free_port()
    config = {
        "version": 0.1,
        "log": {"level": "error", "accesslog": {"disabled": True}},
        "storage": {"filesystem": {"rootdirectory": str(folder / "storage")}},
        "http": {"addr": f"{LOOPBACK}:{port}"},
    }
    command = ["docker-registry", "serve", write(folder / "config.yml", json.dumps(config))]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            assert wait_until(lambda: is_listening(port), 30)
            # Podman logs in over plain HTTP only by this name.
            yield f"localhost:{port}"
        finally:
            server.terminate()
