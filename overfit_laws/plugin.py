"""The pytest plugin that runs laws, `-p overfit_laws.plugin`: its options and its fixtures."""

import argparse
import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from .judging.judge import seed_for
from .judging.session import Session, Supervision
from .options import add_options
from .supervision.journal import Journal
from .supervision.watch import Watched

EXAMPLES = {"brief": 5, "quick": 30, "deep": 200}  # a learner waits for the brief one
SUPERVISION = pytest.StashKey[tuple[Journal, Watched, Path]]()
_SESSION = pytest.StashKey[Session]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("overfit", "the laws of overfitting").addoption
    add("--implementation", metavar="FILE", help="judge this script or notebook, not the library")
    add_options(add)
    add("--only-these-laws", action="store_true", help=argparse.SUPPRESS)
    for names in ("--points-for", "--visibility-of"):
        add(names, action="append", default=[], help=argparse.SUPPRESS)


@pytest.hookimpl(tryfirst=True)  # Hypothesis's plugin then reads the seed and the profiles
def pytest_configure(config: pytest.Config) -> None:
    options = config.option
    config.addinivalue_line("markers", "numerics: a law of the numerics tier")
    for name, examples in EXAMPLES.items():
        settings.register_profile(
            name,
            parent=settings.get_profile("default"),  # not the one that derandomises in CI
            max_examples=examples,
            deadline=None,
            database=None,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
    settings.load_profile(
        "deep" if options.deep else "brief" if options.implementation else "quick"
    )
    if options.hypothesis_seed is None:
        options.hypothesis_seed = str(secrets.randbelow(10**9))
    supervision = config.stash.get(SUPERVISION, None)
    if options.implementation and not supervision:
        raise pytest.UsageError("outside a checkout of overfit, use `overfit check FILE LAWS.py`")
    if options.adapter and not options.implementation:
        raise pytest.UsageError("--adapter needs --implementation")
    config.stash[_SESSION] = Session(config, supervision and Supervision(*supervision))
    config.pluginmanager.register(config.stash[_SESSION], "overfit-session")


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """A generator that depends on the run's seed and the test's name, and on no other test."""
    return np.random.default_rng(seed_for(request.config.option.hypothesis_seed, request.node.name))


@pytest.fixture
def judge(request: pytest.FixtureRequest) -> Callable[..., None]:
    """What a test made by `law` calls to have its function judged."""
    return partial(request.config.stash[_SESSION].judge, request.node)


@pytest.fixture
def submission(request: pytest.FixtureRequest) -> ModuleType:
    """The checked file as a module, for a teacher's plain test."""
    loaded = request.config.stash[_SESSION].submission
    if not loaded:
        pytest.skip("no file is being checked")
    return loaded.module
