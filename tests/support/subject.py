"""The one function that a law is judging."""

import functools
import time
from collections import deque

import pytest

from overfit.checking import guard
from overfit.checking.contract import FITS, Broken, Settled, Verdict
from overfit.checking.example import Call, as_code

CALLS_SHOWN = 8


class Subject:
    """A function of the contract, guarded, with a record of its latest calls.

    `patience` is how many seconds Hypothesis may spend shrinking a failure; None is no limit.
    """

    def __init__(self, name, tier, function, patience=None):
        self.name, self.tier, self.function, self.patience = name, tier, function, patience
        self.calls = deque(maxlen=CALLS_SHOWN)
        self.failure = None  # the latest, which is the smallest
        self._first_failed = None

    def __repr__(self):
        return f"<{self.name}, {self.tier}>"

    def __call__(self, *arguments):
        return self._call(self.name, self.function, None, *arguments)

    def _call(self, name, function, maker, *arguments):
        record = Call.of(name, arguments, maker)
        self.calls.append(record)
        try:
            result = guard.call(name, function, arguments)
        except NotImplementedError:
            pytest.skip("not attempted")
        if name in FITS:
            record.method = ".predict" if hasattr(result, "predict") else ""
            return functools.partial(self._call, guard.PREDICTOR, result, record)
        return result

    def try_example(self, example):
        """Run one example of a law, and attach its calls to a failure."""
        if self.function is None:
            pytest.skip("not attempted")
        self.calls.clear()
        try:
            example()
        except Verdict as verdict:
            self.failure = verdict.failure
            self.failure.code = self.failure.code or as_code(self.calls)
            if isinstance(verdict, Broken) and self._out_of_patience():
                raise Settled(self.failure) from verdict
            raise

    def _out_of_patience(self):
        self._first_failed = self._first_failed or time.monotonic()
        return self.patience is not None and time.monotonic() - self._first_failed >= self.patience
