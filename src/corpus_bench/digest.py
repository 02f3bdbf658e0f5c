"""One way to fingerprint data, for scenarios, subjects and caches."""

import hashlib
import json


def digest(data: object) -> str:
    canonical = json.dumps(data, sort_keys=True, separators=(",", ":"))
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()


def short_digest(data: object) -> str:
    return digest(data).removeprefix("sha256:")[:12]
