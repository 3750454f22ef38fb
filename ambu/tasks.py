"""The invoke front end: `ns = ambu.tasks.collection(__name__)`.

Every `inv` command of a project imports this module, so the rest of Ambu is imported only inside a task.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from invoke.collection import Collection
from invoke.context import Context
from invoke.exceptions import Exit
from invoke.parser.argument import Argument
from invoke.tasks import Task

from ambu.cli.commands import COMMANDS
from ambu.settings import FLAGS, Flag

__all__ = ["collection"]

_ROOT_NAMES = ("ns", "namespace")
_GOAL = Flag("goal", "TEXT", "What to repair (default: make the check pass)", repeatable=False)
_PROMPT = Flag("prompt", "PROMPT", "What to do", repeatable=False)
_ID = Flag("id", "ID", "The run (default: the latest here)", repeatable=False)
_COMMANDS = {
    "repair": ("Have an OpenCode agent repair the project until its check passes.", (_GOAL, *FLAGS)),
    "do": ("Route a prompt to a station, and loop if there is a check.", (_PROMPT, *FLAGS)),
    **{name: (COMMANDS[name].summary, (_ID, *COMMANDS[name].flags)) for name in ("resume", "accept")},
    "doctor": (COMMANDS["doctor"].summary, COMMANDS["doctor"].flags),
    "status": (COMMANDS["status"].summary, COMMANDS["status"].flags),
}


def collection(module_name: str, **settings: object) -> Collection:
    """The module's own tasks, plus `ambu.repair`, `do`, `resume`, `accept`, `doctor` and `status`.

    Assign the result to `ns`. The keywords are Ambu's settings, such as `check="inv:test"`.
    """
    if not isinstance(module_name, str) or module_name not in sys.modules:
        raise Exit("ambu: Write `ns = ambu.tasks.collection(__name__)`; settings follow as keywords.", code=2)
    earlier = getattr(sys.modules[module_name], "ns", None)
    namespace = earlier if isinstance(earlier, _Namespace) else _Namespace(module_name)
    namespace.ambu_tasks = [_AmbuTask(command, module_name, settings) for command in _COMMANDS]
    return namespace


class _AmbuTask(Task[Any]):
    """One agentctl command, with its flags taken from the settings."""

    def __init__(self, command: str, module_name: str, settings: Mapping[str, object]) -> None:
        summary, self._flags = _COMMANDS[command]

        def body(context: Context, **values: Any) -> None:
            if getattr(context, "remainder", "--" in sys.argv):
                raise Exit(
                    "ambu: invoke drops the words after `--`. Give them as flags or as the goal.", code=2
                )
            if context.config.run.dry:
                values["dry_run"] = True
            argv = [command, *_agentctl_arguments(self._flags, values)]
            _execute(argv, _tasks_file(module_name), settings)

        body.__name__, body.__doc__ = command, summary
        super().__init__(body)

    def __call__(self, context: Context, *words: str, **values: Any) -> Any:
        """Lets another task call `repair(c, "goal")`."""
        return super().__call__(
            context, **dict(zip((flag.name for flag in self._flags), words, strict=False)), **values
        )

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        return [
            _Argument(
                # Left to invoke, a `--dry` before the prompt would be taken for the prompt.
                names=[flag.option[2:], *(["dry"] if flag.name == "dry_run" else [])],
                attr_name=flag.name if "_" in flag.name else None,
                # Text, so that a bad number is Ambu's one-line error rather than invoke's traceback.
                kind=list if flag.repeatable else str if flag.metavar else bool,
                # Invoke's help shows no value for a flag that repeats.
                help=f"{flag.metavar}, repeatable. {flag.help}" if flag.repeatable else flag.help,
                positional=flag == _PROMPT,
            )
            for flag in self._flags
        ]


class _Argument(Argument):
    def __deepcopy__(self, _: object) -> "_Argument":
        """Invoke deep-copies every flag of every task on each start, which cost `inv --list` 10 ms."""
        twin = object.__new__(_Argument)
        vars(twin).update({key: list(it) if isinstance(it, list) else it for key, it in vars(self).items()})
        return twin


def _agentctl_arguments(flags: Sequence[Flag], values: Mapping[str, Any]) -> Iterator[str]:
    text = None
    for flag in flags:
        value = values.get(flag.name)
        if flag in (_GOAL, _PROMPT, _ID):
            text = value
        elif flag.metavar is None:
            yield from [flag.option] if value else []
        elif value is not None:
            yield from (
                f"{flag.option}={each}" for each in (value if isinstance(value, list | tuple) else [value])
            )
    if text is not None:
        # Invoke takes `--help` or a mistyped flag for the prompt. Neither may reach a model.
        yield from [text] if text.startswith("-") and len(text.split()) == 1 else ["--", text]


def _tasks_file(module_name: str) -> Path:
    """The file that invoke loaded, also when the call stands in a module of a tasks package."""
    return Path(sys.modules[module_name.partition(".")[0]].__file__ or "tasks.py").absolute()


def _execute(argv: Sequence[str], tasks_file: Path, settings: Mapping[str, object]) -> None:
    from ambu.checks.host import home_of, hosted_by, project_defaults
    from ambu.cli import execute

    # With --search-root the tasks may live elsewhere, and act on where the user stands.
    home = home_of(tasks_file).resolve()
    project = home if Path.cwd().is_relative_to(home) else Path.cwd()
    with hosted_by("inv", tasks_file):
        ending = execute(
            argv,
            defaults=project_defaults(project, settings),
            find_check=partial(_find_check, tasks_file) if argv[0] == "repair" else None,
        )
    if ending.code:
        raise Exit(code=ending.code)


def _find_check(tasks_file: Path, root: Path) -> str:
    from ambu.checks.host import home_of

    # The usual case needs no second invoke process to list the tasks.
    module = sys.modules.get(tasks_file.parent.name if tasks_file.stem == "__init__" else tasks_file.stem)
    if module and root == home_of(tasks_file).resolve() and "test" in Collection.from_module(module):
        return "inv:test"
    from ambu.checks.discovery import find_check

    return find_check(root)


class _Namespace(Collection):
    """Filled when invoke first reads it, by which time the tasks below the call exist too."""

    def __init__(self, module_name: str) -> None:
        super().__init__("ambu")
        self.__doc__ = "Bounded, check-driven repair with OpenCode."
        self._module_name = module_name
        self.ambu_tasks: list[_AmbuTask] = []
        self._replaced = {name: getattr(sys.modules[module_name], name, None) for name in _ROOT_NAMES}

    @property
    def task_names(self) -> dict[str, list[str]]:
        self._fill()
        return super().task_names

    def task_with_config(self, name: str | None) -> tuple[str, dict[str, Any]]:
        if not self.tasks and not self.collections:
            self._fill()
        return super().task_with_config(name)

    def _fill(self) -> None:
        module = sys.modules[self._module_name]
        if not any(getattr(module, name, None) is self for name in _ROOT_NAMES):
            # Passed to `ns.add_collection`, so the project lists its own tasks.
            for task in self.ambu_tasks:
                self.add_task(task)
            return
        # Ask invoke what it would have made of the module without this collection.
        without = ModuleType(module.__name__)
        vars(without).update(vars(module))
        vars(without).update(
            {name: old for name, old in self._replaced.items() if vars(module).get(name) is self}
        )
        self._adopt(Collection.from_module(without))
        ours = Collection("ambu", *self.ambu_tasks)
        ours.__doc__ = self.__doc__
        self.add_collection(ours)

    def _adopt(self, own: Collection) -> None:
        """Take over what has not been added by hand."""
        self.name = own.name
        placed = list(_tasks_within(self))
        for name, task in own.tasks.items():
            if name not in self.tasks and not any(task is other for other in placed):
                aliases = tuple(alias for alias, target in own.tasks.aliases.items() if target == name)
                self.add_task(task, name, aliases=aliases, default=False)
        for name, child in own.collections.items():
            self.collections.setdefault(name, child)
        if own.default in self.tasks or own.default in self.collections:
            self.default = self.default or own.default
        own.configure(self.configuration())
        self.configure(own.configuration())


def _tasks_within(parent: Collection) -> Iterator[Task[Any]]:
    yield from parent.tasks.values()
    for child in parent.collections.values():
        yield from _tasks_within(child)
