"""A call that goes wrong gives a plain failure, and an example that repeats it."""

import sys
import textwrap

import numpy as np
import pytest

from overfit_laws import expect
from overfit_laws.failure import LawFailed
from overfit_laws.judging.example import example
from overfit_laws.laws import Counterexample
from overfit_laws.subject import Subject

X = np.array([0.1, 1 / 3, 2.0])


def subject_of(name, text):
    namespace = {"np": np, "sys": sys}
    exec(text, namespace)
    return Subject.of(name, namespace[name])


def failure_of(law):
    with pytest.raises(LawFailed) as caught:
        law()
    return caught.value.failure


def printed_by_the_example(subject, text, law):
    found = Counterexample(failure_of(law), list(subject.calls), law)
    lines = []
    exec(f"{text}\n{example(subject, found)}", {"print": lambda *words: lines.append(words)})
    return lines


@pytest.mark.parametrize(
    ("name", "body", "observed"),
    [
        ("fit", "1 / 0", "ZeroDivisionError: division by zero"),
        ("fit", "sys.exit(0)", "SystemExit"),
        ("fit", "None", "None"),
        ("fit", "np.polyfit(x, y, 1)", "shape (2,)"),
        ("fit", "lambda new: new[:, None]", "shape (3, 1)"),
        ("fit", "lambda new: new * np.nan", "nan"),
        ("fit", "lambda new: new * 1j", "complex"),
        ("fit", "lambda new: np.negative(new, out=new)", "modified"),
        ("fit", "x.fill(0) or np.sin", "modified"),
        ("loo_mse", "'0.5'", "str"),
        ("loo_mse", "y", "shape (3,)"),
        ("select_degree", "2", "2"),
        ("select_degree", "0.5", "0.5"),
    ],
)
def test_a_bad_call_gives_a_plain_failure(name, body, observed):
    subject = subject_of(name, f"def {name}(x, y, d): return {body}")
    assert observed in failure_of(lambda: subject(X, X, 1)(X)).observed


def test_a_predictor_of_the_training_inputs_gets_its_own_hint():
    subject = subject_of("fit", "def fit(x, y, degree): return lambda new: y")
    assert "training inputs" in failure_of(lambda: subject(X, X, 1)(X[:1])).hint


@pytest.mark.parametrize("result", ["Model(y)", "Model(y).predict"])
def test_the_example_repeats_a_call_exactly(result):
    text = textwrap.dedent(f"""
        class Model:
            def __init__(self, y): self.y = y
            def predict(self, x): return self.y[0] * x
        def fit(x, y, degree): return {result}
    """)
    subject, seen = subject_of("fit", text), []

    def law():
        predict = subject(np.arange(3, dtype=np.int16), X[1:2] * X * 1e-100, np.int64(1))
        seen.append(predict(np.linspace(0, 1, 40)))
        expect.that(False, "nothing")

    (_, _), (label, observed) = printed_by_the_example(subject, text, law)
    assert label == "observed"
    assert np.array_equal(observed, seen[0])


def test_the_example_restores_the_generator():
    text = "import numpy as np\ndef folds(n, k, rng): return np.split(rng.permutation(n), k)"
    subject, seen = subject_of("folds", text), []

    def law():
        rng = np.random.default_rng(5)
        seen.extend(subject(20, 2, rng) for _ in range(2))
        expect.that(False, "nothing")

    lines = printed_by_the_example(subject, text, law)
    assert not np.array_equal(*seen)
    assert np.array_equal([line[0] for line in lines[:2]], seen)


def test_the_example_shows_a_modified_argument():
    text = "def mse(y, p):\n    y -= p\n    return (y**2).mean()"
    subject = subject_of("mse", text)
    *_, (_, before), (_, after) = printed_by_the_example(subject, text, lambda: subject(X, X))[:4]
    assert np.allclose(before, X)
    assert not after.any()
