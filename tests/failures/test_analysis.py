from itertools import islice, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.failures.analysis import combine
from ambu.failures.digest import LIMIT, excerpt
from ambu.failures.model import Counts
from tests.failures.captures import CAPTURES, analyzed, of_output, pytest_report

LOG = "".join(f"INFO row {n} accepted\n" for n in range(2000))


def test_the_headline():
    report = pytest_report(("test_token", 6, "AssertionError: 401 != 200"))
    assert of_output(report).headline == "test_token (AssertionError: 401 != 200)"


def test_bytes_colour_and_crlf_read_like_plain_text():
    report = pytest_report(("test_a", 6, "assert 1 == 2"))
    dressed = "\ufeff" + report.replace("FAILED", "\x1b[31mFAILED\x1b[0m\0").replace("\n", "\r\n")
    assert of_output(dressed.encode()) == of_output(report)


@pytest.mark.parametrize("output", [b"error: \xff\xfe", "error: \udcff"])
def test_bad_encodings_leave_a_printable_digest(output):
    assert of_output(output).digest.encode().startswith(b"error: ")


def test_short_output_is_its_own_digest():
    assert analyzed("sh-plain").digest == CAPTURES["sh-plain"]["stdout"].strip()


def test_the_digest_finds_an_error_in_the_middle():
    digest = of_output(f"{LOG}ValueError: row 7 is bad\n{LOG}").digest
    assert "ValueError: row 7 is bad" in digest
    assert "lines left out" in digest


def test_the_digest_finds_an_error_in_what_a_test_printed():
    printed = f"--- Captured log call ---\n{LOG}ERROR row 7 is bad\n{LOG}=== short"
    digest = of_output(pytest_report(("test_a", 1, "assert 1 == 2")).replace("=== short", printed)).digest
    assert "ERROR row 7 is bad" in digest
    assert "assert 1 == 2" in digest


def test_one_cause_is_told_once_and_leaves_room_for_another():
    failures = [(f"test_{n}", n, "KeyError: 'k'") for n in range(1, 300)]
    failures.insert(150, ("test_odd", 7, "assert 1 == 2"))
    digest = of_output(pytest_report(*failures)).digest
    assert digest.count("* KeyError: 'k'") == 1
    assert "and 289 more like it" in digest
    assert "t.py::test_odd at t.py:7" in digest


def test_the_digest_counts_the_failures_that_it_leaves_out():
    words = map("".join, islice(permutations("ghijk"), 99))
    failures = [(f"test_{n}", n, f"Oops: {word * 40}") for n, word in enumerate(words)]
    digest = of_output(pytest_report(*failures)).digest
    assert len(digest) <= LIMIT
    assert f"Left out: {99 - digest.count('* Oops')} more failures" in digest


@given(
    st.lists(st.tuples(st.sampled_from(["error ", "fine ", "x"]), st.integers(0, 300))), st.integers(0, 3000)
)
def test_an_excerpt_keeps_to_its_limit(lines, limit):
    text = "\n".join(word * times for word, times in lines)
    assert len(excerpt(text, limit)) <= limit


def test_combining_one_failure_changes_nothing():
    assert combine([analyzed("cargo")]) == analyzed("cargo")


def test_combined_failures():
    parts = [analyzed("env-make"), analyzed("cargo"), analyzed("jest")]
    whole = combine(parts)
    assert (whole.gap, whole.next_step) == ("execution", "")
    assert whole.counts == Counts(passed=2, failed=2, skipped=2)
    assert whole.tests == parts[1].tests + parts[2].tests
    assert whole.fingerprint == combine(parts[::-1]).fingerprint != combine(parts[1:]).fingerprint


def test_a_combined_digest_keeps_every_error_within_the_limit():
    digest = combine([of_output(f"{LOG[:2500]}\nerror: fault {n}\n{LOG[:2500]}") for n in range(5)]).digest
    assert len(digest) <= LIMIT
    assert all(f"error: fault {n}" in digest for n in range(5))
