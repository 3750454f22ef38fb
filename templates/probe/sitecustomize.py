"""unittest has no plugins, so a check that uses it gets this file on PYTHONPATH, beside `ambu_probe`."""

import atexit
import os
import sys

FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")
forced_exit = []


def id_of(test):
    """A subtest counts for its test, and a module that does not load goes by its name."""
    name = getattr(test, "test_case", test).id()
    fixture, _, owner = name.partition(" (")
    if fixture in FIXTURES:
        return owner[:-1] + "." + fixture
    return name.replace("unittest.loader._FailedTest.", "").replace("unittest.loader.ModuleSkipped.", "")


def tests_in(suite):
    for test in suite if hasattr(suite, "__iter__") else [suite]:
        for inner in tests_in(test) if hasattr(test, "__iter__") else [test]:
            yield inner


def chosen_of(tests):
    names = set(name.rpartition(".")[0] if name.endswith(FIXTURES) else name for name in probe.CHOSEN)
    files = set(os.path.join(probe.ROOT, name) for name in names)

    def is_chosen(test):
        file = getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""
        unloaded = type(test).__name__ == "_FailedTest" and (
            probe.REQUEST["collect_all"]
            or any((name.replace("/", ".") + ".").startswith(id_of(test) + ".") for name in names)
        )
        return unloaded or probe.is_among(id_of(test), names, ".") or os.path.realpath(file) in files

    return [test for test in tests if is_chosen(test)]


def watch(result, events):
    """Report each test as `result` hears of its end. Returns what reports any failure after the last."""
    start, stop = result.startTest, result.stopTest
    heard = dict.fromkeys(("errors", "failures", "unexpectedSuccesses", "skipped", "expectedFailures"), 0)

    def catch_up():
        settled = set()
        for kind in sorted(heard, key=lambda kind: kind in ("skipped", "expectedFailures")):
            for entry in getattr(result, kind)[heard[kind] :]:
                test, text = entry if isinstance(entry, tuple) else (entry, "Unexpected success")
                if id_of(test) in settled or (kind == "skipped" and hasattr(test, "test_case")):
                    continue
                settled.add(id_of(test))
                if kind in ("skipped", "expectedFailures"):
                    events.send("skipped", id_of(test))
                else:
                    events.send("failed", id_of(test), text[-probe.LONGEST_ACCOUNT :])
            heard[kind] = len(getattr(result, kind))
        return settled

    def start_test(test):
        catch_up()
        events.send("running", id_of(test))
        start(test)

    def stop_test(test):
        stop(test)
        if id_of(test) not in catch_up():
            events.send("passed", id_of(test))

    result.startTest, result.stopTest = start_test, stop_test
    return catch_up


def run(runner, suite):
    if probe.active or not probe.is_in_project():
        return run_unwatched(runner, suite)
    events, tests = probe.Events("unittest"), list(tests_in(suite))
    events.send("collected", [id_of(test) for test in tests if type(test).__name__ != "_FailedTest"])
    if probe.CHOSEN is not None:
        tests = chosen_of(tests)
        suite, runner.failfast = unittest.TestSuite(tests), False
    events.send("total", len(tests))
    del tests  # A suite frees each test once it has run.
    result = runner._makeResult()
    runner._makeResult = lambda: result
    catch_up = watch(result, events)
    events.dump_stack_when_ended()
    probe.active.append(runner)
    restore = probe.hide()
    try:
        run_unwatched(runner, suite)
    finally:
        restore()
        probe.active.pop()
        del runner._makeResult
    catch_up()
    failed = not result.wasSuccessful()
    # A class that cannot be set up keeps its tests from running.
    unset = any(id_of(test).endswith(FIXTURES) or "_FailedTest" in test.id() for test, _ in result.errors)
    events.send("ended", int(failed), not (result.shouldStop or unset), True)
    if probe.CHOSEN is not None:
        forced_exit[:] = [probe.exit_code_of_chosen(failed)]
        result.wasSuccessful = lambda: not forced_exit[0]
    return result


@atexit.register
def exit_as_chosen():
    """Django counts the failures itself, and unittest has an exit code of its own for no tests."""
    if forced_exit:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(forced_exit[0])


def load_the_hidden_one():
    """Debian and some virtual environments have a sitecustomize of their own."""
    this = sys.modules.pop(__name__)
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this
    return this


try:
    import unittest

    import ambu_probe as probe

    probe.site = load_the_hidden_one()  # Python 2 empties a module that nothing refers to.
    run_unwatched = unittest.TextTestRunner.run
    unittest.TextTestRunner.run = run
except (ImportError, OSError):
    pass
