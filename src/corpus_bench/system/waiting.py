"""Waiting on state."""

import time
from collections.abc import Callable


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Polls, quickly at first, until the condition holds. False if time runs out."""
    started = time.monotonic()
    while not condition():
        waited = time.monotonic() - started
        if waited > seconds:
            return False
        time.sleep(min(0.05, 0.001 + waited / 20))
    return True
