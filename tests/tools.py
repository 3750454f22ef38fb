"""Real programs that the tests need, installed once into the user's cache."""

import os
from unittest.mock import patch

from filelock import FileLock

from ambu.paths import cache_dir

# Read at import, before any test moves into its scratch home.
REAL_ENVIRONMENT = dict(os.environ)
CACHE = cache_dir()
TOOLS = CACHE / "test-tools"


def real_environment():
    return patch.dict(os.environ, REAL_ENVIRONMENT, clear=True)


def installed(name, build):
    """The folder that `build(folder)` has filled. Installing is the only step that uses the network."""
    folder = TOOLS / name
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(TOOLS / f"{name}.lock"):
        if not (folder / ".complete").exists():
            with real_environment():
                build(folder)
            (folder / ".complete").touch()
    return folder
