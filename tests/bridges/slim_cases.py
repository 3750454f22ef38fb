"""Lay out a slim configuration in a scratch home and project."""

import json
from pathlib import Path

CASES = [json.loads(line) for line in Path(__file__).with_suffix(".jsonl").read_text().splitlines()]
"""`expect` is what the published plugin gives for `files` and `env`; None for an unregistered agent."""


def lay_out(files, env, home, project):
    """Write `files`, and return the environment. In both, `~/` is the home and `./` the project."""

    def place(text):
        base = {"~/": home, "./": project}.get(text[:2])
        return str(base / text[2:]) if base else text

    for name, content in files.items():
        path = Path(place(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return {"HOME": str(home)} | {name: place(value) for name, value in env.items()}
