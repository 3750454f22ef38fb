"""`version` and `stations`."""

from collections.abc import Iterator

from ambu import __version__
from ambu.cli.commands import Call, Exit
from ambu.configuration import load_settings
from ambu.opencode.installation import TESTED_VERSION
from ambu.opencode.user_config import read_user_config
from ambu.paths import state_dir, user_settings_file
from ambu.prompts.stations import Station, load_stations
from ambu.text import one_line, show, show_json, warn

SHOWN = ("model", "variant", "fallback_models", "escalate", "skills", "mcps")


def version(call: Call) -> Exit:
    if call.flags.get("json"):
        places = {"config": str(user_settings_file()), "state": str(state_dir())}
        show_json({"version": __version__, "opencode_tested": TESTED_VERSION, **places}, indent=2)
    else:
        show(f"ambu {__version__}")
    return Exit()


def stations(call: Call) -> Exit:
    settings = load_settings(call.flags, call.defaults)
    found, warnings = load_stations(settings, read_user_config(settings.root))
    warn(warnings)
    if settings.json:
        show_json({name: _as_json(station) for name, station in found.items()}, indent=2)
    else:
        show("\n".join(line for station in found.values() for line in _lines(station)))
    return Exit()


def _as_json(station: Station) -> dict[str, object]:
    values = {key: getattr(station, key) for key in ("autonomy", *SHOWN)}
    return {**values, "source": station.sources["model"], "sources": station.sources}


def _lines(station: Station) -> Iterator[str]:
    yield f"{one_line(station.name)} ({station.autonomy})"
    skills = [name if action == "allow" else f"!{name}" for name, action in station.skills.items()]
    for key in SHOWN:
        value = [name for name in skills if name != "!*"] if key == "skills" else getattr(station, key)
        text = ", ".join(value) if isinstance(value, list | tuple) else value
        if text or key == "model":
            yield f"  {key:<16}{one_line(text or 'what OpenCode picks')}  [{station.sources[key]}]"
