import os

from hypothesis import HealthCheck, settings

COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=20, derandomize=True, **COMMON)
settings.register_profile("thorough", max_examples=500, derandomize=True, **COMMON)
settings.load_profile(os.environ.get("SYMSHAPE_PROFILE", "quick"))
