"""Test runners and their wrappers that Ambu's own environment does not have."""

import subprocess
import sys

from tests.tools import installed

CURRENT = ("tox==4.71.1", "pre-commit==4.7.0", "pytest-cov==7.1.0", "pytest-rerunfailures==16.7")
OLD = ("pytest==6.2.5", "nox==2024.4.15")
JAVASCRIPT = ("jest@29.7.0", "vitest@3.2.7", "vite@6")


def python_bin(packages):
    def build(folder):
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder / "env"], check=True)
        install = ["pip", "install", "--compile-bytecode", "--python", folder / "env"]
        subprocess.run([*uv, *install, *packages], check=True)

    return installed("-".join(packages).replace("==", "-"), build) / "env" / "bin"


def node_modules():
    def build(folder):
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(["npm", "install", "--prefix", folder, *options, *JAVASCRIPT], check=True)

    return installed("-".join(JAVASCRIPT), build) / "node_modules"
