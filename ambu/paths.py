"""Where Ambu keeps its files. XDG on macOS too, as OpenCode does."""

import os
from pathlib import Path

from ambu.errors import AmbuError

_XDG_DEFAULTS = {"CACHE": ".cache", "CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state"}


def xdg(kind: str) -> Path:
    return Path(os.environ.get(f"XDG_{kind}_HOME") or Path.home() / _XDG_DEFAULTS[kind]).absolute()


def state_dir() -> Path:
    return xdg("STATE") / "ambu"


def private_state(*names: str) -> Path:
    """A folder under the state folder, which only its owner can enter."""
    folder = state_dir().parent
    try:
        for name in (state_dir().name, *names):
            folder /= name
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable_state(error) from error
    return folder


def unwritable_state(error: OSError) -> AmbuError:
    return AmbuError(
        f"Cannot write to {state_dir()} ({error.strerror}). "
        "Free some space, or point XDG_STATE_HOME at a writable folder."
    )


def cache_dir() -> Path:
    return xdg("CACHE") / "ambu"


def user_settings_file() -> Path:
    return xdg("CONFIG") / "ambu" / "config.toml"


def folders_up(root: Path) -> list[Path]:
    """The workspace and its parents, up to the top of its repository."""
    folders = [root, *root.parents]
    top = next((index for index, folder in enumerate(folders) if (folder / ".git").exists()), len(folders))
    return folders[: top + 1]


def project_folders_up(root: Path) -> list[Path]:
    """As `folders_up`, but outside a repository the parents belong to no project."""
    folders = folders_up(root)
    return folders if (folders[-1] / ".git").exists() else [root]


def write_atomically(file: Path, text: str) -> None:
    """The draft's name is fixed, so the caller must hold a lock. Only its owner can read the file."""
    draft = file.with_suffix(".draft")
    draft.touch(0o600)
    draft.write_bytes(text.encode(errors="surrogateescape"))
    draft.replace(file)


def templates_dir() -> Path:
    """Beside the package in a checkout, inside it in a wheel."""
    package = Path(__file__).parent
    return package / "templates" if (package / "templates").is_dir() else package.parent / "templates"
