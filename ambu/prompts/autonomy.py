"""What each built-in station may do to the workspace."""

from typing import Literal

Autonomy = Literal["read_only", "workspace_write"]

AUTONOMY: dict[str, Autonomy] = {
    "oracle": "read_only",
    "fixer": "workspace_write",
    "coder": "workspace_write",
    "designer": "read_only",
    "librarian": "read_only",
    "explorer": "read_only",
}
