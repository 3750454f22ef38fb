"""Something that the machine lacks, which no edit to the project would supply."""

from functools import partial

from ambu.failures.gaps import names
from ambu.failures.gaps.rule import QUOTE, Rule

_rule = partial(Rule, "environment")
_NAME = r"(?P<name>[\w@./+~#$:-]++)"
_QUOTED = rf"{QUOTE}{_NAME}{QUOTE}"
_PROGRAM = r"(?P<name>[\w./+-]++)"
_VARIABLE = rf"{QUOTE}?\$?(?P<name>[A-Z][A-Z0-9_]{{2,}}+){QUOTE}?"
_UNSET = (
    r"(?:is |was )?(?:not set|unset|not defined|required|missing|must be (?:set|defined|provided)|not found)"
)
_INSTALL = "Install `{name}` where the check runs."
_INSTALL_PROGRAM = "Install `{name}`, or put it on the check's PATH."
_SET = "Set the environment variable `{name}`."

RULES = (
    _rule(("no module named",), rf"No module named '?(?P<name>[\w.]++)", _INSTALL, names.python_module),
    _rule(
        ("library stub", "unable to import", "could not be resolved"),
        rf"(?:stub for module named|Unable to import|Import(?= \S++ could not be resolved)) {_QUOTED}",
        _INSTALL,
        names.python_module,
    ),
    _rule(
        ("stubs not installed",),
        rf"stubs not installed for {_QUOTED}",
        "Install the type stubs for `{name}`.",
    ),
    _rule(
        (
            "cannot find module",
            "cannot find package",
            "failed to resolve import",
            "can't resolve",
            "failed to load url",
        ),
        rf"(?:Cannot find (?:module|package)|Failed to resolve import|Can't resolve) {_QUOTED}",
        "Install the package `{name}`, such as with `npm install`.",
        names.node_module,
    ),
    _rule(
        ("type definition", "declaration file"),
        rf"(?:type definition file for|declaration file for module) {QUOTE}(?P<name>[\w@][\w/-]*+)|`npm i --save-dev (?P<name>@types/\w++)",
        "Install the type definitions for `{name}`.",
    ),
    _rule(
        (
            "missing packages",
            "could not determine executable",
            "cannot be found",
            "couldn't find the",
            "preset ",
        ),
        rf"missing packages and no YES option: \[\"(?P<name>[^\"]++)|Test environment {_NAME} cannot be found"
        rf"|couldn't find the (?:plugin|config) {_QUOTED}|Preset {_NAME} not found",
        _INSTALL,
    ),
    _rule(
        ("provides package", "go.sum entry"),
        rf"(?:no required module provides|go\.sum entry for module providing|cannot find module providing) package {_PROGRAM}",
        "Fetch the module for `{name}` with `go get` or `go mod tidy`.",
        names.go_package,
    ),
    _rule(
        ("lookup disabled", "offline"),
        r"lookup disabled by (?P<name>\S++)|but (?P<name>--offline) was specified|you're using (?P<name>offline mode)|in (?P<name>offline mode)",
        "Download the dependencies first: {name} keeps the check from fetching them.",
    ),
    _rule(
        (
            "no matching",
            "not found in the package registry",
            "could not resolve dep",
            "in locally installed",
            "e404",
        ),
        rf"No matching (?:distribution|version) found for (?P<name>\S++)|no matching package named {_QUOTED}"
        rf"|Because {_NAME} was not found in the package registry|Could not resolve dependencies for project {_NAME}"
        rf"|Could not find (?:gem )?{QUOTE}?{_NAME}.* in locally installed|404 Not Found - GET \S*/(?P<name>\S++)",
        "Make `{name}` available: the package index does not offer it.",
    ),
    _rule(
        ("in @inc", "cannot load such file", "does not exist"),
        rf"Can't locate {_PROGRAM} in @INC|cannot load such file -- {_PROGRAM}|\bpackage (?P<name>\w++\.[\w.]++) does not exist",
        _INSTALL,
        names.own_source,
    ),
    _rule(
        ("fatal error: ",),
        rf"fatal error: '?{_PROGRAM}(?:: No such file|' file not found)",
        "Install the development package that provides `{name}`.",
        names.header,
    ),
    _rule(
        (
            "cannot find -l",
            "find library",
            "library not",
            "shared object",
            "pkg-config",
            "could not find",
            "package '",
        ),
        rf"(?:cannot find|unable to find library|library not found for) -l{_PROGRAM}|Library not loaded: {_NAME}"
        rf"|(?<![\w./+-]){_PROGRAM}: cannot open shared object|Package {_NAME} was not found in the pkg-config"
        rf"|Could NOT find {_NAME}|No package {_QUOTED} found|package configuration file provided by {_QUOTED}",
        "Install the library `{name}`.",
    ),
    _rule(
        ("interpreter", "pyenv: version"),
        rf"Python interpreter (?P<name>\S++) not found|could not find python interpreter (?:matching any of the specs|with spec\(s\):) (?P<name>\S++)"
        rf"|InterpreterNotFound: {_NAME}|No interpreter found for (?:Python )?(?P<name>\S++)|pyenv: version {_QUOTED}"
        rf"|(?<![\w./+-]){_PROGRAM}: bad interpreter",
        "Install the interpreter `{name}`.",
    ),
    _rule(
        ("requires", "engine", "release", "class file version", "toolchain", "is not installed"),
        r"requires a different (?P<name>Python.*)|requires (?P<name>(?:go >=|rustc|Python ?>?=?|Node(?:\.js)? ?>?=?) ?v?\d[\d.]*+)"
        r"|(?:invalid (?:target|source) release:|release version) (?P<name>\d++)|(?P<name>class file version [\d.]++)"
        rf"|(?P<name>Unsupported engine|The engine \"node\")|{_QUOTED} is not installed",
        "Install the toolchain that the project asks for ({name}).",
    ),
    _rule(
        ("not found", "no such file", "enoent", "cannot run program", "cannot execute"),
        rf"command not found: {_PROGRAM}|(?:^|: ){_PROGRAM}: (?:[Cc]ommand not found|cannot execute: required file)"
        rf"|(?:sh: (?:line )?|: (?=\d))\d++: (?:exec: )?{_PROGRAM}: not found|Program {_PROGRAM} not found"
        rf"|^(?:g?make(?:\[\d++\])?|(?:/usr/bin/)?env|xargs|\S*sh(?:: line \d++)?): {QUOTE}?{_PROGRAM}{QUOTE}?: No such file"
        rf"|spawn(?:Sync)? {_PROGRAM} ENOENT|exec: {_QUOTED}: executable file not found|Cannot run program {_QUOTED}"
        rf"|Failed to spawn: {_QUOTED}|linker {_QUOTED} not found|failed with \[Errno 2\] .*: {_QUOTED}"
        rf"|Executable {_QUOTED} not found",
        _INSTALL_PROGRAM,
        names.program,
    ),
    _rule(
        ("filenotfounderror",),
        rf"FileNotFoundError: \[Errno 2\] No such file or directory: {_QUOTED}",
        _INSTALL_PROGRAM,
        names.spawned_program,
    ),
    _rule(
        ("not installed", "on path", "in path", "in your path", "in $path", "please install"),
        rf"(?<![\w./+-]){QUOTE}?{_PROGRAM}{QUOTE}? (?:(?:is required but )?(?:is )?not installed|(?:was |is )?not (?:found )?(?:on|in) (?:your |the )?\$?PATH)",
        _INSTALL_PROGRAM,
    ),
    _rule(("keyerror",), r"^KeyError: '(?P<name>[A-Z][A-Z0-9_]++)'", _SET, names.variable),
    _rule(
        ("env", "set", "unbound variable", "required"),
        rf"(?i:env(?:ironment)?[ -]var(?:iable)?s?):? {_VARIABLE},? {_UNSET}|\b{_VARIABLE} (?i:env(?:ironment)? var(?:iable)?) {_UNSET}"
        rf"|(?i:(?:missing|set the|unset) (?:required )?env(?:ironment)? var(?:iable)?s?):? {_VARIABLE}"
        rf"|\b[Ss]et (?:the )?{_VARIABLE} env|\b{_VARIABLE}: (?:unbound variable|parameter (?:null or )?not set)"
        rf"|\b(?=[A-Z]++_){_VARIABLE} (?:is not set|must be set|not set|is unset)|line \d++: {_VARIABLE}: .*\b(?:set|required)\b",
        _SET,
    ),
    _rule(
        ("fixture '", "async def functions", "unrecognized arguments", "required plugins"),
        r"fixture '(?P<name>mocker|benchmark|httpx_mock|requests_mock|freezer|snapshot|httpserver|qtbot)' not found"
        r"|(?P<name>async def functions) are not natively|Missing required plugins: (?P<name>.*)"
        r"|(?:pytest|__main__\.py): error: unrecognized arguments:.*? (?P<name>--cov|-n|--numprocesses|--timeout|--reruns|--asyncio-mode)(?![a-z])",
        "Install the pytest plugin that provides `{name}`.",
    ),
    _rule(
        ("no space left", "quota exceeded", "read-only file system"),
        r"(?i)(?P<name>no space left on device|disk quota exceeded|read-only file system)",
        "Give the check a disk that it can write to ({name}).",
    ),
    _rule(
        ("permission denied",),
        rf"(?:\[Errno 13\] Permission denied:|EACCES: permission denied, \w++) {QUOTE}(?P<name>[^'\"\n]++)"
        rf"|(?<![\w./+-]){_PROGRAM}{QUOTE}?(?:: [Pp]ermission denied$| \(Permission denied\))|(?P<name>Permission denied) \((?:os error|publickey)",
        "Correct the permissions on `{name}`.",
    ),
    _rule(
        ("docker daemon", "executable doesn't exist", "display", "credentials"),
        r"onnect to the (?P<name>Docker daemon)|Executable doesn't exist at (?P<name>\S++)"
        r"|(?:cannot open|couldn't connect to|no) (?P<name>display)(?: name|:| \")|Unable to locate (?P<name>credentials)",
        "Provide what the check could not find: {name}.",
    ),
    _rule(
        ("already in use",),
        r"(?i)address already in use(?: (?P<name>\S*:\d++))?",
        "Stop the process that holds the check's port {name}.",
    ),
    _rule(
        (
            "refused",
            "couldn't connect to server",
            "can't connect to",
            "is the server running",
            "all connection attempts",
        ),
        r"(?i)connection ?refused|ECONNREFUSED|couldn't connect to server|can't connect to \w++ server"
        r"|is the server running|all connection attempts failed",
        "Start the service that the check connects to{address}.",
    ),
    _rule(
        (
            "not known",
            "enotfound",
            "resolve host",
            "no such host",
            "unreachable",
            "unknownhost",
            "certificate",
        ),
        r"(?i)(?:name or service|servname provided, or) not known|ENOTFOUND\b(?<!\wENOTFOUND)|could(?: not|n't) resolve host|no such host"
        r"|network is unreachable|UnknownHostException|certificate.verify.failed",
        "Give the check working access to the host that it needs{address}.",
    ),
)
