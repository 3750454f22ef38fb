import sys

import pytest

from tests.checks.projects import OFFLINE, PACKAGE, checker, write

pytestmark = pytest.mark.slow

SESSIONS = """
    import nox

    @nox.session(python=False)
    def echo(session):
        print("posargs", session.posargs)

    @nox.session(python=False, requires=["echo"])
    def skips(session):
        session.skip("no database")

    @nox.session(python="3.99", venv_backend="virtualenv")
    def future(session):
        pass

    @nox.session(python=False)
    @nox.parametrize("dj", ["4.2", "5.0"])
    def matrix(session, dj):
        assert dj == "4.2"
"""


def installing(root, *steps):
    body = "".join(f"    session.{step}\n" for step in steps).replace("OFFLINE", f"*{OFFLINE}")
    noxfile = f"import nox\n@nox.session(venv_backend='uv')\ndef tests(session):\n{body}"
    return checker(write(root, {**PACKAGE, "noxfile.py": noxfile}), "nox:tests")


def installed(run):
    return "pip install" in run.log


@pytest.mark.parametrize(
    ("target", "gap", "evidence"),
    [
        ("nox:skips", "environment", "no database"),
        ("nox:future", "environment", "3.99"),
        ("nox -s future --download-python never", "environment", "3.99"),
        ("nox:typo", "check_rubric", "typo"),
        ("nox:echo --list --", "check_rubric", "no session"),
    ],
)
def test_a_session_that_did_not_run_is_no_pass(tmp_path, target, gap, evidence):
    run = checker(write(tmp_path, {"noxfile.py": SESSIONS}), target).run()
    assert (run.passed, run.failure.gap) == (False, gap)
    assert evidence in run.failure.evidence
    assert "--check nox:" in run.failure.next_step


def test_the_cure_for_a_missing_python_names_a_variant_that_ran(tmp_path):
    here = "{}.{}".format(*sys.version_info)
    session = f"@nox.session(python=['{here}', '3.99'], venv_backend='uv')\ndef tests(s): pass"
    run = checker(write(tmp_path, {"noxfile.py": f"import nox\n{session}"}), "nox:tests").run()
    assert run.failure.next_step.endswith(f"--check nox:tests-{here}.")


def test_from_a_subfolder_with_arguments_and_inherited_filters(tmp_path, monkeypatch):
    monkeypatch.setenv("NOXPYTHON", "2.7")
    monkeypatch.setenv("NOXSESSION", "skips")
    write(tmp_path, {"noxfile.py": SESSIONS, "a b/nox.py": "raise SystemExit('not the real nox')"})
    run = checker(tmp_path / "a b", "nox:echo -k 'a b'", "nox:matrix(dj='4.2')").run()
    assert run.passed
    assert "posargs ['-k', 'a b']" in run.log


def test_a_non_editable_install_sees_edits_and_deletions(tmp_path):
    # Through a requirements file, uv would reuse its cached wheel; setuptools would keep the deleted module.
    write(tmp_path, {"requirements.txt": ".", "src/calc/old.py": ""})
    check = installing(tmp_path, "install('-r', 'requirements.txt', OFFLINE)", "run('python', 'probe.py')")
    write(tmp_path, {"probe.py": PACKAGE["probe.py"] + "import calc.old\n"})
    assert "AssertionError: 1" in check.run().log
    write(tmp_path, {"src/calc/__init__.py": "VALUE = 2\n"})
    assert check.run().passed
    (tmp_path / "src/calc/old.py").unlink()
    assert "No module named 'calc.old'" in check.run().log


def test_an_editable_install_is_repeated_only_when_it_could_matter(tmp_path):
    check = installing(tmp_path, "install('-e', '.', OFFLINE)", "run('python', 'probe.py')")
    first, second = check.run(), check.run()
    assert (installed(first), installed(second)) == (True, False)
    assert first.failure.fingerprint == second.failure.fingerprint
    write(tmp_path, {"src/calc/__init__.py": "VALUE = 2\n"})
    run = check.run()
    assert (run.passed, installed(run)) == (True, False)
    write(tmp_path, {"pyproject.toml": PACKAGE["pyproject.toml"] + 'dependencies = ["absent"]\n'})
    run = check.run()
    assert (run.passed, installed(run)) == (False, True)


def test_a_step_that_builds_is_never_skipped(tmp_path):
    copy = "run_install('cp', 'src/calc/__init__.py', session.create_tmp() + '/calc.py', external=True)"
    check = installing(
        tmp_path, copy, "run('python', '-B', 'probe.py', env={'PYTHONPATH': session.create_tmp()})"
    )
    assert not check.run().passed
    write(tmp_path, {"src/calc/__init__.py": "VALUE = 2\n"})
    assert check.run().passed


def test_a_fresh_run_forgets_what_was_installed_by_hand(tmp_path):
    check = installing(tmp_path, "run('python', 'probe.py')")
    assert not check.run().passed
    write(next(tmp_path.glob(".nox/tests/lib/*/site-packages")), {"calc.py": "VALUE = 2\n"})
    assert check.reuses_environments
    assert check.run().passed
    assert not check.run(fresh=True).passed
