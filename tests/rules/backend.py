"""A hypothesis backend that draws every example afresh from one seeded generator.

Hypothesis's own makes most examples by mutating the last one, which reaches half as many shapes at
twice the cost, and draws other examples whenever a constant in the project changes. A failure is
still shrunk by hypothesis.
"""

from random import Random

from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

_random = Random()


class Independent(PrimitiveProvider):
    def draw_boolean(self, p=0.5):
        return _random.random() < p

    def draw_integer(self, min_value=None, max_value=None, *, weights=None, shrink_towards=0):
        return _random.randint(min_value, max_value)

    def _refuse(self, *args, **kwargs):
        raise NotImplementedError("tests of rules draw only booleans and bounded integers")

    draw_float = draw_string = draw_bytes = _refuse


AVAILABLE_PROVIDERS["independent"] = Independent


def seeded_backend(seed):
    """The name of the backend, which starts anew from this seed."""
    _random.seed(seed)
    return "independent"
