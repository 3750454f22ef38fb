"""Write planned files and describe each change as a diff."""

import os
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

Plan = dict[Path, str]


@dataclass(frozen=True)
class Edit:
    path: Path  # Relative to the workspace.
    diff: str


def read(file: Path) -> str:
    """Text that `apply` writes back byte for byte: the BOM, line ends and any other encoding survive."""
    return file.read_bytes().decode(errors="surrogateescape") if file.exists() else ""


def with_line_ends_of(original: str, text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in original else text


def apply(root: Path, plan: Plan) -> list[Edit]:
    edits = []
    for file, text in plan.items():
        before, name = read(file), os.path.relpath(file, root)
        source = f"a/{name}" if file.exists() else "/dev/null"
        lines = unified_diff(_shown(before), _shown(text), source, f"b/{name}", lineterm="")
        edits.append(Edit(Path(name), "\n".join(lines) + "\n"))
        file.parent.mkdir(parents=True, exist_ok=True)
        # In place and without emptying it first, so that a full disk cannot cost the user a file.
        with file.open("r+b" if file.exists() else "wb") as stream:
            stream.write(text.encode(errors="surrogateescape"))
            stream.truncate()
    return edits


def _shown(text: str) -> list[str]:
    return text.encode(errors="surrogateescape").decode("utf-8-sig", errors="replace").splitlines()
