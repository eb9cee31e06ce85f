"""Notes which ops have no CPU kernel, and are held to what their runtime knows without a run."""

from tests.rules.harness import documented

STATIC = set()


def checked_statically(*names):
    """Mark a test that holds these ops to their runtime's signatures and static shapes."""
    STATIC.update(names)
    return documented(*names)
