import os
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=20, derandomize=True, **COMMON)
settings.register_profile("thorough", max_examples=500, derandomize=True, **COMMON)
settings.load_profile(os.environ.get("SYMSHAPE_PROFILE", "quick"))


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        if find_spec(package := mark.args[0]) is None:
            pytest.skip(f"{package} is not installed")
