"""What slim 2.2 accepts in the sections of its config that Ambu reads.

The validator is built on pydantic's core: model classes would cost every dry run tens of milliseconds.
"""

from functools import cache, partial
from typing import Any

from pydantic_core import CoreSchema, PydanticCustomError, SchemaValidator
from pydantic_core import core_schema as core


def _table(*required: str, closed: bool = False, **fields: CoreSchema) -> CoreSchema:
    return core.typed_dict_schema(
        {name: core.typed_dict_field(schema, required=name in required) for name, schema in fields.items()},
        extra_behavior="forbid" if closed else "ignore",
    )


def _map(values: CoreSchema) -> CoreSchema:
    return core.dict_schema(values_schema=values)


def _one_of(*values: object) -> CoreSchema:
    return core.literal_schema(list(values))


def _either(expected: str, *choices: CoreSchema) -> CoreSchema:
    return core.union_schema(
        list(choices), custom_error_type="choice", custom_error_message=f"Input should be {expected}"
    )


def _number(least: float, most: float | None = None, *, step: int | None = None) -> CoreSchema:
    return core.float_schema(ge=least, le=most, multiple_of=step, strict=True)


def _text_or_none(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _model(identifier: CoreSchema) -> CoreSchema:
    item = core.union_schema([identifier, _table("id", id=identifier, variant=_TEXT)])
    return _either(
        '"provider/id", or a non-empty list of those and of {"id", "variant"} objects',
        identifier,
        core.list_schema(item, min_length=1),
    )


_ANYTHING = core.any_schema()
_FLAG = core.bool_schema(strict=True)
_TEXT = core.str_schema()
_FILLED = core.str_schema(min_length=1)
_NAMES = core.list_schema(_TEXT)
_ACTION = _one_of("ask", "allow", "deny")
_PLAIN_PERMISSIONS = ("todowrite", "question", "webfetch", "websearch", "codesearch", "doom_loop")


def _agent(**own_fields: CoreSchema) -> CoreSchema:
    rules = core.typed_dict_schema(
        {name: core.typed_dict_field(_ACTION, required=False) for name in _PLAIN_PERMISSIONS},
        extra_behavior="allow",
        extras_schema=core.union_schema([_ACTION, _map(_ACTION)]),
    )
    return _table(
        closed=True,
        model=_model(_TEXT),
        inheritModelFrom=_one_of("session", "orchestrator"),
        variant=core.no_info_plain_validator_function(_text_or_none),
        temperature=_number(0, 2),
        skills=_NAMES,
        skills_add=_NAMES,
        skills_remove=_NAMES,
        skills_include_local=_FLAG,
        mcps=_NAMES,
        prompt=_FILLED,
        options=_map(_ANYTHING),
        displayName=_FILLED,
        description=_FILLED,
        color=_either(
            "#RRGGBB or the name of a theme colour",
            core.str_schema(pattern="^#[0-9a-fA-F]{6}$"),
            _one_of("primary", "secondary", "accent", "success", "warning", "error", "info"),
        ),
        permission=_either("ask, allow, deny or a table of those", _ACTION, rules),
        **own_fields,
    )


def _agents() -> CoreSchema:
    return core.typed_dict_schema(
        {"orchestrator": core.typed_dict_field(_agent(), required=False)},
        extra_behavior="allow",
        extras_schema=_agent(orchestratorPrompt=_FILLED),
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
def validator() -> SchemaValidator:
    """Gives the known keys, each preset as `{"extends", "agents"}` and a useless `disabled_*` as None."""
    agents = _agents()
    preset = _table(closed=True, extends=_FILLED, agents=agents)
    wrap_preset = partial(_wrap_preset, SchemaValidator(_agent()))
    disabled = core.no_info_before_validator_function(_disabled, core.nullable_schema(_NAMES))
    return SchemaValidator(
        _table(
            closed=False,
            preset=_TEXT,
            presets=_map(core.no_info_before_validator_function(wrap_preset, preset)),
            agents=agents,
            fallback=_table(
                closed=True,
                enabled=_FLAG,
                **dict.fromkeys(("maxRetries", "initialRetryDelayMs", "retryDelayMs"), _number(0, step=1)),
                **dict.fromkeys(("timeoutMs", "retry_on_empty", "runtimeOverride"), _ANYTHING),
            ),
            **{f"disabled_{kind}": disabled for kind in ("agents", "skills")},
            council=_ANYTHING,  # Only whether it is there matters.
        )
    )
