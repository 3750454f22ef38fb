"""Merge the layers of settings, and turn each mistake in one into a single clear line."""

import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from pydantic_core import CoreSchema, SchemaValidator, ValidationError
from pydantic_core import core_schema as core

from ambu.capabilities import CAPABILITIES
from ambu.errors import AmbuError, not_a_folder, reading_settings, unknown
from ambu.paths import user_settings_file
from ambu.settings import Settings, StationSettings

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 1 << 20
COMMAND_LINE = "the command line"

Layer = dict[str, Any]

_KEYS = [setting.name for setting in fields(Settings)]


def _schema(kind: Any, **limits: Any) -> CoreSchema:
    """On pydantic's core. A `TypeAdapter` would hold back the start of OpenCode by 70 ms."""
    origin, inner = get_origin(kind), get_args(kind)
    if NoneType in inner:
        return core.nullable_schema(_schema(inner[0], **limits))
    if origin is tuple:
        return core.tuple_schema([_schema(inner[0])], variadic_item_index=0)
    if origin is dict:
        return core.dict_schema(*map(_schema, inner))
    if origin is Literal:
        return core.literal_schema(list(inner))
    if kind is Path:
        text = core.union_schema([core.str_schema(), core.is_instance_schema(Path)])
        return core.no_info_after_validator_function(Path, text)
    if isinstance(kind, type) and is_dataclass(kind):
        schemas = {each.name: _schema(each.type, **each.metadata.get("limits", {})) for each in fields(kind)}
        table = {name: core.typed_dict_field(schema, required=False) for name, schema in schemas.items()}
        return core.no_info_after_validator_function(
            lambda values: kind(**values), core.typed_dict_schema(table)
        )
    if kind is float:
        return core.float_schema(allow_inf_nan=False, **limits)
    return (
        core.int_schema(**limits)
        if kind is int
        else core.bool_schema()
        if kind is bool
        else core.str_schema()
    )


_VALIDATOR = SchemaValidator(_schema(Settings))


@reading_settings()
def load_settings(
    flags: Mapping[str, object],
    defaults: Mapping[str, object] | None = None,
    *,
    resumed: Mapping[str, object] = {},
) -> Settings:
    """Strongest first: `flags`, a `resumed` run's, AMBU_*, `defaults`, the project's file, the user's."""
    given = [
        _checked(defaults or {}, "the arguments in tasks.py or noxfile.py", may_approve=True),
        *(_checked({key: value}, f"the variable {name}") for name, key, value in _variables()),
        _checked(resumed, "the run that is resumed"),
        _checked(flags, COMMAND_LINE, may_approve=True),
    ]
    root = _VALIDATOR.validate_python(_merged(given)).root
    if not root.is_dir():
        raise not_a_folder(root)
    merged = _merged([*_files(root), *given])
    settings: Settings = _VALIDATOR.validate_python({**merged, "workspace": root})
    if "model" in given[-1]:
        pinned = {name: replace(own, fallback_models=None) for name, own in settings.stations.items()}
        settings = replace(settings, stations=pinned, fallback_models=())
    return settings


def _variables() -> Iterator[tuple[str, str, str]]:
    """AMBU_MAX_COSTS is an error, as ignoring it would lift a budget. The workflow's AMBU_SOURCE is not."""
    for name, value in os.environ.items():
        if name.startswith("AMBU_") and value.strip():
            key = name.removeprefix("AMBU_").lower()
            if key in _KEYS:
                yield name, key, value
                continue
            from difflib import get_close_matches

            if get_close_matches(key, _KEYS, cutoff=0.8):
                raise unknown("variable", name, (f"AMBU_{known.upper()}" for known in _KEYS))


def _files(root: Path) -> Iterator[Layer]:
    yield _checked(_read(user_settings_file()), str(user_settings_file()))
    own, shared = root / "ambu.toml", root / "pyproject.toml"
    if own.exists():
        table = _read(own)
        yield _checked(_tool_table(table) or table, str(own))
    elif shared.is_file() and b"ambu" in (squeezed := shared.read_bytes().translate(None, b" \t\"'\0")):
        try:
            table = _read(shared)
        except AmbuError:
            if b"tool.ambu" in squeezed:
                raise
            return  # It holds no settings, and may be the very file that is to be repaired.
        yield _checked(_tool_table(table), f"[tool.ambu] of {shared}")


def _tool_table(table: Layer) -> Any:
    return table["tool"].get("ambu", {}) if isinstance(table.get("tool"), dict) else {}


def _read(path: Path) -> Layer:
    if not path.exists():
        return {}
    import tomllib

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise AmbuError(f"{path} is over the limit of 1 MB for a settings file. Shorten it.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise AmbuError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise AmbuError(f"Cannot read {path}: {error}. Correct the file.") from error


def _checked(values: Any, origin: str, *, may_approve: bool = False) -> Layer:
    layer = _normalized(values, Settings, origin)
    if isinstance(stations := layer.get("stations"), Mapping):
        layer["stations"] = {
            name: _normalized(table, StationSettings, f"[stations.{name}] of {origin}")
            for name, table in stations.items()
        }
    if "approve" in layer and not may_approve:
        raise AmbuError(f"Approval cannot come from {origin}. Remove it there, and pass --approve.")
    try:
        settings = _VALIDATOR.validate_python(layer)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(part for part in problem["loc"] if isinstance(part, str) and part != "str")
        name = "--" + key.replace("_", "-") if origin == COMMAND_LINE else key
        raise AmbuError(f"Bad value {problem['input']!r} for {name} in {origin}. {problem['msg']}.") from None
    if settings.approve:
        layer["approve"] = [_capability(name) for names in settings.approve for name in names.split(",")]
    return layer


def _capability(name: str) -> str:
    if (capability := name.strip().replace("-", "_")) not in CAPABILITIES:
        raise unknown("capability", name, CAPABILITIES)
    return capability


def _normalized(values: Any, model: type[Settings | StationSettings], origin: str) -> Layer:
    """Keys with `_` for `-`, and a list wherever one string stands for a list of one."""
    if not isinstance(values, Mapping):
        raise AmbuError(f"{origin} must be a table of settings, not {values!r}.")
    types = {setting.name: setting.type for setting in fields(model)}
    layer: Layer = {}
    for spelling, value in values.items():
        if (key := spelling.replace("-", "_")) not in types:
            raise unknown("setting", spelling, types, where=origin)
        if isinstance(value, bool) and types[key] is not bool:
            raise AmbuError(f"Bad value {value!r} for {spelling} in {origin}. It is not a switch.")
        if isinstance(value, str | Path) and _is_list(types[key]):
            value = [str(value)]
        if value is not None:
            layer[key] = value
            log.debug("Setting %s = %r, from %s.", key, value, origin)
    return layer


def _is_list(annotation: Any) -> bool:
    return any(get_origin(choice) is tuple for choice in (annotation, *get_args(annotation)))


def _merged(layers: list[Layer]) -> Layer:
    """Weakest first. A stronger layer's `model` for all stations beats a weaker layer's for one."""
    merged: Layer = {}
    stations: dict[str, Layer] = {}
    for layer in layers:
        for table in stations.values():
            for key in table.keys() & layer.keys():
                del table[key]
        for name, table in layer.get("stations", {}).items():
            stations.setdefault(name, {}).update(table)
        merged |= layer
    return {**merged, "stations": stations}
