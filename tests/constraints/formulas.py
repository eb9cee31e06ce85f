"""Random formulas as text, and their meaning in plain Python."""

from itertools import product
from math import floor

from hypothesis import assume
from hypothesis import strategies as st

from constraints import FormulaError, symbol

SYMBOLS = {"a": symbol("a"), "b": symbol("b"), "k": symbol("k", float("-inf"))}
GRID = [
    dict(zip("abk", point, strict=True))
    for point in product((0, 1, 2, 3, 5, 8, 13), (0, 1, 2, 4, 7), (-7, -2, -1, 0, 1, 3))
]
COMPARISONS = st.sampled_from(["==", "!=", "<", "<=", ">", ">="])


DIVISORS = st.sampled_from(["2", "2", "3", "4", "6", "-2", "b", "(2*a)", "(b + 1)", "k"])
LEAVES = st.sampled_from([*"aaabbk0125", "-3"])
FORMS = st.sampled_from(
    [
        *[f"({{x}} {sign} {{y}})" for sign in "+-+-*"],
        *[f"({{x}} {sign} {{divisor}})" for sign in ("//", "//", "%", "*", "-")],
        *[f"{name}({{x}}, {{y}})" for name in ("min", "max", "min", "max", "broadcast")],
        "floor(max({x}, 0)**0.5)",
        "({x} if {z} {comparison} {divisor} else {y})",
    ]
)


@st.composite
def _sizes(draw, most=6):
    parts = [draw(LEAVES) for _ in range(3)]
    for _ in range(draw(st.integers(0, most))):
        y, z = draw(st.sampled_from(parts)), draw(st.sampled_from(parts))
        choices = {"divisor": draw(DIVISORS), "comparison": draw(COMPARISONS)}
        parts.append(draw(FORMS).format(x=parts[-1], y=y, z=z, **choices))
    return parts[-1]


sizes = _sizes()
comparisons = st.builds("{} {} {}".format, _sizes(3), COMPARISONS, _sizes(1))
conditions = st.builds(
    str.format,
    st.sampled_from(["{0}", "{0} or {1}", "{0} and {1}", "not ({0} or {1} and {2})"]),
    comparisons,
    comparisons,
    comparisons,
)


def parsed(parse, text):
    try:
        return parse(text, SYMBOLS)
    except FormulaError as error:
        assert "divides by zero" in str(error)
        assume(False)


def _broadcast(*dims):
    stretched = set(dims) - {1}
    if len(stretched) > 1 or min(dims) < 0:
        raise ArithmeticError
    return min(stretched, default=1)


def meaning(text):
    """A function from sizes to the text's value in Python, or None where it has none."""
    code = compile(text, "<formula>", "eval")

    def value(point):
        try:
            return eval(code, {"broadcast": _broadcast, "floor": floor}, point)
        except ArithmeticError:
            return None

    return value
