"""The user's own OpenCode set-up, read and merged as OpenCode does: asking OpenCode takes two seconds."""

import glob
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import regex

from ambu.errors import AmbuError, reading_settings
from ambu.opencode.logins import has_console_login, provider_logins, read_state
from ambu.paths import folders_up, project_folders_up, xdg

HOSTED_PROVIDER = "opencode"
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
PLUGIN_FILES = "plugin*/*.[jt]s"
SECRET_NAME = r"(?i)(?:key|token|secret|password|authorization|auth|cookie)$"
MANAGED_FOLDERS = (Path("/etc/opencode"), Path("/Library/Application Support/opencode"))

_COMMENT_OR_REFERENCE = r"(?m)^[ \t]*//.*|\{env:(?<variable>[^}]+)\}|\{file:(?<file>[^}]+)\}"
_FILE_NAMES = ("opencode.json", "opencode.jsonc")
_SHAPES: dict[str, tuple[type, type]] = {
    "provider": (dict, dict),
    "mcp": (dict, dict),
    "agent": (dict, dict),
    "instructions": (list, str),
    "disabled_providers": (list, str),
    "plugin": (list, object),
}

Config = dict[str, Any]


@dataclass(frozen=True)
class UserConfig:
    """OpenCode is told to skip the project's files, since it would rewrite them and install beside them."""

    merged: Config
    carried: Config  # What Ambu must therefore hand to it
    carried_variables: tuple[str, ...] = ()  # They name files that are in `carried`.
    folders: tuple[Path, ...] = ()  # Those that OpenCode reads for itself
    logins: dict[str, str] = field(default_factory=dict)  # Each provider's kind of login
    console_login: bool = False

    def table(self, key: str) -> Config:
        return value if isinstance(value := self.merged.get(key), dict) else {}

    @property
    def is_remote(self) -> bool:
        """Whether an organisation's server adds config, which only OpenCode can fetch."""
        return self.console_login or "wellknown" in self.logins.values()

    @property
    def has_plugins(self) -> bool:
        found = any(any(folder.glob(PLUGIN_FILES)) for folder in self.folders)
        return found or self.is_remote or bool(self.merged.get("plugin"))

    @property
    def providers(self) -> set[str]:
        """Those that are set up by a login or in the config."""
        return {*self.logins, *self.table("provider")}

    @property
    def hosted_login(self) -> bool:
        """Without one, OpenCode's hosted provider is anonymous, and takes code from anyone."""
        has_key = bool(os.environ.get("OPENCODE_API_KEY"))
        return has_key or self.console_login or HOSTED_PROVIDER in self.providers

    def models_in_use(self, model: str) -> list[str]:
        """A long conversation is summarised, maybe by another model."""
        return [model, str(self.table("agent").get("compaction", {}).get("model") or model)]

    @property
    def default_model(self) -> str | None:
        """None leaves the choice to OpenCode, among the providers that the user has set up."""
        agent = self.table("agent").get(self.merged.get("default_agent", "build"), {})
        # The console's config outranks the user's.
        if model := agent.get("model") or (not self.console_login and self.merged.get("model")):
            return str(model)
        if self.is_remote:
            return None
        # OpenCode takes the latest model that still exists. For a provider that is keyed only in the
        # environment, Ambu cannot tell whether it does.
        for recent in read_state(recent_models_file()).get("recent", ()):
            provider, model = recent.get("providerID"), recent.get("modelID")
            if provider in self.logins or model in self.table("provider").get(provider, {}).get("models", ()):
                return f"{provider}/{model}"
            if provider != HOSTED_PROVIDER:
                break
        return None

    def secrets(self) -> Iterator[str]:
        """Keys and tokens in providers' options, and in MCP servers' headers and environments."""
        tables = [*(each.get("options", {}) for each in self.table("provider").values()), self.table("mcp")]
        while tables:
            for name, value in tables.pop().items():
                if isinstance(value, dict):
                    tables.append(value)
                elif isinstance(value, str) and regex.search(SECRET_NAME, name):
                    # Local servers take any word, such as `ollama`. Hiding it would only mangle other text.
                    word = "".join(value.split()[-1:])  # Without the `Bearer`
                    if not regex.fullmatch(r"[A-Za-z-]{0,12}|[~/].*", word):
                        yield word


def recent_models_file() -> Path:
    return xdg("STATE") / "opencode" / "model.json"


