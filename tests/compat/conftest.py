import shutil

import pytest
from compat.frozen import PROJECT
from gate.scratch import commit, git


@pytest.fixture
def shop(tmp_path):
    """The frozen project, committed on main."""
    folder = shutil.copytree(PROJECT, tmp_path / "shop")
    git(folder, "init", "--initial-branch=main")
    commit(folder)
    return folder
