"""The project's files, for runs that take no snapshot."""

from pathlib import Path

from ambu.errors import AmbuError
from ambu.workspace.scanner import Scanner, is_file


def project_files(root: Path) -> list[str]:
    """Sorted relative paths: those that a snapshot would cover, and files of any size. Stores nothing."""
    scanner = Scanner(root.resolve())
    try:
        return sorted(path for path in scanner.scan() if is_file(scanner.root / path))
    except OSError as error:
        raise AmbuError(f"Cannot list the files in {root}: {error}. Check --workspace.") from error
