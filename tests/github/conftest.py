import pytest
from gate.scratch import project
from github.fake_api import FakeGitHub

__all__ = ["project"]


@pytest.fixture
def github():
    with FakeGitHub() as fake:
        yield fake
    assert fake.violations == []
