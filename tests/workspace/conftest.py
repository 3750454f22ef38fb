import pytest

from ambu.workspace.snapshots import Snapshots


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def snapshots(root):
    return Snapshots(root)
