"""A job's `env` is passed into the container, where what it says about the host is untrue."""

import sys
from collections.abc import MutableMapping
from pathlib import Path

# The Dockerfile's PATH, which a job's own replaces.
_FIRST = (str(Path(sys.executable).parent), "/opt/postgresql/bin")
_LAST = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
# Each points a program at the parts of another installation of it.
_OF_OTHER_PROGRAMS = (
    *("PYTHONHOME", "PYTHONPLATLIBDIR", "PYTHONEXECUTABLE", "VIRTUAL_ENV"),
    *("GIT_EXEC_PATH", "GIT_PYTHON_GIT_EXECUTABLE"),
)
# Each is kept if its file was mounted too, as one in the workspace is.
_NAMING_A_FILE = (
    *("TMPDIR", "LD_PRELOAD", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"),
    *("CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
)


def leave_the_host_behind(environment: MutableMapping[str, str]) -> None:
    folders = [*_FIRST, *environment.get("PATH", "").split(":"), *_LAST]
    environment["PATH"] = ":".join(dict.fromkeys(filter(None, folders)))
    for name in _OF_OTHER_PROGRAMS:
        environment.pop(name, None)
    for name in _NAMING_A_FILE:
        if name in environment and not any(Path(p).exists() for p in environment[name].split(":")):
            del environment[name]
