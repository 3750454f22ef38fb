"""Tells Ambu what pytest does, and runs the tests that Ambu chooses. PYTEST_DONT_REWRITE

Ambu copies this file into a folder of its own, beside `request.json`, and puts that folder on PYTHONPATH,
where pytest and tox find it as a plugin. It runs in the project's Python, so it needs only the standard
library and keeps to syntax that Python 2.7 reads. `ambu.checks.probe` reads the events that it writes.
"""

import contextlib
import inspect
import json
import os
import signal
import sys
import time

NAME = "ambu_probe"
FOLDER = os.path.dirname(os.path.abspath(__file__))
PLANTED = "Ambu planted this failure, to see whether the check reports it"
MOST_ACCOUNTS = 200
LONGEST_ACCOUNT = 20000
MOST_TRACED_LINES = 200000
SLOW_TEST_SECONDS = 0.1

with open(os.path.join(FOLDER, "request.json")) as request_file:
    REQUEST = json.load(request_file)
CHOSEN = None if REQUEST["chosen"] is None else set(REQUEST["chosen"])
PLANT, LAST = set(REQUEST["plant"]), set(REQUEST["last"])
ROOT = os.path.join(REQUEST["root"], "")

# Tests patch these, as pyfakefs and freezegun do.
write, encode, getpid, times = os.write, json.JSONEncoder().encode, os.getpid, os.times
# The runs that are under way in this process. One that starts inside another is a test's own, as pytester's.
active = []


def hook(**options):
    """Mark a hook as pytest.hookimpl or tox.plugin.impl would, without importing either into the other."""

    def mark(function):
        setattr(function, function.__name__.partition("_")[0] + "_impl", options)
        return function

    return mark


