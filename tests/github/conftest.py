import pytest
from github.fake_api import FakeGitHub
from release.scratch import project

__all__ = ["project"]


@pytest.fixture
def github():
    with FakeGitHub() as fake:
        yield fake
    assert fake.violations == []
