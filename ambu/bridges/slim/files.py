"""Read slim's files: its config, as far as slim 2.2 accepts it, agents' prompts and the project's skills."""

import errno
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn

import jsonc  # type: ignore[import-untyped, unused-ignore]
import regex
from pydantic_core import CoreSchema, PydanticCustomError, SchemaValidator, ValidationError
from pydantic_core import core_schema as core

from ambu.errors import AmbuError

MAX_FILE_BYTES = 1_000_000


def read_config(path: Path, environ: Mapping[str, str]) -> dict[str, Any]:
    """The file's settings. Raises AmbuError, which never quotes a value, when slim would drop the file."""
    try:
        parsed = jsonc.loads(_expand(_read(path), environ), parse_constant=_refuse_constant)
        config: dict[str, Any] = _validator().validate_python(parsed)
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


def _table(*required: str, closed: bool = False, others: Any = None, **fields: CoreSchema) -> CoreSchema:
    """Other keys must fit `others`. Without that they are dropped, or refused if it is `closed`."""
    return core.typed_dict_schema(
        {name: core.typed_dict_field(schema, required=name in required) for name, schema in fields.items()},
        extra_behavior="allow" if others else "forbid" if closed else "ignore",
        extras_schema=others,
    )


_ANYTHING = core.any_schema()
_FLAG = core.bool_schema(strict=True)
_TEXT = core.str_schema()
_FILLED = core.str_schema(min_length=1)
_NAMES = core.list_schema(_TEXT)
_RETRY_KEYS = "maxRetries initialRetryDelayMs retryDelayMs timeoutMs retry_on_empty runtimeOverride"
_MODEL = core.union_schema(
    [
        _TEXT,
        core.list_schema(core.union_schema([_TEXT, _table("id", id=_TEXT, variant=_TEXT)]), min_length=1),
    ],
    custom_error_type="choice",
    custom_error_message='Input should be "provider/id", or a non-empty list of models',
)


def _agent(**own_fields: CoreSchema) -> CoreSchema:
    """Slim drops the whole file for an unknown key, such as `reasoningEffort`."""
    return _table(
        closed=True,
        model=_MODEL,
        inheritModelFrom=core.literal_schema(["session", "orchestrator"]),
        variant=core.no_info_plain_validator_function(
            lambda value: value if isinstance(value, str) else None
        ),
        temperature=core.float_schema(ge=0, le=2, strict=True),
        skills_include_local=_FLAG,
        **dict.fromkeys(("skills", "skills_add", "skills_remove", "mcps"), _NAMES),
        **dict.fromkeys(("prompt", "displayName"), _FILLED),
        **dict.fromkeys(("permission", "options", "description", "color"), _ANYTHING),
        **own_fields,
    )


def _wrap_preset(agent: SchemaValidator, preset: Any) -> Any:
    """Bring a preset that lists its agents directly into the `{"extends", "agents"}` form."""
    if not isinstance(preset, dict):
        return preset
    agents = dict(preset)
    parent = {"extends": agents.pop("extends")} if not isinstance(agents.get("extends", {}), dict) else {}
    if agents == {"agents": {}}:
        # To slim this is both an empty wrapper and an agent called "agents", and it refuses to choose.
        raise PydanticCustomError("ambiguous", 'Input should not have an empty "agents"')
    if "agents" in agents and not agent.isinstance_python(agents["agents"]):
        return preset
    return parent | {"agents": agents}


def _disabled(names: Any) -> Any:
    return names if isinstance(names, list) else [names] if isinstance(names, str) else None


@cache
def _validator() -> SchemaValidator:
    """Gives the keys that Ambu reads, and each preset as `{"extends", "agents"}`.

    Built on pydantic's core, since model classes would cost every dry run tens of milliseconds.
    """
    agents = _table(others=_agent(orchestratorPrompt=_FILLED), orchestrator=_agent())
    preset = _table(closed=True, extends=_FILLED, agents=agents)
    wrap_preset = partial(_wrap_preset, SchemaValidator(_agent()))
    disabled = core.no_info_before_validator_function(_disabled, core.nullable_schema(_NAMES))
    return SchemaValidator(
        _table(
            preset=_TEXT,
            presets=core.dict_schema(
                values_schema=core.no_info_before_validator_function(wrap_preset, preset)
            ),
            agents=agents,
            fallback=_table(closed=True, enabled=_FLAG, **dict.fromkeys(_RETRY_KEYS.split(), _ANYTHING)),
            disabled_agents=disabled,
            disabled_skills=disabled,
            council=_ANYTHING,  # Only whether it is there matters.
        )
    )