class Events(object):
    """One run's file of events, a JSON list to a line."""

    def __init__(self, runner):
        self.stem = os.path.join(FOLDER, "%020.6f-%d" % (time.time(), os.getpid()))
        self.descriptor = os.open(self.stem + ".events", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self.pid = os.getpid()
        self.send("runner", runner)

    def send(self, *event):
        try:
            if getpid() == self.pid:  # A test's forked child may run on into the runner's code.
                write(self.descriptor, (encode(event) + "\n").encode())
        except (OSError, TypeError, ValueError):
            pass

    def dump_stack_when_ended(self):
        """Ambu ends a check that hangs with SIGTERM. faulthandler shows where, even from inside C code."""
        try:
            import faulthandler

            stack = os.open(self.stem + ".stack", os.O_WRONLY | os.O_CREAT, 0o600)
            os.register_at_fork(after_in_child=lambda: faulthandler.unregister(signal.SIGTERM))
            faulthandler.register(signal.SIGTERM, stack, chain=True)
        except (ImportError, AttributeError, OSError, RuntimeError):
            pass


def hide():
    """Take the probe off every search path, so that tests never meet it. Returns what puts it back."""
    saved = {}
    for name, separator in (("PYTHONPATH", ":"), ("PATH", ":"), ("PYTEST_PLUGINS", ",")):
        entries = os.environ.get(name, "").split(separator)
        kept = [entry for entry in entries if entry != NAME and not entry.startswith(FOLDER)]
        if kept != entries:
            saved[name] = os.environ.pop(name)
            if kept:
                os.environ[name] = separator.join(kept)
    sys.path[:] = [entry for entry in sys.path if not str(entry).startswith(FOLDER)]

    def restore():
        os.environ.update(saved)
        sys.path.append(FOLDER)

    return restore


def lend_to(variables):
    if FOLDER not in variables.get("PYTHONPATH", ""):
        variables["PYTHONPATH"] = ":".join(filter(None, [variables.get("PYTHONPATH"), FOLDER]))


def is_in_project():
    """A runner elsewhere is running some script's sample project."""
    here = os.path.join(os.path.realpath(os.getcwd()), "")
    return here.startswith(ROOT) or ROOT.startswith(here)


def is_among(test, names, separators=":[/"):
    """Whether the test is named, or its function, class, file or folder is."""
    ends = (end for end, letter in enumerate(test) if letter in separators)
    return test in names or any(test[:end] in names for end in ends)


def exit_code_of_chosen(failed):
    """A chosen run exits as a red one, so that `pytest && deploy` stops. Only more tests may follow it."""
    runs = sum(name.endswith(".ended") for name in os.listdir(FOLDER))
    open(os.path.join(FOLDER, "%d-%d.ended" % (runs, os.getpid())), "w").close()
    return 0 if (runs + 1) % REQUEST["runs_in_a_row"] and not failed else 1


@contextlib.contextmanager
def lines_run(found):
    """Fill `found` with the (file, line) pairs that the block runs inside the project."""
    monitoring = getattr(sys, "monitoring", None)

    def is_ours(code):
        return code.co_filename.startswith(ROOT) and "-packages/" not in code.co_filename

    if monitoring and monitoring.get_tool(4) is None:

        def on_line(code, line):
            if is_ours(code):
                found.add((code.co_filename, line))
            return monitoring.DISABLE

        monitoring.use_tool_id(4, NAME)
        monitoring.register_callback(4, monitoring.events.LINE, on_line)
        monitoring.set_events(4, monitoring.events.LINE)
        monitoring.restart_events()
        try:
            yield
        finally:
            monitoring.set_events(4, 0)
            monitoring.free_tool_id(4)
        return
    earlier, budget = sys.gettrace(), [MOST_TRACED_LINES]

    def on_event(frame, event, _):
        budget[0] -= 1
        if budget[0] < 0:
            sys.settrace(earlier)
        elif is_ours(frame.f_code):
            if event == "line":
                found.add((frame.f_code.co_filename, frame.f_lineno))
            return on_event
        return None

    sys.settrace(on_event)
    try:
        yield
    finally:
        sys.settrace(earlier)


def failing_at_its_end(function):
    def planted(*args, **kwargs):
        __tracebackhide__ = True
        function(*args, **kwargs)
        raise AssertionError(PLANTED)

    planted.__dict__.update(getattr(function, "__dict__", {}))
    return planted


class Pytest(object):
    """One run of pytest. Under xdist the controller reports outcomes, and each worker chooses and traces."""

    def __init__(self, config):
        self.config = config
        self.is_worker = False
        self.events = Events("pytest")
        self.folder = os.getcwd()
        self.wanted_files = None
        self.restore = None
        self.outcomes = {}
        self.failures = 0
        self.crashed = False

    def id_of(self, node):
        """As the short summary spells it."""
        return self.config.cwd_relative_nodeid(node.nodeid)

    def is_chosen(self, item):
        path = os.path.realpath(str(getattr(item, "path", None) or item.fspath))
        return is_among(self.id_of(item), CHOSEN) or path[len(ROOT) :] in CHOSEN

    @hook(tryfirst=True)
    def pytest_configure(self, config):
        self.is_worker = hasattr(config, "workerinput")
        if self.is_worker:
            self.events.send("runner", "worker")
        option = config.option
        if CHOSEN is not None or PLANT:
            option.maxfail = 0
            option.lf = option.stepwise = option.stepwise_skip = False
            # The user's JUnit report would hold a part of the suite, or a made-up failure.
            option.xmlpath = None
        if CHOSEN is not None:
            option.continue_on_collection_errors = True

    @hook(trylast=True)
    def pytest_sessionstart(self, session):
        config = self.config
        if not config.pluginmanager.has_plugin("dsession"):  # xdist's workers are yet to load the probe.
            self.restore = hide()
            self.events.dump_stack_when_ended()
        cache = getattr(config, "cache", None)
        if cache and (PLANT or CHOSEN is not None):
            kept = ("cache/stepwise", "cache/lastfailed") if PLANT else ("cache/stepwise",)
            store = cache.set
            object.__setattr__(cache, "set", lambda key, value: None if key in kept else store(key, value))
        if CHOSEN is not None and not REQUEST["collect_all"] and not config.option.pyargs:
            self.narrow_collection()

    def narrow_collection(self):
        config = self.config
        given = [(word, os.path.realpath(word.split("::")[0])) for word in config.args]
        top = os.path.join(os.path.realpath(str(getattr(config, "rootpath", None) or config.rootdir)), "")
        if not all(os.path.join(path, "").startswith(top) for _, path in given):
            return  # The id of a test outside pytest's root folder does not tell its file.
        files = {test.split("::")[0] for test in CHOSEN}
        self.wanted_files = {
            os.path.realpath(os.path.join(base, file)) for file in files for base in (self.folder, ROOT)
        }
        config.args[:] = [word for word, path in given if self.leads_to_chosen(path)]

    def leads_to_chosen(self, path):
        path = os.path.realpath(str(path))
        if os.path.isdir(path) and any(file.startswith(os.path.join(path, "")) for file in self.wanted_files):
            return True
        return is_among(path, self.wanted_files) or os.path.basename(path) == "__init__.py"

    def ignores(self, path):
        return True if self.wanted_files is not None and not self.leads_to_chosen(path) else None

    def pytest_collectstart(self, collector):
        self.events.send("running", self.id_of(collector))

    def pytest_collectreport(self, report):
        if report.failed or report.skipped:
            self.note(report)
            self.finish(report.nodeid)

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config, items):
        yield  # What the user's -k and -m leave out is no part of the check.
        self.events.send("running", None)
        self.events.send("collected", [self.id_of(item) for item in items])
        if CHOSEN is not None:
            items[:] = sorted(filter(self.is_chosen, items), key=lambda item: self.id_of(item) in LAST)
        self.events.send("total", len(items))

    @hook(hookwrapper=True)
    def pytest_runtest_protocol(self, item):
        self.events.send("running", self.id_of(item))
        started = times()[4]
        if REQUEST["trace"]:
            found = set()
            with lines_run(found):
                yield
            self.events.send("lines", self.id_of(item), [(file[len(ROOT) :], line) for file, line in found])
        else:
            yield
        if times()[4] - started > SLOW_TEST_SECONDS:
            self.events.send("slow", self.id_of(item))
        if self.is_worker:
            self.events.send("running", None)

    @hook(tryfirst=True)
    def pytest_runtest_call(self, item):
        if not PLANT or not is_among(self.id_of(item), PLANT):
            return
        body = getattr(item, "function", None) and item.obj
        is_async = getattr(inspect, "iscoroutinefunction", lambda _: False)
        # Around the test's own body where possible, so that a runner which skips the body is found out.
        if body and not is_async(body) and not hasattr(body, "hypothesis"):
            item.obj = failing_at_its_end(body)
        else:
            item.runtest = failing_at_its_end(item.runtest)

    def pytest_runtest_logreport(self, report):
        self.note(report)
        self.crashed |= report.when == "???"  # xdist's word for a worker that died.
        if report.when in ("teardown", "???"):
            self.finish(report.nodeid)

    def note(self, report):
        """A test fails if any of its phases or subtests does. A try that is repeated does not count."""
        earlier = self.outcomes.get(report.nodeid, ("",))[0]
        if report.failed:
            self.failures += 1
            if earlier != "failed":
                self.outcomes[report.nodeid] = ("failed", self.account_of(report))
        elif earlier != "failed" and (report.skipped or (report.passed and report.when == "call")):
            self.outcomes[report.nodeid] = (report.outcome,)

    def account_of(self, report):
        crash = getattr(report.longrepr, "reprcrash", None)
        if crash and (self.failures > MOST_ACCOUNTS or self.config.option.tbstyle in ("no", "line")):
            return "E   %s\n%s:%s:" % (crash.message.split("\n")[0][:300], crash.path, crash.lineno)
        return report.longreprtext[-LONGEST_ACCOUNT:]

    def finish(self, nodeid):
        outcome = self.outcomes.pop(nodeid, None)
        if outcome and not self.is_worker:
            self.events.send(outcome[0], self.config.cwd_relative_nodeid(nodeid), *outcome[1:])

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session):
        yield
        for nodeid in list(self.outcomes):
            self.finish(nodeid)
        if self.is_worker:
            return
        option = self.config.option
        narrowed = getattr(option, "lf", False) or getattr(option, "stepwise", False)
        stopped = session.shouldstop or getattr(session, "shouldfail", False)
        # pytest-cov counts an unmet threshold as one more failure.
        explained = session.exitstatus in (0, 1, 5) and session.testsfailed <= self.failures
        whole = explained and not (narrowed or stopped or self.crashed)
        self.events.send("ended", int(session.exitstatus), bool(whole), not narrowed)
        if CHOSEN is not None:
            session.exitstatus = exit_code_of_chosen(self.failures)


