"""The user's own OpenCode set-up, read from its files: asking OpenCode takes two seconds."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import regex

from ambu.errors import reading_settings
from ambu.opencode.config_files import FILE_NAMES, Config, merge, parse, read_file, read_folders
from ambu.opencode.logins import has_console_login, provider_logins, read_state
from ambu.paths import folders_up, project_folders_up, xdg

HOSTED_PROVIDER = "opencode"
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
PLUGIN_FILES = "plugin*/*.[jt]s"
SECRET_NAME = r"(?i)(?:key|token|secret|password|authorization|auth|cookie)$"
MANAGED_FOLDERS = (Path("/etc/opencode"), Path("/Library/Application Support/opencode"))


@dataclass(frozen=True)
class UserConfig:
    """`carried` is what OpenCode will not read for itself.

    It is told to skip the project's files, because it rewrites them and installs packages beside them.
    """

    merged: Config
    carried: Config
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
        return (
            self.console_login
            or HOSTED_PROVIDER in self.providers
            or bool(os.environ.get("OPENCODE_API_KEY"))
        )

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
        # A recent model is passed over if it has gone, and only for a known provider is that easy to tell.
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
                    words = value.split()[-1:]
                    yield from (
                        word for word in words if not regex.fullmatch(r"[A-Za-z-]{1,12}|[~/].*", word)
                    )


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
    named = [read_file(root / env["OPENCODE_CONFIG"])] if env.get("OPENCODE_CONFIG") else []
    variables = ["OPENCODE_CONFIG"] if named else []
    if extra and project_folders_up(root)[-1] in extra[0].parents:
        project, extra, variables = [*project, *extra], [], [*variables, "OPENCODE_CONFIG_DIR"]
    global_files = [xdg("CONFIG") / "opencode" / name for name in ("config.json", *FILE_NAMES)]
    inline = parse(env.get("OPENCODE_CONFIG_CONTENT", ""), root, "OPENCODE_CONFIG_CONTENT")
    carried = merge(*named, *read_folders(*reversed(folders), *project, home, *extra), inline)
    forced = {"permission": parse(env.get("OPENCODE_PERMISSION", ""), root, "OPENCODE_PERMISSION")}
    merged = merge(*map(read_file, global_files), carried, *read_folders(*MANAGED_FOLDERS), forced)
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
        logins={
            name: str(login.get("type"))
            for name, login in provider_logins().items()
            if isinstance(login, dict)
        },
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