@reading_settings()
def read_user_config(root: Path) -> UserConfig:
    """The layers in OpenCode's order, weakest first."""
    env = os.environ
    folders = [] if env.get("OPENCODE_DISABLE_PROJECT_CONFIG") in ("1", "true") else folders_up(root)
    home = Path.home() / ".opencode"
    project = [folder / ".opencode" for folder in folders if folder / ".opencode" != home]
    extra = [root / env["OPENCODE_CONFIG_DIR"]] if env.get("OPENCODE_CONFIG_DIR") else []
    named = [_read_file(root / env["OPENCODE_CONFIG"])] if env.get("OPENCODE_CONFIG") else []
    variables = ["OPENCODE_CONFIG"] if named else []
    if extra and project_folders_up(root)[-1] in extra[0].parents:
        project, extra, variables = [*project, *extra], [], [*variables, "OPENCODE_CONFIG_DIR"]
    global_files = [xdg("CONFIG") / "opencode" / name for name in ("config.json", *_FILE_NAMES)]
    inline = _parse(env.get("OPENCODE_CONFIG_CONTENT", ""), root, "OPENCODE_CONFIG_CONTENT")
    carried = merge(*named, *_read_folders(*reversed(folders), *project, home, *extra), inline)
    forced = {"permission": _parse(env.get("OPENCODE_PERMISSION", ""), root, "OPENCODE_PERMISSION")}
    merged = merge(*map(_read_file, global_files), carried, *_read_folders(*MANAGED_FOLDERS), forced)
    discovered = {
        "instructions": list(_instructions(merged.get("instructions", ()), folders)),
        "plugin": [file.as_uri() for folder in project for file in sorted(folder.glob(PLUGIN_FILES))],
    }
    if skills := [str(found) for folder in project for found in sorted(folder.glob("skill*/"))]:
        carried = merge(carried, {"skills": {"paths": [*merged.get("skills", {}).get("paths", ()), *skills]}})
    return UserConfig(
        merge(merged, discovered),
        merge(carried, discovered),
        tuple(variables),
        folders=(xdg("CONFIG") / "opencode", home, *extra),
        logins=provider_logins(),
        console_login=has_console_login(),
    )


def _instructions(patterns: list[str], folders: list[Path]) -> Iterator[str]:
    """With project files off, OpenCode finds AGENTS.md and relative `instructions` only by full path."""
    for name in INSTRUCTION_FILES:
        if found := [str(folder / name) for folder in folders if (folder / name).is_file()]:
            yield from found
            break
    for pattern in patterns:
        if pattern and not pattern.startswith(("/", "~/", "http://", "https://")):
            for folder in folders:
                found = glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True)  # noqa: PTH207
                yield from (str(folder / name) for name in sorted(found))


def merge(*layers: Mapping[str, Any]) -> Config:
    """Weakest first. Tables merge deeply, and the lists of instructions and plugins add up."""
    merged: Config = {}
    for key, value in (item for layer in layers for item in layer.items()):
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            value = merge(merged[key], value)
        elif key in ("instructions", "plugin") and isinstance(value, list) and key in merged:
            value = [*merged[key], *(item for item in value if item not in merged[key])]
        merged[key] = value
    return merged


def _read_folders(*folders: Path) -> Iterator[Config]:
    return (_read_file(folder / name) for folder in folders for name in _FILE_NAMES)


def _read_file(path: Path) -> Config:
    if not path.is_file():
        return {}
    return _parse(path.read_text(encoding="utf-8-sig", errors="replace"), path.parent, str(path))


def _parse(text: str, folder: Path, origin: str) -> Config:
    if not text.strip():
        return {}
    import jsonc

    def expand(match: regex.Match[str]) -> str:
        if match["variable"]:
            return json.dumps(os.environ.get(match["variable"], ""))[1:-1]
        if match["file"]:
            return json.dumps((folder / Path(match["file"]).expanduser()).read_text().strip())[1:-1]
        return match[0]

    try:
        if "{env:" in text or "{file:" in text:
            text = regex.sub(_COMMENT_OR_REFERENCE, expand, text)
        config: Config = jsonc.loads(text)
    except (OSError, ValueError) as error:
        raise AmbuError(f"Cannot read OpenCode's config in {origin}: {error}. Correct it.") from error
    if misshapen := _misshapen(config):
        raise AmbuError(f"In {origin}, {misshapen} has the wrong type for OpenCode. Correct it.")
    if plugins := config.get("plugin"):
        config["plugin"] = [_anchored(plugin, folder) for plugin in plugins]
    return config


def _misshapen(config: Any) -> str | None:
    """Only the parts that Ambu reads. OpenCode validates the rest."""
    if not isinstance(config, dict):
        return "the top level"
    for key, (container, item) in _SHAPES.items():
        value = config.get(key, container())
        items = value.values() if isinstance(value, dict) else value
        if not (isinstance(value, container) and all(isinstance(each, item) for each in items)):
            return f"`{key}`"
    for name, provider in config.get("provider", {}).items():
        if not all(isinstance(provider.get(key, {}), dict) for key in ("options", "models")):
            return f"the provider `{name}`"
    return None


def _anchored(plugin: Any, folder: Path) -> Any:
    """`./plugin.js` starts at its config file, which OpenCode will not see."""
    if isinstance(plugin, list) and plugin:
        return [_anchored(plugin[0], folder), *plugin[1:]]
    return (folder / plugin).resolve().as_uri() if str(plugin).startswith(".") else plugin
