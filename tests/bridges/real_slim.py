"""The published oh-my-opencode-slim plugin, and how to load it so that it reaches no other host."""

import subprocess

from tests.tools import installed

VERSION = "2.2.24"

OFFLINE_SETTINGS = {
    "autoUpdate": False,
    "companion": {"enabled": False},
    "disabled_mcps": ["context7", "gh_grep"],
    "webfetch": {"enabled": False},
}
"""Merge these into the test's oh-my-opencode-slim.json."""


def slim_plugin():
    """The package's folder."""

    def build(folder):
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(
            ["npm", "install", "--prefix", folder, *options, f"oh-my-opencode-slim@{VERSION}"], check=True
        )

    return installed(f"oh-my-opencode-slim-{VERSION}", build) / "node_modules" / "oh-my-opencode-slim"


def opencode_config():
    """Merge this into the user's opencode.json.

    `autoUpdate: false` still asks the registry for the latest version. Slim skips that, and copying its
    skills into the config folder, only when a config file names it by a `file://` address.
    """
    return {"plugin": [slim_plugin().as_uri()]}
