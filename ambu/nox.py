"""The nox front end: `ambu.nox.register("tests")`.

Every `nox` command of a project imports this module, so the rest of Ambu is imported only inside the session.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import chdir
from pathlib import Path

import nox

__all__ = ["register"]

SESSION = "ambu_fix"


def register(*sessions: object, **settings: object) -> None:
    """Add the session `ambu_fix`, which repairs the project until `sessions` pass.

    A session is given by name or as its function. The keywords are Ambu's settings, such as `max_rounds=3`.
    """

    @nox.session(name=SESSION, default=False, venv_backend="none")
    def ambu_fix(session: nox.Session) -> None:
        """Have an OpenCode agent repair the project: nox -s ambu_fix -- ["goal"] [flags]"""
        if not _asked_for_by_name():
            session.skip(f"It spends model tokens, so it runs only when named: nox -s {SESSION}")
        from ambu.checks.discovery import find_check
        from ambu.checks.host import hosted_by, project_defaults
        from ambu.cli import execute

        noxfile = Path(sys.modules["user_nox_module"].__file__ or "noxfile.py").absolute()
        defaults = project_defaults(noxfile.parent, _with_sessions(settings, sessions))
        # Back to where the user stands, so that a relative --workspace means what it says.
        with hosted_by("nox", noxfile), chdir(session.invoked_from):
            ending = execute(
                ["repair", *session.posargs],
                defaults=defaults,
                find_check=lambda root: find_check(root, first="nox"),
            )
        if ending.code in (130, 143):
            # Cancelled: the sessions that are still queued should not start either.
            raise SystemExit(ending.code)
        if ending.code:
            session.error(ending.reason)


def _with_sessions(settings: Mapping[str, object], sessions: Sequence[object]) -> Mapping[str, object]:
    if not sessions:
        return settings
    given = [
        each for session in sessions for each in (session if isinstance(session, list | tuple) else [session])
    ]
    names = [str(getattr(session, "name", session)).removeprefix("nox:") for session in given]
    others = settings.get("check") or []
    checks = others if isinstance(others, list | tuple) else [others]
    return {**settings, "check": [*(f"nox:{name}" for name in names), *checks]}


def _asked_for_by_name() -> bool:
    """Keywords such as `-k 'not lint'` and `nox.options.sessions` select the session without naming it."""
    argv = sys.argv
    if any(word.startswith("--parallel-session") for word in argv):
        import psutil

        argv = psutil.Process(os.getppid()).cmdline()  # Under --parallel, nox itself wrote this command line.
    return names_session(argv[1:], os.environ.get("NOXSESSION", ""))


def names_session(arguments: Sequence[str], variable: str) -> bool:
    import regex

    selecting = filtered = False
    for word in arguments:
        if word == "--":
            break
        if word.startswith("-"):
            option = regex.fullmatch(r"(?:--se\w*|-[rRNxv]*[se])=?(.*)", word)
            selecting = option is not None
            filtered = filtered or selecting or word.startswith(("-k", "--k", "-t", "--t"))
            word = option[1] if option else ""
        if selecting and word == SESSION:
            return True
    return not filtered and SESSION in variable.split(",")
