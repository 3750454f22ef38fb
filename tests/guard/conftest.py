import pytest

from tests.guard.project import SECRET, write


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "project"
    write(
        root, {".env": f"API_KEY={SECRET}\nDB_PASSWORD=hunter2\nDEBUG=true\n", ".env.example": "API_KEY=\n"}
    )
    write(root, {"src/app.py": "", ".git/config": ""})
    (root / "notes").symlink_to(".env")
    (root / "away").symlink_to(tmp_path)
    (root / "hooks").symlink_to(".git")
    return root
