"""The stored form of a run. A change to these types needs a new FORMAT and a tested migration."""

from dataclasses import dataclass
from typing import Any

from ambu.loop.history import History

FORMAT = 2


@dataclass(kw_only=True)
class Record:
    format: int = FORMAT
    task_id: str
    workspace: str
    started_at: str
    pid: int | None
    goal: str
    settings: dict[str, Any]
    history: History
