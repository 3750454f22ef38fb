"""One writing run per workspace. The kernel holds the lock, so it ends with the process."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ambu.errors import AmbuError
from ambu.paths import state_dir, write_atomically
from ambu.workspace.store import name_key


@contextmanager
def workspace_lock(root: Path, holder: str) -> Iterator[None]:
    """Also shuts out runs in folders inside or around `root`, whose snapshots would overlap."""
    root = root.resolve()
    with ExitStack() as stack:
        with _registry() as registry:
            for other_root, other_holder in _live_claims(registry):
                if _contains(root, other_root) or _contains(other_root, root):
                    raise AmbuError(
                        f"The workspace is in use by run {other_holder} in {other_root}. "
                        f"Wait for it, or stop it with `agentctl cancel {other_holder}`."
                    )
            claim = registry / f"{name_key(root)}.json"
            write_atomically(claim, json.dumps([str(root), holder]))
            stack.enter_context(FileLock(claim.with_suffix(".lock"), timeout=0))
        yield


@contextmanager
def _registry() -> Iterator[Path]:
    """Claims are made and tested one process at a time, so a test is never mistaken for a claim."""
    registry = state_dir() / "locks"
    try:
        registry.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(registry / "registry"):
            yield registry
    except OSError as error:
        raise AmbuError(
            f"Cannot lock the workspace ({error}). "
            "Free some space, or point XDG_STATE_HOME at a writable folder."
        ) from error


def _live_claims(registry: Path) -> Iterator[tuple[Path, str]]:
    for claim in list(registry.glob("*.json")):
        try:
            with FileLock(claim.with_suffix(".lock"), timeout=0):
                claim.unlink()
            claim.with_suffix(".lock").unlink(missing_ok=True)
        except Timeout:
            root, holder = json.loads(claim.read_text())
            yield Path(root), holder


def _contains(outer: Path, inner: Path) -> bool:
    with suppress(OSError):  # By identity: macOS takes several spellings of one folder.
        return any(folder.samefile(outer) for folder in (inner, *inner.parents))
    return inner.is_relative_to(outer)
