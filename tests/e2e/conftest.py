import os
from pathlib import Path

import pytest

from ambu.scripted import ScriptedModel
from tests.e2e.project import Project


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker("slow")


@pytest.fixture
def project(tmp_path, opencode, monkeypatch):
    monkeypatch.setenv("PATH", f"{opencode.parent}{os.pathsep}{os.environ['PATH']}")
    root = tmp_path.resolve() / "my project"
    root.mkdir()
    with ScriptedModel() as model:
        made = Project(root, model)
        made.configure_opencode()
        yield made
