"""The assertions that laws use, and the search for a small counterexample."""

import numpy as np
import pytest
from hypothesis import strategies as st

from overfit_laws import expect, law
from overfit_laws.failure import LawFailed
from overfit_laws.judging.example import example
from overfit_laws.laws import Effort, law_of
from overfit_laws.subject import Subject

from .laws import CHAPTERS, counterexample


def test_every_law_file_has_its_own_place_in_the_teaching_order():
    places = [module.ORDER for module in CHAPTERS]
    assert places == sorted(set(places))


def test_assertions_hold_up_to_their_bounds():
    expect.close([1, 2], [1.5, 1.5], 0.5, "values")
    expect.at_most([1, 2], 2, "values")
    expect.at_least([1, 2], 1, "values")


@pytest.mark.parametrize(
    ("assertion", "arguments", "expected", "observed"),
    [
        (expect.close, ([1, 3, 9], 1, 0.5), "1 (within 0.5)", "9 (at index 2, the worst of 3)"),
        (expect.close, (np.ones((2, 1)), np.ones(2), 1), "shape (2,)", "shape (2, 1)"),
        (expect.close, (np.nan, 0, 1), "0 (within 1)", "nan"),
        (expect.at_most, (1 + 1e-9, 1), "at most 1", "1.000000001"),
        (expect.at_most, (np.nan, 1), "at most 1", "nan"),
        (expect.at_least, (np.uint8(1), np.uint8(2)), "at least 2", "1"),
    ],
)
def test_a_failure_shows_how_the_two_sides_differ(assertion, arguments, expected, observed):
    with pytest.raises(LawFailed) as caught:
        assertion(*arguments, "values")
    assert (caught.value.failure.expected, caught.value.failure.observed) == (expected, observed)


def judge_a_sum(shrink):
    sizes = []

    @law("mse", n=st.integers(1, 500))
    def test_a_miss_of_one(subject, n):
        sizes.append(n)
        expect.close(subject(np.ones(n), np.zeros(n)), 1, 0, "the MSE")

    subject = Subject.of("mse", lambda y, p: np.sum((y - p) ** 2))
    found = law_of(test_a_miss_of_one).search(subject, Effort(examples=25, shrink=shrink))
    return found.failure, example(subject, found), sizes


def test_the_example_shown_is_the_smallest():
    failure, code, _ = judge_a_sum(shrink=True)
    assert failure.observed == "2"
    assert code.count("mse(") == 1
    assert "y1 = np.array([1.0, 1.0])" in code


def test_a_failure_that_will_be_folded_is_not_shrunk():
    *_, sizes = judge_a_sum(shrink=False)
    assert sum(n > 1 for n in sizes) == 1


def test_a_failing_anchor_is_shrunk(rng):
    failing = []

    def fit(x, y, degree):
        if degree >= 2:
            failing.append((degree, len(x)))
        return np.polynomial.Polynomial.fit(x, y, degree) + float(degree >= 2)

    assert counterexample("residuals_sum_to_zero", "fit", "mathematics", fit, rng, shrink=True)
    assert failing == [(2, 6), (2, 4)]
