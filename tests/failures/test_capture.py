import tracemalloc
from hashlib import shake_128

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.failures.capture import CAP, Capture, bounded
from tests.failures.captures import of_output

ROWS = b"".join(b"row %d is fine\n" % n for n in range(100_000))


def captured(*chunks):
    capture = Capture()
    for chunk in chunks:
        capture.write(chunk)
    return capture.text()


def test_everything_is_kept_up_to_the_cap():
    assert captured(b"x" * (CAP - 2), b"\xc3", b"\xa9") == "x" * (CAP - 2) + "é"


def test_past_the_cap_the_ends_and_the_errors_are_kept():
    stream = b"start\n" + ROWS + b"ValueError: bad row\n" + ROWS + b"end\n"
    text = captured(stream)
    assert len(text) <= CAP
    assert text.startswith("start\n")
    assert text.endswith("end\n")
    assert "\nValueError: bad row\n" in text


def test_the_notices_account_for_every_byte():
    stream = ROWS + b"error: one\n" + ROWS
    first, *parts = captured(stream).split("\n[... ")
    cuts = [part.split(" bytes left out ...]\n") for part in parts]
    assert len(first) + sum(int(size) + len(kept) for size, kept in cuts) == len(stream)


def test_a_flood_of_errors_does_not_crowd_out_a_rare_one():
    flood = ROWS.replace(b"is fine", b"gave an error")
    assert "KeyError: 'rare'" in captured(flood, b"KeyError: 'rare'\n", flood)


@settings(max_examples=5)
@given(st.lists(st.integers(0, 2 * len(ROWS)), min_size=1).map(sorted))
def test_where_writes_end_makes_no_difference(cuts):
    stream = ROWS + b"error: one\n" + ROWS
    chunks = (stream[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    assert captured(*chunks) == bounded(stream.decode())


@pytest.mark.slow
def test_memory_is_bounded_when_a_check_prints_forever():
    capture = Capture()
    tracemalloc.start()
    for number in range(600):
        capture.write(b"error " + shake_128(b"%d" % number).digest(65_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * CAP


@pytest.mark.slow
def test_an_error_inside_a_ten_megabyte_line():
    assert "KeyError: 'k'" in of_output("x" * 5_000_000 + " KeyError: 'k' " + "x" * 5_000_000).digest
