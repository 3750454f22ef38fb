"""Read slim's files: its config, agents' prompts and the project's skills."""

import errno
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import jsonc  # type: ignore[import-untyped, unused-ignore]
import regex
from pydantic_core import ValidationError

from ambu.bridges.slim.schema import validator
from ambu.errors import AmbuError

MAX_FILE_BYTES = 1_000_000


def read_config(path: Path, environ: Mapping[str, str]) -> dict[str, Any]:
    """The file's settings. Raises AmbuError, which never quotes a value, when slim would drop the file."""
    try:
        parsed = jsonc.loads(_expand(_read(path), environ), parse_constant=_refuse_constant)
        config: dict[str, Any] = validator().validate_python(parsed)
    except OSError as error:
        reason = f"it cannot be read ({error.strerror})"
    except jsonc.JSONDecodeError as error:
        # The error's line number is of no use: it counts lines after the comments are gone.
        key = regex.search(r'(?r)"([\w-]+)"\s*:', error.doc[: error.pos])
        reason = f"it is not valid JSON ({error.msg}" + (f", after the key {key[1]!r})" if key else ")")
    except ValidationError as error:
        reason = _first_mistake(error)
    except (ValueError, RecursionError):
        reason = "it is not valid JSON"
    else:
        return {key: value for key, value in config.items() if value is not None}
    raise AmbuError(f"slim ignores {path}, and so does Ambu: {reason}. Correct the file to use its settings.")


def read_prompt(name: str, folders: Sequence[Path], preset: str | None) -> tuple[str, Path] | None:
    """The first `<name>.md`. `folders` are the project's config folder, then the user's."""
    subfolders = [preset, ""] if preset and regex.fullmatch(r"[A-Za-z0-9_-]+", preset) else [""]
    for layer in (folders[:1], folders[1:]):
        for subfolder in subfolders:
            for folder in layer:
                path = folder / "oh-my-opencode-slim" / subfolder / f"{name}.md"
                with suppress(OSError):
                    return _read(path), path
    return None


def local_skills(project_folder: Path) -> list[str]:
    """The names of the project's own skills. Like slim, this follows no symbolic link."""
    top = project_folder / "skills"
    if project_folder.is_symlink() or top.is_symlink():
        return []
    names = set()
    for folder, _, files in os.walk(top):
        path = Path(folder, "SKILL.md")
        if path.name in files and not path.is_symlink():
            with suppress(OSError):
                names.add(_skill_name(_read(path)))
    return sorted(names - {""}, key=lambda name: (name.casefold(), name.swapcase()))


def _skill_name(text: str) -> str:
    front_matter = regex.match(r"(?s)---\n(.*?)\n---", text)
    names: list[str] = regex.findall(r"(?m)^name:(.+)", front_matter[1]) if front_matter else []
    return regex.sub(r"""^(['"])(.*)\1$""", r"\2", names[-1].strip()).strip() if names else ""


def _read(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise OSError(errno.EINVAL, f"not a regular file of at most {MAX_FILE_BYTES:,} bytes")
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _expand(text: str, environ: Mapping[str, str]) -> str:
    if "{env:" not in text:
        return text
    # A tab is to JSON what a line break is, but cannot end a `//` comment that mentions the variable.
    tabs = str.maketrans("\r\n", "\t\t")
    return regex.sub(r'\{env:([^{}"\n]+)\}', lambda found: environ.get(found[1], "").translate(tabs), text)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"JSON has no {name}")


def _first_mistake(error: ValidationError) -> str:
    mistake = error.errors()[0]
    keys = list(mistake["loc"])
    if keys[:1] == ["presets"] and keys[2:3] == ["agents"] and len(keys) > 3:
        del keys[2]  # The wrapper is optional, and most files have none.
    place = repr(".".join(map(str, keys))) if keys else "the top level"
    if mistake["type"] == "extra_forbidden":
        return f"slim has no setting {place}"
    if mistake["type"] == "missing":
        return f"{place} is missing"
    return place + mistake["msg"].removeprefix("Input").removeprefix("String").removeprefix("List")
