import pytest

from ambu.cli import execute
from tests.e2e.project import Finished
from tests.records.stored import History


@pytest.fixture
def history(tmp_path, monkeypatch):
    made = History(tmp_path.resolve() / "my project")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def agentctl(capsysbinary):
    def run(*argv):
        code = execute([str(word) for word in argv]).code
        streams = (data.decode(errors="surrogateescape") for data in capsysbinary.readouterr())
        return Finished(code, *streams)

    return run
