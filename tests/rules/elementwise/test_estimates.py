"""Chains of inexact float steps on two sizes, against NumPy at many sizes."""

from itertools import count
from random import Random

import numpy as np
import pytest

from constraints import evaluate, isqrt, symbol
from infer_rules.core.call import Call
from infer_rules.elementwise.floats import rounded
from tests.rules.elementwise.drawing import scalar

h, w = symbol("h"), symbol("w")
FUNCTIONS = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Min": np.minimum,
    "Max": np.maximum,
    "Floor": np.floor,
    "Ceil": np.ceil,
    "Round": np.rint,
    "Neg": np.negative,
    "Abs": np.abs,
    "Sqrt": np.sqrt,
    "Pow": np.power,
    "Less": np.less,
}
BINARY = ["Add", "Sub", "Mul", "Mul", "Div", "Div", "Div", "Min", "Max"]
UNARY = ["Floor", "Ceil", "Round", "Neg", "Abs", "Sqrt"]
CONSTANTS = [1, 2, 3, 7, 10, 14, 224, -3, 0.5, 1.5, 0.1, 0.7, 1.3, 1 / 3, 1 / 7, 0.875, 0.123456]
SIDES = [*range(16), 21, 45, 49, 90, 224, 255, 1023, 2049, 4097]
LONG = [k * 2**bits + d for bits in range(11, 25) for k in (1, 3) for d in (-1, 0, 1)]
POINTS = [
    *[(a, b) for a in SIDES for b in (0, 1, 3, 7, 10, 224)],
    *[(a, b) for a in LONG for b in (7,)],
    *[(k * k + d, 1) for k in (11, 255, 724, 1448, 4095) for d in (-1, 0, k, k + 1)],
]


class Float:
    """A float tensor as symshape sees it, beside its real values at some points."""

    def __init__(self, run, tensor, real):
        self.run, self.tensor, self.real = run, tensor, real

    def op(self, name, *others, swapped=False):
        operands = [self, *map(self._operand, others)][:: -1 if swapped else 1]
        with np.errstate(all="ignore"):
            real = FUNCTIONS[name](*[x.real for x in operands])
        return Float(self.run, self.run.apply(name, *[x.tensor for x in operands]), real)

    def _operand(self, x):
        if isinstance(x, Float):
            return x
        real = self.real.dtype.type(x)
        return Float(self.run, scalar(rounded(float(real), self.dtype), self.dtype), real)

    @property
    def dtype(self):
        return self.tensor.dtype

    def cast(self, dtype):
        with np.errstate(all="ignore"):
            real = self.real.astype(dtype)
        return Float(self.run, self.run.apply("Cast", self.tensor, to=dtype), real)


class Run:
    """Applies rules, and keeps what they state and the real value of each fresh symbol."""

    def __init__(self, points=POINTS):
        self.points, self.statements, self.fresh = points, [], {}
        self._numbers, self._made = count(), []

    def size(self, formula, dtype="float32"):
        real = [evaluate(formula, {"h": a, "w": b}) for a, b in self.points]
        return Float(self, scalar(formula), np.array(real)).cast(dtype)

    def apply(self, name, *operands, **attributes):
        number = next(self._numbers)
        call = Call(f"onnx.{name}", attributes)
        outcome = call.apply(operands, lambda hint, slot: f"{hint}_{number}")
        self.statements += outcome.statements
        self._made = [str(fresh.symbol) for fresh in outcome.fresh]
        return outcome.results[0]

    def note(self, x):
        """The last op made x, so its fresh symbol has the value of x."""
        self.fresh |= dict.fromkeys(self._made, x.real.tolist())
        return x

    def check(self, x):
        """The size that x is cast to, and the points that its assumptions allow."""
        whole = self.note(x.cast("int64"))
        (formula,) = whole.tensor.data
        allowed = []
        for i, (a, b) in enumerate(self.points):
            fresh = {name: values[i] for name, values in self.fresh.items()}
            if not all(abs(value) < 2**62 for value in fresh.values()):
                continue
            sizes = {"h": a, "w": b} | {name: int(value) for name, value in fresh.items()}
            if all(evaluate(s.condition, sizes) for s in self.statements if s.assumed):
                assert evaluate(formula, sizes) == whole.real[i], (formula, sizes)
                assert all(evaluate(s.condition, sizes) for s in self.statements), sizes
                for atom in getattr(formula, "symbols", ()):
                    assert atom.lo <= sizes[atom.name] <= atom.hi, sizes
                allowed.append((a, b))
        return formula, allowed


