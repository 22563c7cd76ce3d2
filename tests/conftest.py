"""The options, profiles and fixtures of the laws."""

import argparse
import secrets
import zlib

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings

from overfit.checking.options import add_options
from overfit.checking.session import Session

from .support import library
from .support.chapters import chapter_of
from .support.subject import Subject

EXAMPLES = {"brief": 12, "quick": 25, "deep": 500}  # a learner waits for the brief one


def pytest_addoption(parser):
    add = parser.getgroup("overfit", "the laws of overfitting").addoption
    add("--implementation", metavar="FILE", help="judge this script or notebook, not the library")
    add_options(add)
    add("--save-run", help=argparse.SUPPRESS)  # how `overfit check` gets the results back


@pytest.hookimpl(tryfirst=True)  # Hypothesis's plugin then reads the seed and the profiles
def pytest_configure(config):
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
            phases=[Phase.explicit, Phase.generate, Phase.shrink],
        )
    usual = "brief" if config.option.implementation else "quick"
    settings.load_profile("deep" if config.option.deep else usual)
    if config.option.hypothesis_seed is None:
        config.option.hypothesis_seed = str(secrets.randbelow(10**9))
    config.pluginmanager.register(Session(config, chapter_of, vars(library)), "overfit-session")


@pytest.fixture
def rng(request):
    """A generator that depends on the run's seed and the test's name, and on no other test."""
    words = (str(request.config.option.hypothesis_seed), request.node.name)
    return np.random.default_rng([zlib.crc32(word.encode()) for word in words])


@pytest.fixture
def subject(request):
    """The function that a law marked with `judges` is to judge."""
    session = request.config.pluginmanager.get_plugin("overfit-session")
    name, tier = request.param
    return Subject(name, tier, session.function(name, tier), session.patience(name, tier))
