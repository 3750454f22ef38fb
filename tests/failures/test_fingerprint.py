import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.failures.captures import CAPTURES, analyzed, of_output, pytest_report

FAMILIES = [name.removesuffix(" again") for name in CAPTURES if name.endswith(" again")]
NOISES = [
    lambda r: f"<a.B object at 0x7f{r.getrandbits(40):010x}>",
    lambda r: f"<Mock id='{r.randrange(10**14, 10**15)}'>",
    lambda r: str(uuid.UUID(int=r.getrandbits(128), version=4)),
    lambda r: f"/tmp/pytest-of-a/pytest-{r.randrange(99)}/popen-gw{r.randrange(8)}/test_a0/out.csv",
    lambda r: f"/var/folders/ab/cd/T/job-{r.getrandbits(32):08x}/out.csv",
    lambda r: f"http://127.0.0.1:{r.randrange(32768, 61000)}/health",
    lambda r: f"2025-03-0{r.randint(1, 9)}T10:11:{r.randint(10, 59)}.{r.randint(1, 998):03}Z",
    lambda r: f"took {r.uniform(0, 9):.2f}s",
    lambda r: f"pid={r.randrange(99999)}",
    lambda r: f"seed: {r.getrandbits(32)}",
    lambda r: "{" + ", ".join(r.sample(["'a'", "'b'", "'c'"], 3)) + "}",
]


@pytest.mark.parametrize("name", FAMILIES)
def test_a_repeat_is_recognised_and_a_change_is_not(name):
    first = analyzed(name).fingerprint
    assert first == analyzed(f"{name} again").fingerprint
    assert first != analyzed(f"{name} changed").fingerprint


@settings(max_examples=20)
@given(st.randoms(use_true_random=True))
def test_noise_never_counts_and_a_value_always_does(chance):
    noises = chance.sample(NOISES, 3)

    def fingerprint(value):
        error = f"assert [{', '.join(noise(chance) for noise in noises)}, {value}] == []"
        return of_output(pytest_report(("test_a", 3, error))).fingerprint

    assert fingerprint(1) == fingerprint(1) != fingerprint(2)


@pytest.mark.parametrize(
    "value",
    ["{}0s", "1.{}s", "0xdeadbee{}", "2024-02-29T10:11:1{}Z", "localhost:808{}", "{}.0 MB", "170000360{}"],
)
def test_a_compared_value_counts_though_it_looks_like_noise(value):
    first, second = (of_output(f"assert '{value.format(digit)}' == 'other'") for digit in (3, 4))
    assert first.fingerprint != second.fingerprint


def test_one_finding_mended_among_thousands_counts_and_a_shift_of_lines_keeps_the_shape():
    def findings(numbers, shift=0):
        return of_output("".join(f"m{n}.py:{1 + shift}:1: F821 Undefined name `x{n}`\n" for n in numbers))

    whole, shifted = findings(range(4100)), findings(range(4100), shift=1)
    assert whole.fingerprint == findings(reversed(range(4100))).fingerprint != shifted.fingerprint
    assert whole.shape == shifted.shape != findings(range(4099)).shape


def test_order_does_not_count_but_a_partial_fix_does():
    failures = [(f"test_{n}", n, "assert 1 == 2") for n in range(1, 4)]
    whole = of_output(pytest_report(*failures))
    assert whole.fingerprint == of_output(pytest_report(*reversed(failures))).fingerprint
    assert whole.shape != of_output(pytest_report(*failures[1:])).shape


@pytest.mark.parametrize("name", ["py-line-only", "lint-mypy", "tsc-pretty", "eslint-lines", "shellcheck"])
def test_the_shape_is_blind_to_line_numbers(name):
    assert analyzed(name).shape == analyzed(f"{name} changed").shape


def test_the_shape_of_an_unknown_tool_is_blind_to_line_numbers():
    before, after = (of_output(f"bad key at conf.yml:{line}") for line in (3, 4))
    assert before.fingerprint != after.fingerprint
    assert before.shape == after.shape


def test_a_cold_build_and_a_warm_one_fail_alike():
    cold = "cc -c a.c\nbuilding assets\na.c:2:7: warning: unused\n    2 | int u;\n"
    assert of_output(f"{cold}error: sum is 3").fingerprint == of_output("error: sum is 3").fingerprint


def test_silent_checks_differ_by_command_and_exit_code():
    failures = [of_output(""), of_output("", command="other"), of_output("", exit_code=2)]
    assert len({failure.fingerprint for failure in failures}) == 3


def test_a_flood_that_times_out_repeats_however_far_it_got():
    flood = "".join(f"retry {n}\n" for n in range(3000))
    short, long = (of_output(flood[:size], timed_out=True) for size in (9003, 20_001))
    assert short.fingerprint == long.fingerprint


def test_hanging_in_a_later_test_is_another_failure():
    early, late = (of_output(f"t.py {dots}", timed_out=True) for dots in ("..", "...."))
    assert early.fingerprint != late.fingerprint


def test_an_odd_line_in_a_long_log_counts_even_without_a_word_of_alarm():
    steps = [f"step {n} done" for n in range(3000)]
    logs = ("\n".join([*steps[:1500], f"sum is {total}", *steps[1500:]]) for total in (7, 8))
    assert len({of_output(log).fingerprint for log in logs}) == 2
