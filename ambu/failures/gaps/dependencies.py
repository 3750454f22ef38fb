"""Packages, libraries and toolchains that are not installed."""

from functools import partial

from ambu.failures.gaps import missing_names, origin
from ambu.failures.gaps.signs import Sign

_sign = partial(Sign, "environment")
_INSTALL = "Install `{name}` where the check runs."

SIGNS = (
    _sign(
        _INSTALL,
        (
            "No module named <name>",
            "library stub for module named <name>",
            "Unable to import <name>",
            "Cannot resolve imported module <name>",
            "Import <name> could not be resolved",
        ),
        review=missing_names.python_module,
    ),
    _sign(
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
        review=missing_names.node_module,
    ),
    _sign(
        "Fetch the module for `{name}` with `go get` or `go mod tidy`.",
        ("no required module provides package <name>", "module providing package <name>"),
        review=missing_names.go_package,
    ),
    _sign(
        _INSTALL,
        (
            "Can't locate <name> in @INC",
            "cannot load such file -- <name>",
            ": package <name> does not exist",
            "NoClassDefFoundError: <name>",
            "ClassNotFoundException: <name>",
        ),
        review=missing_names.own_source,
    ),
    _sign(
        "Install the type stubs for `{name}`.",
        (
            "stubs not installed for <name>",
            "type definition file for <name>",
            "install type definitions for <name>?",
        ),
    ),
    _sign(
        _INSTALL,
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
    _sign(
        "Install the pytest plugin that provides `{name}`.",
        ("fixture <name> not found", ": error: unrecognized arguments: <rest>"),
        review=missing_names.pytest_plugin,
    ),
    _sign(
        "Install the pytest plugin that is missing ({name}).",
        ("async def functions are not natively supported", "Missing required plugins: <rest>"),
    ),
    _sign(
        "Download the dependencies first: the check may not fetch them ({name}).",
        (
            "module lookup disabled",
            "--offline was specified",
            "using offline mode",
            "Cannot access <>in offline mode",
            "cache mode is 'only-if-cached'",
        ),
    ),
    _sign(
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
    _sign(
        "Install the development package that provides `{name}`.",
        ("fatal error: <name>: No such file", "fatal error: <name> file not found"),
        review=missing_names.header,
    ),
    _sign(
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
    _sign(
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
        review=missing_names.has_a_carriage_return,
    ),
    _sign(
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
        review=origin.unless_raised_here,
    ),
)
