"""Passes act's calls on to the engine, but answers `info` from memory.

act asks for it several times a step, and Podman takes long enough over each answer to make up most
of a workflow's time.
"""

import json
import os
import re
import socket
import socketserver
import tempfile
import threading
from contextlib import contextmanager, suppress


@contextmanager
def relay(info):
    """Yields the DOCKER_HOST to use."""
    host = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock")
    if not host.startswith("unix://"):
        yield host
        return
    body = json.dumps(info).encode()
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"

    def copy(source, target):
        with suppress(OSError):
            while chunk := source.recv(1 << 16):
                if re.match(rb"GET (/v[0-9.]+)?/info HTTP", chunk):
                    source.sendall(head % len(body) + body)
                else:
                    target.sendall(chunk)
            target.shutdown(socket.SHUT_WR)

    def connect(client, *_):
        with socket.socket(socket.AF_UNIX) as engine:
            engine.connect(host.removeprefix("unix://"))
            threading.Thread(target=copy, args=(client, engine), daemon=True).start()
            copy(engine, client)

    with (
        tempfile.TemporaryDirectory() as folder,
        socketserver.ThreadingUnixStreamServer(f"{folder}/engine.sock", connect) as server,
    ):
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"unix://{folder}/engine.sock"
        server.shutdown()
