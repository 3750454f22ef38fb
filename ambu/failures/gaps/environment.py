"""The machine lacks something: a package, toolchain, program, service, variable or permission."""

from functools import partial

from ambu.failures.gaps import missing_names, origin
from ambu.failures.gaps.signs import Diagnosis, Sign
from ambu.failures.lines import pattern
from ambu.failures.model import Problem

_package = partial(Sign, "environment")
_INSTALL_PACKAGE = "Install `{name}` where the check runs."

_PACKAGES = (
    _package(
        _INSTALL_PACKAGE,
        (
            "No module named <name>",
            "library stub for module named <name>",
            "Unable to import <name>",
            "Cannot resolve imported module <name>",
            "Import <name> could not be resolved",
        ),
        overrule=missing_names.python_module,
    ),
    _package(
        "Install the package `{name}`, such as with `npm install`.",
        (
            "Cannot find module <name>",
            "Cannot find package <name>",
            "Failed to resolve import <name>",
            "Can't resolve <name>",
            "Module <name> in the <>option was not found",
            "Failed to load url <name>",
            "declaration file for module <name>",
        ),
        overrule=missing_names.node_module,
    ),
    _package(
        "Fetch the module for `{name}` with `go get` or `go mod tidy`.",
        ("no required module provides package <name>", "module providing package <name>"),
        overrule=missing_names.go_package,
    ),
    _package(
        _INSTALL_PACKAGE,
        (
            "Can't locate <name> in @INC",
            "cannot load such file -- <name>",
            ": package <name> does not exist",
            "NoClassDefFoundError: <name>",
            "ClassNotFoundException: <name>",
        ),
        overrule=missing_names.own_source,
    ),
    _package(
        "Install the type stubs for `{name}`.",
        (
            "stubs not installed for <name>",
            "type definition file for <name>",
            "install type definitions for <name>?",
        ),
    ),
    _package(
        _INSTALL_PACKAGE,
        (
            "Missing optional dependency <name>",
            "Cannot find dependency <name>",
            "ImportError: <>pip install <name>",
            "'minversion' requires <name>",
            "<name>/bin/activate: No such",
            "missing packages and no YES option: [<name>]",
            "Test environment <name> cannot be found",
            "couldn't find the plugin <name>",
            "Preset <name> not found",
            "Failed opening required <name>/autoload.php",
            "No backends present, looked for (<name>",
        ),
    ),
    _package(
        "Install the pytest plugin that provides `{name}`.",
        ("fixture <name> not found", ": error: unrecognized arguments: <rest>"),
        overrule=missing_names.pytest_plugin,
    ),
    _package(
        "Install the pytest plugin that is missing ({name}).",
        ("async def functions are not natively supported", "Missing required plugins: <rest>"),
    ),
    _package(
        "Download the dependencies first: the check may not fetch them ({name}).",
        (
            "module lookup disabled",
            "--offline was specified",
            "using offline mode",
            "Cannot access <>in offline mode",
            "cache mode is 'only-if-cached'",
        ),
    ),
    _package(
        "Make `{name}` available: the package index does not offer it.",
        (
            "No matching distribution found for <name>",
            "No matching version found for <name>",
            "no matching package named <name>",
            "Because <name> was not found in the",
            "Could not find artifact <name>",
            "Could not find gem <name>",
            "Could not find <name> in locally installed",
            "npm <>404 Not Found - GET <name>",
        ),
    ),
    _package(
        "Install the development package that provides `{name}`.",
        ("fatal error: <name>: No such file", "fatal error: <name> file not found"),
        overrule=missing_names.header,
    ),
    _package(
        "Install the library `{name}`.",
        (
            "cannot find -l<name>",
            "unable to find library -l<name>",
            "library not found for -l<name>",
            "Library not loaded: <name>",
            "<name>: cannot open shared object",
            "Package <name> was not found in the pkg-config",
            "No package <name> found",
            "Could NOT find <name>",
            "package configuration file provided by <name>",
        ),
    ),
    _package(
        "Install the interpreter `{name}`.",
        (
            "Python interpreter <name> not found",
            "could not find python interpreter <>specs <name>",
            "could not find python interpreter with spec(s): <name>",
            "InterpreterNotFound: <name>",
            "No interpreter found for <rest>",
            "pyenv: version <name> is not",
            "<name>: bad interpreter",
        ),
        overrule=missing_names.has_a_carriage_return,
    ),
    _package(
        "Install the toolchain that the project asks for ({name}).",
        (
            "requires a different Python",
            *(f"{verb} <toolchain> <version>" for verb in ("requires", "needs", "requires at least")),
            "<toolchain> <version> <>is required",
            "Required version <> does not match",
            "No such built-in module",
            "requires cgo",
            "Noxfile requires Nox <version>",
            "may not be used on the stable release channel",
            "invalid target release: <n>",
            "invalid source release: <n>",
            "release version <n> not supported",
            "class file version <n>",
            "Unsupported engine",
            'The engine "node" is incompatible',
            "toolchain <>is not installed",
            "is not installed for the toolchain",
        ),
        overrule=origin.unless_raised_here,
    ),
)


_sign = partial(Sign, "environment", overrule=origin.unless_raised_here)
_INSTALL_PROGRAM = "Install `{name}`, or put it on the check's PATH."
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
        overrule=missing_names.required_variable,
    ),
    _sign(_SET, ("<^>KeyError: <VARIABLE>",), overrule=missing_names.variable),
    _sign(
        _SET,
        ("<VARIABLE> <unset>", "set <VARIABLE> ", "key not found: <VARIABLE>"),
        overrule=missing_names.setting,
    ),
)

SIGNS = (
    *_PACKAGES,
    _sign(
        _INSTALL_PROGRAM,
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
        overrule=missing_names.program,
    ),
    _sign(
        _INSTALL_PROGRAM,
        ("FileNotFoundError: [Errno 2] No such file or directory: <name>",),
        overrule=missing_names.spawned_program,
    ),
    _sign(
        _INSTALL_PROGRAM,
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
        overrule=missing_names.forbidden_path,
    ),
    _sign(
        "Give the check the rights that it lacks ({name}).",
        ("Permission denied (os error 13)", "Permission denied (publickey", "Unable to locate credentials"),
    ),
    _sign(
        "Install the subcommand `{name}`.",
        ("no such command: <name>", "<name> is not a <>command"),
        overrule=missing_names.add_on,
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
        overrule=origin.unless_own_server,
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
    cure = _INSTALL_PROGRAM if found[1] == "which" else _SET
    return Diagnosis("environment", problem.error, cure.replace("{name}", found[2]), (found[2],))