def random_chain(random):
    run, dtype = Run(), random.choice(["float32"] * 4 + ["float64", "float16"])
    sizes = [h, h, w, h * w, h + 1, h - 2, 7 * h, (h + 3) // 4]
    made = [run.size(h, dtype), run.size(random.choice(sizes), dtype)]
    for _ in range(random.randint(1, 5)):
        x = made[-1]
        other = random.choice([*made, *random.sample(CONSTANTS, 4)])
        if isinstance(other, Float) and other.dtype is not x.dtype:
            other = other.cast(x.dtype.value)
        if (choice := random.random()) < 0.2:
            made.append(run.note(x.op(random.choice(UNARY))))
        elif choice < 0.3:
            made.append(x.op("Pow", random.choice([0.5, 0.5, 2, 3])))
        elif choice < 0.35:
            made.append(x.cast(random.choice(["float32", "float64"])))
        else:
            made.append(x.op(random.choice(BINARY), other, swapped=random.random() < 0.25))
    return run, made[-1].op("Less", random.choice(CONSTANTS)) if random.random() < 0.1 else made[-1]


@pytest.mark.parametrize("seed", range(150))
def test_a_random_chain_keeps_to_its_formula_or_its_bounds(seed):
    run, x = random_chain(Random(seed))
    run.check(x)


SPELLINGS = {
    "a margin, divided and multiplied back": (
        lambda x, y: x.op("Add", 0.1).op("Div", 37).op("Mul", 37),
        h,
    ),
    "two divisions": (lambda x, y: x.op("Div", 7).op("Div", 3), h // 21),
    "a half of a third": (lambda x, y: x.op("Div", 3).op("Mul", 0.5).op("Ceil"), (h + 5) // 6),
    "a division by a size": (lambda x, y: x.op("Div", y), h // w),
    "a count of windows": (lambda x, y: x.op("Div", y).op("Add", 1).op("Floor"), (h + w) // w),
    "a scale, rounded back": (
        lambda x, y: x.op("Div", 224, swapped=True).op("Mul", x).op("Round"),
        224,
    ),
    "a half added to a scale": (
        lambda x, y: x.op("Div", 800, swapped=True).op("Mul", x).op("Add", 0.5),
        800,
    ),
    "a third as Paddle writes it": (lambda x, y: x.op("Mul", 1 / 3).op("Add", 2), h // 3 + 2),
    "at least one": (lambda x, y: x.op("Div", 3).op("Max", 1), None),
    "a root": (lambda x, y: x.op("Sqrt"), isqrt(h)),
    "a root of a third": (lambda x, y: x.op("Div", 3).op("Pow", 0.5), isqrt(h // 3)),
    "a root, rounded up": (lambda x, y: x.op("Add", 1).op("Sqrt").op("Ceil"), isqrt(h) + 1),
    "a root, rounded": (lambda x, y: x.op("Sqrt").op("Round"), (isqrt(4 * h) + 1) // 2),
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", SPELLINGS)
def test_a_common_spelling_has_a_formula_at_usual_sizes(name, dtype):
    run, (spelling, expected) = Run(), SPELLINGS[name]
    formula, allowed = run.check(spelling(run.size(h, dtype), run.size(w, dtype)))
    assert not run.fresh
    assert expected in (None, formula)
    assert {(1, 1), (224, 224), (4097, 7)} <= set(allowed)


def test_a_quotient_that_is_whole_at_every_size_cancels():
    run, rows = Run(), (h + 6) // 7
    per_image = run.size(7 * rows * 14).op("Div", 7).op("Div", 7)
    assert run.check(run.size(2 * w * rows).op("Div", per_image))[0] == w


def test_a_symbol_is_the_plain_quotient_where_no_step_rounds():
    run = Run()
    formula, _ = run.check(run.size(h).op("Div", 41).op("Mul", 41))

    def allowed(size):
        guesses = [{"h": size, str(formula): guess} for guess in range(size - 2, size + 3)]
        fit = [g for g in guesses if all(evaluate(s.condition, g) for s in run.statements)]
        return [guess[str(formula)] for guess in fit]

    assert (allowed(82), allowed(83)) == ([82], [82, 83])


def test_a_size_in_float16_is_known_to_its_last_bit():
    run = Run()
    formula, allowed = run.check(run.size(h, "float16").op("Mul", 0.5))
    assert (4097, 1) in allowed
    assert not all(evaluate(s.condition, {"h": 224, str(formula): 114}) for s in run.statements)


def test_a_float_that_never_becomes_a_size_assumes_nothing():
    run = Run()
    run.size(h).op("Div", run.size(w)).op("Mul", 0.3).op("Sqrt")
    assert not run.statements


@pytest.mark.parametrize("divisor", [h % 8, h % w, h - w])
def test_a_divisor_that_is_often_zero_is_not_assumed_away(divisor):
    run = Run([(8, 8), (9, 2)])
    quotient = run.size(h).op("Div", run.size(divisor))
    assert quotient.tensor.data is None
