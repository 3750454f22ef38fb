"""What slim 2.2 accepts in a config file.

A mistake in any section makes slim drop the whole file, so the sections that Ambu never uses are checked too.
The validator is built on pydantic's core: model classes would cost every dry run tens of milliseconds.
"""

from functools import cache, partial
from typing import Any

from pydantic_core import CoreSchema, PydanticCustomError, SchemaValidator
from pydantic_core import core_schema as core

_MAX_TIMER_MS = 2**31 - 1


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


def _whole(least: int, most: int | None = None) -> CoreSchema:
    return _number(least, most, step=1)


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
_FULL_MODEL_ID = core.str_schema(pattern=r"^[^/\s]+/.+$")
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


def _councillors(seats: Any) -> Any:
    """Old files nest the seats under `councillors` and name a `master`, which slim skips."""
    if not isinstance(seats, dict) or not isinstance(nested := seats.get("councillors", {}), dict):
        return seats
    return {name: seat for name, seat in seats.items() if name not in {"master", "councillors"}} | nested


def _disabled(names: Any) -> Any:
    return names if isinstance(names, list) else [names] if isinstance(names, str) else None


def _unused_sections() -> dict[str, CoreSchema]:
    limit = _whole(0, 1000)
    councillor = _table("model", model=_model(_FULL_MODEL_ID), variant=_TEXT, prompt=_TEXT)
    inner_folder = r"^(?![\\/]|[A-Za-z]:[\\/]|(.*[\\/])?\.\.([\\/]|$)).+$"
    return {
        **dict.fromkeys(("setDefaultAgent", "compactSidebar", "stripOrchestratorModel", "autoUpdate"), _FLAG),
        "image_routing": _one_of("auto", "direct"),
        "webfetch": _table(closed=True, enabled=_FLAG, model=_model(_TEXT)),
        "council": _table(
            "presets",
            presets=_map(core.no_info_before_validator_function(_councillors, _map(councillor))),
            default_preset=_TEXT,
        ),
        "interview": _table(
            maxQuestions=_whole(1, 10),
            outputFolder=core.str_schema(
                pattern=inner_folder, strip_whitespace=True, regex_engine="python-re"
            ),
            autoOpenBrowser=_FLAG,
            port=_whole(0, 65535),
            dashboard=_FLAG,
        ),
        "companion": _table(
            enabled=_FLAG,
            binaryPath=_FILLED,
            position=_one_of("bottom-right", "bottom-left", "top-right", "top-left"),
            size=_one_of("small", "medium", "large"),
            gifPack=_one_of("default"),
            loopStyle=_one_of("classic", "smooth"),
            speed=_number(0.25, 4),
            debug=_FLAG,
        ),
        "backgroundJobs": _table(
            strategy=_one_of("latest", "checkpoint-compatible"),
            maxSessionsPerAgent=_whole(1, 10),
            maxContextLines=_whole(0, 500_000),
            readContextMinLines=limit,
            readContextMaxFiles=_whole(0, 50),
            maxRetainedSnapshots=_whole(1, 100),
            orchestratorWake=_table(
                enabled=_FLAG,
                intervalMs=_whole(60_000, _MAX_TIMER_MS),
                mode=_one_of("auto", "todo", "children"),
                wakeOnTerminalPublication=_FLAG,
                publicationWakeMinIntervalMs=_whole(1000, _MAX_TIMER_MS),
            ),
            wallClockTimeoutMs=_either("0, or 60000 and up", _whole(0, 0), _whole(60_000, _MAX_TIMER_MS)),
            abortGraceMs=_whole(1000, 60_000),
            stopConfirmationMs=_whole(1000, 60_000),
            concurrency=_table(
                closed=True,
                defaultConcurrency=limit,
                providerConcurrency=_map(limit),
                modelConcurrency=_map(limit),
            ),
            sameProviderPolicy=_map(_one_of("foreground")),
            waitForUserGuard=_FLAG,
        ),
        "acpAgents": _map(
            _table(
                "command",
                closed=True,
                **dict.fromkeys(("command", "cwd", "description", "prompt", "orchestratorPrompt"), _FILLED),
                args=_NAMES,
                env=_map(_TEXT),
                wrapperModel=_FULL_MODEL_ID,
                timeoutMs=_whole(0, _MAX_TIMER_MS),
                permissionMode=_one_of("ask", "allow", "reject"),
            )
        ),
    }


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
                **dict.fromkeys(("maxRetries", "initialRetryDelayMs", "retryDelayMs"), _whole(0)),
                **dict.fromkeys(("timeoutMs", "retry_on_empty", "runtimeOverride"), _ANYTHING),
            ),
            **{f"disabled_{kind}": disabled for kind in ("agents", "mcps", "skills", "tools")},
            **_unused_sections(),
        )
    )
