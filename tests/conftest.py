import runpy
import secrets
import zlib

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings

from .support import library
from .support.subject import Subject


def pytest_addoption(parser):
    parser.addoption("--implementation")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    config.addinivalue_line("markers", "numerics: a law of the numerics tier")
    common = {
        "deadline": None,
        "database": None,
        "derandomize": False,
        "report_multiple_bugs": False,
        "suppress_health_check": list(HealthCheck),
        "phases": [Phase.explicit, Phase.generate, Phase.shrink],
    }
    settings.register_profile("quick", max_examples=25, **common)
    settings.register_profile("deep", max_examples=500, **common)
    settings.load_profile("quick")
    if config.option.hypothesis_seed is None:
        config.option.hypothesis_seed = str(secrets.randbelow(10**9))


@pytest.fixture
def rng(request):
    words = (str(request.config.option.hypothesis_seed), request.node.name)
    return np.random.default_rng([zlib.crc32(word.encode()) for word in words])


@pytest.fixture
def subject(request):
    name, tier = request.param
    path = request.config.option.implementation
    functions = runpy.run_path(path) if path else vars(library)
    if name not in functions:
        pytest.skip("not attempted")
    return Subject(name, tier, functions[name], patience=2)
