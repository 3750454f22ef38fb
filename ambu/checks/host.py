"""Which of invoke and nox started this process, if either did, and from which file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ambu.checks.targets import TaskRunner

_HOST: ContextVar[tuple[TaskRunner, Path] | None] = ContextVar("host", default=None)


@contextmanager
def hosted_by(tool: TaskRunner, file: Path) -> Iterator[None]:
    token = _HOST.set((tool, file))
    try:
        yield
    finally:
        _HOST.reset(token)


def host_file(tool: TaskRunner) -> Path | None:
    host = _HOST.get()
    return host[1] if host and host[0] == tool else None


def home_of(file: Path) -> Path:
    """The project folder of a noxfile, a tasks module or a tasks package."""
    return file.parents[1] if file.name == "__init__.py" else file.parent


def project_defaults(project: Path, settings: Mapping[str, object]) -> dict[str, object]:
    """The settings of a tasks.py or noxfile.py, whose workspace is the project wherever the user stands."""
    return {**settings, "workspace": project / Path(str(settings.get("workspace") or ".")).expanduser()}
