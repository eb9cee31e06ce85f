import pytest

from infer_rules.core import registry


@pytest.fixture
def no_rules(monkeypatch):
    """An empty registry, so that a test's own rules replace every version, and end with it."""
    registry.all_rules()
    monkeypatch.setattr(registry, "_rules", {})
    monkeypatch.setattr(registry, "_user_rules", {})
