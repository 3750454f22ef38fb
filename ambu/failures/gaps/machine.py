"""Programs, services, variables and rights that the machine does not offer."""

from functools import partial

from ambu.failures.gaps import names, origin
from ambu.failures.gaps.rule import Rule

_rule = partial(Rule, "environment")
_INSTALL = "Install `{name}`, or put it on the check's PATH."
_SET = "Set the environment variable `{name}`."
_UNSET = ("is not", "not set", "not found", "not defined", "is unset", "is required", "is missing", "must be")

VARIABLES = (
    _rule(_SET, ("<^>KeyError: <VARIABLE>",), review=names.variable),
    _rule(
        _SET,
        (
            *(
                f"{noun} <VARIABLE> {words}"
                for noun in ("environment variable", "env var")
                for words in _UNSET
            ),
            *(
                f"<VARIABLE> {noun} {words}"
                for noun in ("environment variable", "env var")
                for words in _UNSET
            ),
            *(
                f"missing <>{noun} <VARIABLE>"
                for noun in ("variable", "variable:", "variables:", "var", "var:")
            ),
            "set the <VARIABLE> env",
            "set the environment variable <VARIABLE>",
            "<VARIABLE>: unbound variable",
            "<VARIABLE>: parameter <>not set",
            "<VARIABLE> is not set",
            "<VARIABLE> must be set",
            "<VARIABLE> not set",
            "<VARIABLE> is unset",
            "line <n>: <VARIABLE>: <>set",
            "line <n>: <VARIABLE>: <>required",
        ),
    ),
)

RULES = (
    _rule(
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
        review=names.program,
    ),
    _rule(
        _INSTALL,
        ("FileNotFoundError: [Errno 2] No such file or directory: <name>",),
        review=names.spawned_program,
    ),
    _rule(
        _INSTALL,
        (
            "<name> is not installed",
            "<name> is required but <>not",
            "<name> executable not found",
            "<name> not found <>PATH",
            "<name> is not on <>PATH",
            "<name> is not in <>PATH",
        ),
        review=origin.unless_raised_here,
    ),
    _rule(
        "Give the check a disk that it can write to ({name}).",
        ("no space left on device", "disk quota exceeded", "read-only file system"),
        review=origin.unless_raised_here,
    ),
    _rule(
        "Correct the permissions on `{name}`.",
        (
            "[Errno 13] Permission denied: <name>",
            "EACCES: permission denied, <> <name>",
            "<name>: Permission denied",
            "open <name>: permission denied",
            "<name> (Permission denied)",
        ),
        review=origin.unless_raised_here,
    ),
    _rule(
        "Give the check the rights that it lacks ({name}).",
        ("Permission denied (os error 13)", "Permission denied (publickey", "Unable to locate credentials"),
    ),
    _rule("Start the Docker daemon.", ("connect to the Docker daemon",)),
    _rule("Install the browser at `{name}`.", ("Executable doesn't exist at <name>",)),
    _rule(
        "Give the check a display.", ("cannot open display", "couldn't connect to display", "no display name")
    ),
    _rule("Run the check inside a git repository.", ("fatal: not a git repository",)),
    _rule(
        "Stop the process that holds the port that the check listens on{address}.",
        ("address already in use",),
    ),
    _rule(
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
        review=origin.unless_raised_here,
    ),
    _rule(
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
        review=origin.unless_raised_here,
    ),
    *VARIABLES,
)
