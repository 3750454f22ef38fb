"""Time and memory of `analyze` and `Capture` on huge output. Each case runs in a process of its own.

usage: python tests/benchmarks/analysis.py

Memory is the process's peak, less the input string where there is one. Linearity is the time for
100 MB over the time for 10 MB.
"""

import resource
import subprocess
import sys
import time

MEGABYTE = 1_000_000
ERROR = "ValueError: the needle\n"
FLOODS = {
    "log": lambda n: f"2025-01-02 10:11:12,{n % 1000:03} INFO row {n} accepted id={n * 7919:x}\n",
    "yes": lambda n: "y\n",
    "one line": lambda n: "x" * 50,
    "errors": lambda n: f"ERROR row {n} failed after {n % 97}ms\n",
    "diagnostics": lambda n: f'pkg/m{n}.py:{n % 900}: error: Name "x{n}" is not defined  [name-defined]\n',
    "pytest -v": lambda n: f"tests/test_a.py::test_many[{n}] PASSED [100%]\n",
    "colour": lambda n: f"\x1b[32m{n}\x1b[0m\r",
}
# A heading, and one failure. Each is brief, so that 20,000 of them are read whole.
MANY = {
    "ruff": ("", "m{n}.py:1:5: F821 Undefined name `x{n}`\n"),
    "pytest": (
        "=== FAILURES ===\n",
        "___ test_{n} ___\n\n>   assert f() == {n}\nE   assert 0 == {n}\n\nt.py:5: Error\n",
    ),
}


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(flood, megabytes, how):
    from ambu.failures.analysis import analyze
    from ambu.failures.capture import Capture

    unit = "".join(map(FLOODS[flood], range(40_000)))
    pieces = [unit] * (megabytes * MEGABYTE // len(unit) // 2)
    pieces = [*pieces, ERROR, *pieces]
    output = "".join(pieces) if how == "string" else ""
    held = len(output) / MEGABYTE
    start = time.process_time()
    if how == "stream":
        capture = Capture()
        for piece in pieces:
            capture.write(piece.encode())
        output = capture.text()
    failure = analyze(command="check", exit_code=1, stdout=output, stderr="")
    print(time.process_time() - start, peak_megabytes() - held, int("the needle" in failure.digest))


def first_call():
    start = time.process_time()
    from ambu.failures.analysis import analyze

    report = (
        "F  [100%]\n=== FAILURES ===\n___ test_a ___\n\n    def test_a():\n>       assert f() == 200\n"
        "E       assert 401 == 200\nE        +  where 401 = <function f at 0x7f7c19730550>()\n\n"
        "tests/test_a.py:6: AssertionError\n=== short test summary info ===\n"
        "FAILED tests/test_a.py::test_a - assert 401 == 200\n1 failed in 0.02s\n"
    )
    imported = time.process_time()
    analyze(command="pytest", exit_code=1, stdout=report, stderr="")
    print(imported - start, time.process_time() - imported)


def many_failures(tool):
    from ambu.failures.analysis import analyze

    output = MANY[tool][0] + "".join(MANY[tool][1].format(n=n) for n in range(20_000))
    start = time.process_time()
    failure = analyze(command=tool, exit_code=1, stdout=output, stderr="")
    print(time.process_time() - start, peak_megabytes(), len(failure.tests))


def in_child(*arguments):
    done = subprocess.run([sys.executable, __file__, *arguments], capture_output=True, text=True, check=True)
    return [float(word) for word in done.stdout.split()]


def main():
    importing, analysing = min(in_child("first") for _ in range(5))
    print(f"import {importing * 1000:.0f} ms, first analysis {analysing * 1000:.0f} ms")
    for tool in MANY:
        seconds, memory, found = in_child("many", tool)
        print(f"{found:,.0f} failures of {tool}: {seconds:.2f} s, {memory:.0f} MB")
    print(f"{'100 MB of':12} {'CPU s':>6} {'x 10 MB':>8} {'MB':>4} {'streamed MB':>12}  error kept")
    for flood in FLOODS:
        small, _, _ = in_child(flood, "10", "string")
        seconds, memory, kept = in_child(flood, "100", "string")
        _, streamed, _ = in_child(flood, "100", "stream")
        print(
            f"{flood:12} {seconds:6.2f} {seconds / small:8.1f} {memory:4.0f} {streamed:12.0f}  {bool(kept)}"
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["first"]:
            first_call()
        case ["many", tool]:
            many_failures(tool)
        case [flood, megabytes, how]:
            measure(flood, int(megabytes), how)
        case _:
            main()
