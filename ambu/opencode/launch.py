"""The command line and environment of one `opencode run`."""

import json
import os
import shlex
import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ambu.bridges.slim import BUILT_IN_SERVERS, allowed_servers
from ambu.errors import AmbuError
from ambu.opencode import catalog, installation
from ambu.opencode.leftovers import Leftovers, saved_output_stem
from ambu.opencode.permissions import permissions
from ambu.opencode.user_config import HOSTED_PROVIDER, Config, UserConfig, merge, recent_models_file
from ambu.paths import templates_dir
from ambu.process import INSIDE_RUN, SESSIONS_FILE
from ambu.prompts.stations import Station

MAX_VARIABLE_BYTES = 128_000
UNUSED_TABLES = ("agent", "mode", "command")
# A config that defined an agent of the same name could add to its permissions.
AGENT_SUFFIX = os.urandom(4).hex()
SWITCHES = {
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
    leftovers: Leftovers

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
        return f"ambu-{self.station.name}-{AGENT_SUFFIX}"

    def argv(self) -> list[str]:
        options = {"agent": self.agent, "model": self.model, "variant": self.station.variant}
        options |= {"dir": str(self.folder), "title": self.leftovers.session_title}
        flags = [f"--{name}={value}" for name, value in options.items() if value]
        return [str(self.program), "run", "--format=json", "--print-logs", "--log-level=ERROR", *flags]

    def environment(self, scratch: Path, link: dict[str, Any]) -> dict[str, str]:
        """What OpenCode gets on top of the user's environment. The agent's shell gets none of it."""
        small_catalog = catalog.small_catalog(self.model, self.config)
        models = _catalog_variables(small_catalog, scratch)
        # Undone by the plugin as it loads, so that MCP servers and provider packages never see them.
        start_only = {"XDG_STATE_HOME": str(scratch), "TMPDIR": str(scratch), **ENGINE_TUNING}
        start_only |= dict.fromkeys(self.config.carried_variables, "")
        remove = self.leftovers.unwanted_in(self.folder)
        (state := scratch / "opencode").mkdir()
        (state / "model.json").symlink_to(recent_models_file())
        # With any plugin, OpenCode first installs an npm package for it, which the guard does not need.
        if not self.config.has_plugins:
            start_only["npm_config_offline"] = "true"
            if "OPENCODE_DISABLE_MODELS_FETCH" in models:
                # A file in place of its lock folder makes that install fail 0.15 s sooner.
                (state / "locks").touch()
                remove.append(state / "locks")
        plan = {
            **link,
            "agent": self.agent,
            "grants": None if self.config.is_remote else self.grants(),
            "shell": self._shell(scratch),
            "disabled": self._unused_providers(trimmed=small_catalog is not None),
            "remove": list(map(str, remove)),
            "restore": {name: os.environ.get(name) for name in start_only},
        }
        return {
            **SWITCHES,
            **start_only,
            **models,
            # Runs that share a new database lock each other out.
            **({} if self.config.console_login else {"OPENCODE_DB": ":memory:"}),
            **({} if self.uses_skills else {"OPENCODE_DISABLE_EXTERNAL_SKILLS": "1"}),
            "OPENCODE_CONFIG_CONTENT": _as_config_text(self._config()),
            SESSIONS_FILE: str(scratch / "sessions"),
            "_AMBU_PLAN": json.dumps(plan),
        }

    def base_environment(self) -> dict[str, str]:
        return {**os.environ, "PATH": installation.search_path(), "PWD": str(self.folder), INSIDE_RUN: "1"}

    def grants(self) -> dict[str, Any]:
        rules = permissions(self.station, self.config, self.servers)
        definition = {"mode": "primary", "prompt": _station_prompt(self.station), "permission": rules}
        return {"definition": definition, "servers": self.servers}

    def with_resolved(self, config: Config) -> "Launch":
        """With the rules and servers that OpenCode has after fetching an organisation's config."""
        merged = {**self.config.merged, "tools": {}, **config}
        return replace(self, config=replace(self.config, merged=merged))

    def _unused_providers(self, *, trimmed: bool) -> list[str]:
        in_use = {model.partition("/")[0] for model in self.config.models_in_use(str(self.model))}
        # OpenCode hands each login's catalog entry to that provider's loader, which crashes on none.
        unused = self.config.providers if trimmed and not self.config.has_plugins else set()
        return sorted((unused if self.config.hosted_login else unused | {HOSTED_PROVIDER}) - in_use)

    def _shell(self, scratch: Path) -> str | None:
        """A script that starts the relay. It has the real shell's name, which OpenCode tells the model."""
        chosen = str(self.config.merged.get("shell") or os.environ.get("SHELL", ""))
        usable = Path(chosen).name not in ("fish", "nu") and shutil.which(chosen)  # As OpenCode chooses
        real = Path(usable or shutil.which("bash") or "/bin/sh").absolute()
        limits = {"max_bytes": 51200, "max_lines": 2000} | self.config.table("tool_output")
        relay = [sys.executable, "-I", "-S", Path(__file__).with_name("relay.py"), scratch / "sessions"]
        relay += [saved_output_stem(scratch), limits["max_bytes"], limits["max_lines"], real]
        script = scratch / real.name
        script.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(map(str, relay))} "$@"\n'))
        script.chmod(0o700)
        return str(script) if os.access(script, os.X_OK) else None  # The disk may be mounted noexec.

    def _config(self) -> Config:
        carried = {key: value for key, value in self.config.carried.items() if key not in UNUSED_TABLES}
        if compaction := self.config.carried.get("agent", {}).get("compaction"):
            carried["agent"] = {"compaction": compaction}
        ours = {
            "agent": {self.agent: {"mode": "primary", "permission": {"*": "deny"}}},
            "default_agent": self.agent,
            "experimental": {"continue_loop_on_deny": True},
            "plugin": [(templates_dir() / "opencode" / "guard.js").as_uri()],
            "share": "disabled",
            "snapshot": False,
        }
        return merge(carried, ours)


def _catalog_variables(small_catalog: dict[str, Any] | None, scratch: Path) -> dict[str, str]:
    if small_catalog is None:
        return {}
    (scratch / "models.json").write_text(json.dumps(small_catalog))
    fetch = {} if catalog.needs_refresh() else {"OPENCODE_DISABLE_MODELS_FETCH": "1"}
    return {"OPENCODE_MODELS_PATH": str(scratch / "models.json"), **fetch}


def _station_prompt(station: Station) -> str:
    """Plain files, not templates: this is needed before OpenCode can start."""
    prompts = templates_dir() / "prompts"
    built_in = prompts / f"{station.name}.md"
    role = station.prompt or (built_in.read_text() if built_in.is_file() else f"You are {station.name}.")
    return f"{role.strip()}\n\n{(prompts / f'{station.autonomy}.md').read_text()}"


def _as_config_text(config: Config) -> str:
    """OpenCode expands `{env:X}` and `{file:X}` anywhere in config text, but not behind a JSON escape."""
    text = json.dumps(config).replace("{env:", r"\u007benv:").replace("{file:", r"\u007bfile:")
    if len(text) > MAX_VARIABLE_BYTES:
        raise AmbuError("The project's OpenCode config is over 128 kB. Move providers to the global one.")
    return text
