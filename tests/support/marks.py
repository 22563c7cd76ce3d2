"""Saying which functions a law judges, and in which tiers."""

import functools

import pytest


def judges(*names, tiers=("mathematics",)):
    """Run the law once for each function and tier, with that function as its `subject`."""
    cases = [
        pytest.param((name, tier), id=f"{name}-numerics", marks=pytest.mark.numerics)
        if tier == "numerics"
        else pytest.param((name, tier), id=name)
        for tier in tiers
        for name in names
    ]

    def decorate(law):
        if hasattr(law, "hypothesis"):
            law.hypothesis.inner_test = _by_example(law.hypothesis.inner_test)
        else:
            law = _by_example(law)
        law.judged = [case.values[0] for case in cases]
        return pytest.mark.parametrize("subject", cases, indirect=True)(law)

    return decorate


def _by_example(body):
    @functools.wraps(body)
    def example(*args, **kwargs):
        subject = kwargs["subject"] if "subject" in kwargs else args[0]
        subject.try_example(lambda: body(*args, **kwargs))

    return example
