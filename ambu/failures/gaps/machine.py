"""Programs, services, variables and rights that the machine does not offer."""

from functools import partial

from ambu.failures.gaps import missing_names, origin
from ambu.failures.gaps.signs import Diagnosis, Sign
from ambu.failures.model import Problem
from ambu.failures.text import pattern

_sign = partial(Sign, "environment", review=origin.unless_raised_here)
_INSTALL = "Install `{name}`, or put it on the check's PATH."
_SET = "Set the environment variable `{name}`."

VARIABLES = (
    _sign(
        _SET,
        (
            "<env> <VARIABLE> <unset>",
            "<VARIABLE> <env> <unset>",
            *(
                f"{verb} <><env>{gap}<VARIABLE>"
                for verb in ("missing", "set", "define")
                for gap in (" ", ": ")
            ),
            *(f"{verb} <VARIABLE> <>env" for verb in ("missing", "set", "set the")),
            *(f"<VARIABLE> {words}" for words in ("is not set", "not set", "must be set", "is unset")),
            *(f"{words} <VARIABLE>" for words in ("please set", "please export", "must set")),
            "*** <VARIABLE> <unset>",
            "<VARIABLE>: unbound variable",
            "<VARIABLE>: parameter <>not set",
            "line <n>: <VARIABLE>: <>set",
            "line <n>: <VARIABLE>: <>required",
        ),
        review=missing_names.required_variable,
    ),
    _sign(_SET, ("<^>KeyError: <VARIABLE>",), review=missing_names.variable),
    _sign(
        _SET,
        ("<VARIABLE> <unset>", "set <VARIABLE> ", "key not found: <VARIABLE>"),
        review=missing_names.setting,
    ),
)

SIGNS = (
    _sign(
        _INSTALL,
        (
            "zsh<>: command not found: <name>",
            "<name>: command not found",
            "<name>: cannot execute: required file",
            ": <n>: <name>: not found",
            ": <n>: exec: <name>: not found",
            "sh: <name>: not found",
            "sh: line <n>: <name>: No such file",
            "<^>make: <name>: No such file",
            "<^>make[<n>]: <name>: No such file",
            "env: <name>: No such file",
            "xargs: <name>: No such file",
            "failed to run command <name>: No such file",
            "Program <name> not found",
            "spawn <name> ENOENT",
            "spawnSync <name> ENOENT",
            "exec: <name>: executable file not found",
            "Cannot run program <name>",
            "Failed to spawn: <name>",
            "linker <name> not found",
            "Executable <name> not found",
            "failed with [Errno 2] No such file or directory: <name>",
            "running subprocess [Errno 2] No such file or directory: <name>",
        ),
        review=missing_names.program,
    ),
    _sign(
        _INSTALL,
        ("FileNotFoundError: [Errno 2] No such file or directory: <name>",),
        review=missing_names.spawned_program,
    ),
    _sign(
        _INSTALL,
        (
            "<name> is not installed",
            "<name> is required but <>not",
            "<name> target may not be installed",
            "please install <name>",
            "<name> not found<>install",
            "<name> executable not found",
            "<name> not found <>PATH",
            "<name> is not on <>PATH",
            "<name> is not in <>PATH",
        ),
    ),
    _sign(
        "Give the check a disk that it can write to ({name}).",
        ("no space left on device", "disk quota exceeded", "read-only file system"),
    ),
    _sign(
        "Correct the permissions on `{name}`.",
        (
            "[Errno 13] Permission denied: <name>",
            "EACCES: permission denied, <> <name>",
            "<name>: Permission denied",
            "open <name>: permission denied",
            "<name> (Permission denied)",
        ),
        review=missing_names.forbidden_path,
    ),
    _sign(
        "Give the check the rights that it lacks ({name}).",
        ("Permission denied (os error 13)", "Permission denied (publickey", "Unable to locate credentials"),
    ),
    _sign(
        "Install the subcommand `{name}`.",
        ("no such command: <name>", "<name> is not a <>command"),
        review=missing_names.add_on,
    ),
    _sign(
        "Install the system data that the check needs ({name}).",
        ("unsupported locale setting", "No time zone found with key"),
    ),
    _sign(
        "Set up the database that the check connects to ({name}).",
        ("FATAL: <>does not exist", "password authentication failed", "Access denied for user"),
    ),
    _sign("Start the Docker daemon.", ("connect to the Docker", "fetching server API version")),
    _sign("Install the browser at `{name}`.", ("Executable doesn't exist at <name>",)),
    _sign(
        "Give the check a display.", ("cannot open display", "couldn't connect to display", "no display name")
    ),
    _sign("Run the check inside a git repository.", ("fatal: not a git repository",)),
    _sign(
        "Stop the process that holds the port that the container needs{address}.",
        ("response from daemon<>address already in use", "port is already allocated"),
    ),
    _sign(
        "Start the service that the check connects to{address}.",
        (
            "Connection refused",
            "ConnectionRefusedError",
            "connect: connection refused",
            "ECONNREFUSED",
            "couldn't connect to server",
            "Can't connect to <>server",
            "is the server running",
            "all connection attempts failed",
        ),
        review=origin.unless_own_server,
    ),
    _sign(
        "Give the check working access to the host that it needs{address}.",
        (
            "name or service not known",
            "servname provided, or not known",
            "getaddrinfo ENOTFOUND",
            "could not resolve host",
            "could not translate host name",
            "no such host",
            "network is unreachable",
            "UnknownHostException",
            "certificate verify failed",
        ),
    ),
    *VARIABLES,
)


def unmet_precondition(problem: Problem) -> Diagnosis | None:
    """An assertion that looks for a program, or says that a variable is unset, is about the machine."""
    probe = r"where None = (?:<function |shutil\.|os\.)?(which|getenv|environ\.get)\b.*\('([\w.+-]++)'\)$"
    found = pattern(probe).search(problem.message[:4000])
    if not found or not (found[1] == "which" or found[2] in problem.error):
        return None
    cure = _INSTALL if found[1] == "which" else _SET
    return Diagnosis("environment", problem.error, cure.replace("{name}", found[2]), (found[2],))
