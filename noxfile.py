"""The tests on each supported Python. `nox -s ambu_fix` works until the unit tests pass."""

import nox

import ambu.nox

nox.options.default_venv_backend = "uv|virtualenv"


@nox.session(python=["3.11", "3.13"])
def tests(session):
    session.install("--editable", ".[dev]")
    session.run("pytest", "-q", "--numprocesses=auto", "--dist=worksteal", *session.posargs)


@nox.session(default=False)
def unit(session):
    session.install("--editable", ".[dev]")
    session.run("pytest", "-q", "-m", "not slow", *session.posargs)


ambu.nox.register("unit")
