"""The command line and environment of one `opencode run`."""

import json
import os
import secrets
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ambu.bridges.slim import BUILT_IN_SERVERS, allowed_servers
from ambu.errors import AmbuError
from ambu.opencode import catalog, installation
from ambu.opencode.config_files import Config, merge
from ambu.opencode.permissions import permissions
from ambu.opencode.traces import Traces
from ambu.opencode.user_config import HOSTED_PROVIDER, UserConfig, recent_models_file
from ambu.paths import templates_dir
from ambu.process import INSIDE_RUN
from ambu.prompts.stations import Station

MAX_VARIABLE_BYTES = 128_000
UNUSED_TABLES = ("agent", "mode", "command")
SWITCHES = {
    "OPENCODE_DB": ":memory:",  # Runs that share a new database lock each other out.
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
    "OPENCODE_DISABLE_FFF": "1",  # A file index would go stale while OpenCode waits for its round.
    "OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER": "1",
    "OPENCODE_EXPERIMENTAL_CODE_MODE": "0",  # It calls tools where the guard would not see them.
    "OPENCODE_PURE": "0",  # The guard is a plugin.
}
# In so short a life, the top optimising compiler and early garbage collection only slow things down.
ENGINE_TUNING = {"BUN_JSC_useFTLJIT": "0", "BUN_JSC_largeHeapSize": str(256 << 20)}


@dataclass(frozen=True)
class Launch:
    program: Path
    folder: Path
    station: Station
    model: str | None
    config: UserConfig
    traces: Traces

    @property
    def servers(self) -> list[str]:
        return allowed_servers(self.station.mcps, [*self.config.table("mcp"), *BUILT_IN_SERVERS])

    @property
    def has_servers(self) -> bool:
        return any(self.config.table("mcp").get(name, {}).get("type") == "local" for name in self.servers)

    @property
    def uses_skills(self) -> bool:
        return "allow" in self.station.skills.values()

    @property
    def agent(self) -> str:
        return f"ambu-{self.station.name}-{_AGENT_SUFFIX}"

    def argv(self) -> list[str]:
        options = {"format": "json", "title": "ambu", "agent": self.agent, "dir": str(self.folder)}
        chosen = {"model": self.model, "variant": self.station.variant, "log-level": "ERROR"}
        flags = [f"--{name}={value}" for name, value in (options | chosen).items() if value]
        return [str(self.program), "run", *flags, "--print-logs"]

    def environment(self, scratch: Path, link: dict[str, Any]) -> dict[str, str]:
        """What OpenCode gets on top of the user's environment. The agent's shell gets none of it."""
        models = self._catalog(scratch)
        # Undone by the plugin as it loads, so that MCP servers and provider packages never see them.
        start_only = {"XDG_STATE_HOME": str(scratch), **ENGINE_TUNING}
        start_only |= dict.fromkeys(self.config.carried_variables, "")
        remove = self.traces.unwanted_in(self.folder)
        (state := scratch / "opencode").mkdir()
        (state / "model.json").symlink_to(recent_models_file())
        # With any plugin, OpenCode first installs an npm package for it, which the guard does not need.
        if not self.config.has_plugins:
            start_only["npm_config_offline"] = "true"
            if "OPENCODE_DISABLE_MODELS_FETCH" in models:
                # With a file in place of its locks, it gives up 0.15 s sooner. A fetch would need them.
                (state / "locks").touch()
                remove.append(state / "locks")
        plan = {
            **link,
            "agent": self.agent,
            "definition": self._definition(),
            "servers": self.servers,
            "descriptions": tomllib.loads((templates_dir() / "opencode" / "tools.toml").read_text()),
            "remove": list(map(str, remove)),
            "restore": {name: os.environ.get(name) for name in start_only},
        }
        return {
            **SWITCHES,
            **start_only,
            **models,
            **({} if self.uses_skills else {"OPENCODE_DISABLE_EXTERNAL_SKILLS": "1"}),
            "OPENCODE_CONFIG_CONTENT": _as_config_text(self._config()),
            "TMPDIR": str(scratch),
            "_AMBU_PLAN": json.dumps(plan),
        }

    def base_environment(self) -> dict[str, str]:
        return {**os.environ, "PATH": installation.search_path(), "PWD": str(self.folder), INSIDE_RUN: "1"}

    def _definition(self) -> dict[str, Any]:
        rules = permissions(self.station, self.config, self.servers)
        return {"mode": "primary", "prompt": station_prompt(self.station), "permission": rules}

    def _config(self) -> Config:
        carried = {key: value for key, value in self.config.carried.items() if key not in UNUSED_TABLES}
        disabled = list(self.config.merged.get("disabled_providers", ()))
        if not (self.config.hosted_login or str(self.model).startswith(f"{HOSTED_PROVIDER}/")):
            disabled.append(HOSTED_PROVIDER)
        ours = {
            "agent": {self.agent: {"mode": "primary", "permission": {"*": "deny"}}},
            "default_agent": self.agent,
            "disabled_providers": disabled,
            "experimental": {"continue_loop_on_deny": True},
            "plugin": [(templates_dir() / "opencode" / "guard.js").as_uri()],
            "share": "disabled",
            "snapshot": False,
        }
        return merge(carried, ours)

    def _catalog(self, scratch: Path) -> dict[str, str]:
        if (text := catalog.small_catalog(self.model, self.config)) is None:
            return {}
        (scratch / "models.json").write_text(text)
        fetch = {} if catalog.needs_refresh() else {"OPENCODE_DISABLE_MODELS_FETCH": "1"}
        return {"OPENCODE_MODELS_PATH": str(scratch / "models.json"), **fetch}


# A config that defined an agent of the same name could add to its permissions.
_AGENT_SUFFIX = secrets.token_hex(4)


def station_prompt(station: Station) -> str:
    """Plain files, not templates: this is needed before OpenCode can start."""
    prompts = templates_dir() / "prompts"
    role = station.prompt or (
        own.read_text() if (own := prompts / f"{station.name}.md").is_file() else f"You are {station.name}."
    )
    return f"{role.strip()}\n\n{(prompts / f'{station.autonomy}.md').read_text()}"


def _as_config_text(config: Config) -> str:
    """OpenCode expands `{env:X}` and `{file:X}` anywhere in config text, but not behind a JSON escape."""
    text = json.dumps(config).replace("{env:", r"\u007benv:").replace("{file:", r"\u007bfile:")
    if len(text) > MAX_VARIABLE_BYTES:
        raise AmbuError("The project's OpenCode config is over 128 kB. Move providers to the global one.")
    return text