class PytestBefore7(Pytest):
    def pytest_ignore_collect(self, path):
        return self.ignores(path)


class PytestSince7(Pytest):
    def pytest_ignore_collect(self, collection_path):
        return self.ignores(collection_path)


@hook(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config, args):
    if not active and is_in_project():
        start_pytest(early_config, args)
    yield


def start_pytest(config, args):
    import pytest

    try:
        run = (PytestSince7 if hasattr(pytest, "version_tuple") else PytestBefore7)(config)
    except OSError:
        return
    active.append(run)
    config.pluginmanager.register(run, NAME + "_run")
    config.add_cleanup(lambda: (active.pop(), run.restore and run.restore()))
    known = config.known_args_namespace
    # Coverage of a few tests would miss its threshold, and replace the user's own report.
    if CHOSEN is not None and getattr(known, "cov_source", None):
        known.no_cov = True
        args.insert(args.index("--") if "--" in args else len(args), "--no-cov")


@hook(optionalhook=True)
def tox_before_run_commands(tox_env):
    """tox passes on only the variables that a project lists."""
    lend_to(tox_env.environment_variables)


@hook(optionalhook=True)
def tox_after_run_commands(tox_env, outcomes):
    commands = [command.shell for key in ("commands_pre", "commands") for command in tox_env.conf[key]]
    failed = [index for index, outcome in enumerate(outcomes) if outcome.exit_code]
    Events("tox").send("commands", tox_env.name, commands, failed)
