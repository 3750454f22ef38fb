"""Stands in front of node, go or cargo on a check's PATH, since their test runners take no plugin.

Arguments: the program's name, then its own. Anything but a test run is passed straight on. A test run is
asked to name every test, or to run the chosen ones. For a check that replaces PYTHONPATH, it stands in front
of Python's programs too, and puts the probe back. It runs in Ambu's Python.
"""

import json
import os
import re
import signal
import subprocess
import sys

sys.path.append(os.path.dirname(__file__))
import ambu_probe as probe

CHOSEN = None if probe.CHOSEN is None else sorted(probe.CHOSEN)
RESULTS = f"{probe.FOLDER}/results-{os.getpid()}.json"
SEPARATORS = {"jest": " \u203a ", "vitest": " > "}


def runner_of(program, args):
    if program == "node":
        script = next((os.path.basename(word) for word in args if not word.startswith("-")), "")
        if "--test" in args and (args[0].startswith("-") or script == "tsx"):
            return "node"
        found = re.fullmatch(r"(jest|vitest)(\.[cm]?js)?", script)
        return found and found[1]
    verb = next((word for word in args if not word.startswith(("+", "-"))), "")
    return program if program in ("go", "cargo") and verb in ("test", "t") else None


def has(args, *options):
    return any(word.partition("=")[0].partition(".")[0] in options for word in args)


def escaped(text):
    """`re.escape` also escapes spaces and dashes, which a JavaScript pattern may refuse."""
    return re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", text)


def inserted(args, after, *words):
    place = next(index for index, word in enumerate(args) if word in after) + 1
    return [*args[:place], *words, *args[place:]]


def for_node(args):
    if CHOSEN is None:
        return args
    if has(args, "--test-name-pattern"):
        return None
    return inserted(args, ["--test"], *(f"--test-name-pattern=^{escaped(test)}$" for test in CHOSEN))


def for_go(args):
    if has(args, "-json", "-c", "-list", "-bench", "-fuzz") or (CHOSEN is not None and has(args, "-run")):
        return None
    if CHOSEN is None:
        return inserted(args, ["test"], "-v")
    names = "|".join(sorted({escaped(test.partition("/")[0]) for test in CHOSEN}))
    return inserted([word for word in args if word != "-failfast"], ["test"], "-v", f"-run=^({names})$")


def for_cargo(args):
    # By default cargo leaves out the integration tests and doctests once a unit test has failed.
    args = args if has(args, "--no-fail-fast") else inserted(args, ["test", "t"], "--no-fail-fast")
    if CHOSEN is None:
        return args
    if any(" " in test for test in CHOSEN):  # A doctest's name holds its line, which an id does not.
        return None
    return [*args, *["--"] * ("--" not in args), *["--exact"] * ("--exact" not in args), *CHOSEN]


def for_javascript(runner, args):
    if has(args, "--json", "--outputFile", "--", "--listTests", "--version") or (
        runner == "vitest" and not {"list", "bench", "related"}.isdisjoint(args)
    ):
        return None
    if runner == "jest":
        asking = ["--json", f"--outputFile={RESULTS}"]
    elif has(args, "--reporter") or CHOSEN is not None or not vitest_configures("reporters|outputFile"):
        usual = [] if has(args, "--reporter") else ["--reporter=default"]
        asking = [*usual, "--reporter=json", f"--outputFile.json={RESULTS}"]
    else:  # Reporters on the command line would replace them, and a later step may need their files.
        return None
    if CHOSEN is None:
        return [*args, *asking]
    if has(args, "-t", "--testNamePattern", "--shard"):
        return None
    files, titles = zip(*(test.partition(SEPARATORS[runner])[::2] for test in CHOSEN))
    if all(titles):
        spelt = ("(?: | > )".join(map(escaped, title.split(SEPARATORS[runner]))) for title in titles)
        asking.append(f"--testNamePattern=(?:{'|'.join(spelt)})$")
    if runner == "jest":
        files = map(escaped, files)
    # Coverage of a few tests would miss its threshold. vitest refuses an option that is given twice.
    overridden = r"--(bail|coverage|collectCoverage|passWithNoTests)(=|$|\.enabled)"
    pairs = zip(["", *args], args)
    kept = [
        word
        for last, word in pairs
        if not (re.match(overridden, word) or (last == "--bail" and word.isdigit()))
    ]
    coverage = "--coverage=false" if runner == "jest" else "--coverage.enabled=false"
    return [*kept, "--passWithNoTests", "--bail=0", coverage, *asking, *sorted(set(files))]


def vitest_configures(setting):
    for name in os.listdir():
        if re.match(r"vite(st)?\.(config|workspace)\.", name):
            with open(name, errors="replace") as config:
                if re.search(setting, config.read()):
                    return True
    return False


def report_results(runner, events):
    """jest and vitest write the same JSON. Returns whether every file was loaded and run."""
    with open(RESULTS, encoding="utf-8") as file:
        results = json.load(file)
    if runner == "jest":
        whole = results["numTotalTestSuites"] <= len(results["testResults"])
    else:
        whole = results["success"] or CHOSEN is not None or not vitest_configures(r"\bbail\b")
    for module in results["testResults"]:
        path = os.path.relpath(module["name"])
        tests = module["assertionResults"]
        if module["status"] == "failed" and all(test["status"] != "failed" for test in tests):
            events.send("failed", path, module["message"])
            whole = False
        for test in tests:
            name = SEPARATORS[runner].join([path, *filter(None, test["ancestorTitles"]), test["title"]])
            if test["status"] == "failed":
                events.send("failed", name, "\n".join(test["failureMessages"])[: probe.LONGEST_ACCOUNT])
            elif CHOSEN is None or test["status"] == "passed" or name in probe.CHOSEN:
                events.send("passed" if test["status"] == "passed" else "skipped", name)
    return whole


def run_tests(runner, argv):
    events = probe.Events(runner)
    probe.hide()
    code = subprocess.call(argv, close_fds=False)
    code = code if code >= 0 else 128 - code
    whole = True
    if runner in SEPARATORS:
        try:
            whole = report_results(runner, events)
        except (OSError, ValueError, KeyError):
            whole = False
    events.send("ended", code, whole, whole)
    return code if CHOSEN is None else probe.exit_code_of_chosen(code)


def main(program, *args):
    folders = [folder for folder in os.get_exec_path() if not folder.startswith(probe.FOLDER)]
    found = (os.path.join(folder, program) for folder in folders)
    real = next((path for path in found if os.path.isfile(path) and os.access(path, os.X_OK)), None)
    if real is None:
        print(f"{program}: command not found", file=sys.stderr)
        return 127
    runner = runner_of(program, args) if probe.is_in_project() else None
    if runner:
        adapt = {"node": for_node, "go": for_go, "cargo": for_cargo}.get(runner)
        changed = adapt(list(args)) if adapt else for_javascript(runner, list(args))
        if changed is not None:
            return run_tests(runner, [real, *changed])
        if CHOSEN is not None:
            return 1
        probe.hide()
    elif program == "node" and os.environ.get("_AMBU_SHIM") != str(os.getpid()):
        # npm is a node script, and the runner comes later. nodenv looks on PATH, and would find this again.
        os.environ["_AMBU_SHIM"] = str(os.getpid())
    else:
        os.environ["PATH"] = os.pathsep.join(folders)
        probe.lend_to(os.environ)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return os.execv(real, [real, *args])


sys.exit(main(*sys.argv[1:]))
