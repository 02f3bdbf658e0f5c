import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

# Seeded and quick. FUZZ_EXAMPLES turns the same properties into a long random search.
_examples = int(os.environ.get("FUZZ_EXAMPLES", "0"))
settings.register_profile(
    "corpus-bench",
    derandomize=not _examples,
    max_examples=_examples or 100,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("corpus-bench")
