"""Testing many of ATen's overloads with one strategy."""

import re

from hypothesis import strategies as st

from infer_rules.core.registry import all_rules, find_rule
from symshape.testing import axes, dtypes, tensors
from tests.rules.harness import checks

# The overloads of one test mostly share a rule, so they share its examples too.
_FULLY_DRAWN, _LEAST_SHARE = 2, 0.3

flags = st.booleans()
seldom = st.sampled_from([False] * 6 + [True])
usual_dtypes = dtypes("int64", "float32", "int32", "bool")


def params(op):
    """The type of each of the op's parameters, by name."""
    return {param.name: param.type for param in find_rule(op.name).info.params}


def overloads_of(stems):
    """Every overload of these ops, with their in-place and `_copy` forms.

    A name with a dot stands for that overload alone, and `name.` for the default one.
    """
    found = []
    for word in stems.split():
        stem, dot, overload = word.partition(".")
        ending = (rf"\.{overload}" if overload else "") if dot else r"(\..*)?"
        pattern = re.compile(rf"aten\.{stem}(_|_copy)?{ending}")
        matches = [name for name in _NAMES if pattern.fullmatch(name)]
        assert matches, f"{word} has no rule"
        found += matches
    return list(dict.fromkeys(found))


_NAMES = sorted(rule.name for rule in all_rules() if rule.name.startswith("aten."))


def checks_overloads(stems, **options):
    """Like `checks`. Each overload gets those of the drawn arguments that it has."""

    def decorate(draw_arguments):
        def own_arguments(draw, op):
            wanted = params(op)
            return {key: x for key, x in draw_arguments(draw, op).items() if key in wanted}

        names = overloads_of(stems)
        share = min(1, max(_LEAST_SHARE, _FULLY_DRAWN / len(names)))
        return checks(*names, share=share, **options)(own_arguments)

    return decorate


def arrays(shape=None, dtype=usual_dtypes, *, rank=(0, 3), sizes=(0, 4), elements=None):
    return tensors(shape, dtype, rank=rank, sizes=sizes, elements=elements)


def axis_lists(rank, min_size=0):
    return st.lists(axes(rank), min_size=min_size, max_size=3, unique_by=lambda a: a % max(rank, 1))


def any_dim(draw, op, x):
    """A value for the parameter `dim`, in the form that the overload has for it."""
    param = next((p for p in find_rule(op.name).info.params if p.name == "dim"), None)
    if param is None or (not param.required and draw(seldom)):
        return None
    return draw(axes(x.ndim) if param.type == "int" else axis_lists(x.ndim))
