"""z3 looks for a counterexample among all integers, where the other tests try only small ones."""

import ast
import operator
from functools import reduce
from math import inf

import z3
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from constraints import ConstraintStore, parse_condition, parse_dim
from tests.constraints.formulas import comparisons, conditions, parsed, sizes

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda x, members: z3.Or([x == member for member in members]),
}
PICKS = {"min": operator.le, "max": operator.ge, "broadcast": lambda x, y: y == 1}
ROOT = z3.Function("root", z3.IntSort(), z3.IntSort())


def term(text, defined):
    """The text in z3. What makes it well defined goes into `defined`."""

    def build(node):
        match node:
            case ast.Constant(value):
                return z3.BoolVal(value) if isinstance(value, bool) else z3.IntVal(value)
            case ast.Name(name):
                return z3.Int(name)
            case ast.UnaryOp(op, operand):
                return (z3.Not if isinstance(op, ast.Not) else operator.neg)(build(operand))
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as op, right):
                x, d = build(left), build(right)
                defined.append(d != 0)
                floor = z3.If(d > 0, x / d, -x / -d)
                return floor if isinstance(op, ast.FloorDiv) else x - d * floor
            case ast.BinOp(left, op, right):
                return OPERATORS[type(op)](build(left), build(right))
            case ast.BoolOp(op, values):
                return (z3.And if isinstance(op, ast.And) else z3.Or)(list(map(build, values)))
            case ast.IfExp(test, then, otherwise):
                return z3.If(build(test), build(then), build(otherwise))
            case ast.Set(members):
                return list(map(build, members))
            case ast.Compare(left, ops, others):
                sides = list(map(build, [left, *others]))
                return z3.And([OPERATORS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops)])
            case ast.Call(ast.Name("floor"), [ast.BinOp(radicand, ast.Pow())]):
                return ROOT(build(radicand))
            case ast.Call(ast.Name(name), args):
                arms = list(map(build, args))
                if name == "broadcast":
                    defined.extend(arm >= 0 for arm in arms)
                    defined.extend(z3.Or(x == y, x == 1, y == 1) for x in arms for y in arms)
                return reduce(lambda x, y: z3.If(PICKS[name](x, y), x, y), arms)

    return build(ast.parse(text, mode="eval").body)


def meaning_of_roots(statements):
    """What makes each use of ROOT an integer square root."""
    parts, seen = list(statements), set()
    for part in parts:
        if z3.is_app(part) and part.get_id() not in seen:
            seen.add(part.get_id())
            parts += part.children()
            if part.decl().eq(ROOT):
                x = z3.If(part.arg(0) > 0, part.arg(0), 0)
                yield z3.And(part >= 0, part * part <= x, x < (part + 1) * (part + 1))


def counterexample(*statements):
    solver = z3.Solver()
    solver.set("rlimit", 200_000)
    solver.add(z3.Int("a") >= 0, z3.Int("b") >= 0, *statements, *meaning_of_roots(statements))
    return solver.model() if solver.check() == z3.sat else None


def test_z3_finds_a_false_rewrite():
    assert counterexample(term("(a + b)//2", []) != term("a//2 + b//2", [])) is not None


@settings(max_examples=5 * settings().max_examples)
@given(st.tuples(st.just(parse_dim), sizes) | st.tuples(st.just(parse_condition), conditions))
def test_rewrites_hold_for_all_integers(case):
    defined = []
    plain = term(case[1], defined)
    assert counterexample(plain != term(str(parsed(*case)), []), *defined) is None


@settings(max_examples=3 * settings().max_examples)
@given(st.lists(conditions, min_size=1, max_size=3), comparisons)
def test_the_stores_answers_hold_for_all_integers(texts, question):
    store = ConstraintStore(parsed(parse_condition, text) for text in texts)
    known = []
    known += [term(text, known) for text in texts]
    if store.conflict():
        assert counterexample(*known) is None
    elif (answer := store.decide(parsed(parse_condition, question))) is not None:
        asked = term(question, known)
        assert counterexample(asked != answer, *known) is None


# Few parts, so that facts and claims often bear on each other and many claims are proved.
PARTS = st.sampled_from(
    [
        *"abk",
        *["a*b", "a*a", "b*b", "k*k", "a*k", "b*k", "a*a*a", "a*(a + 1)", "(a - b)*(a - k)"],
        *["a//(b + 1)", "k % (b + 1)", "(a*b)//k", "a//(k - 1)", "(a*a + a)//2", "min(a*b, k)"],
        *["(a*b) % 2", "(a*a) % 4", "(k*k*k - k) % 6", "2*a + b", "0", "1", "12"],
    ]
)
products = st.builds(
    "{} {} {} + {}".format,
    PARTS,
    st.sampled_from(["==", "==", "<=", "<", ">=", "!="]),
    PARTS,
    st.sampled_from("00012"),
)


@settings(max_examples=5 * settings().max_examples)
@given(st.lists(products, min_size=1, max_size=3), products, PARTS)
def test_non_linear_answers_hold_for_all_integers(texts, question, size):
    store = ConstraintStore(parsed(parse_condition, text) for text in texts)
    known = []
    known += [term(text, known) for text in texts]
    if store.conflict():
        assert counterexample(*known) is None
        return
    if (answer := store.decide(parsed(parse_condition, question))) is not None:
        defined = []
        assert counterexample(term(question, defined) != answer, *known, *defined) is None
    value = term(size, known)
    simpler = store.simplify(parsed(parse_dim, size))
    assert counterexample(value != term(str(simpler), []), *known) is None


@settings(max_examples=settings().max_examples // 2)
@given(st.lists(products, min_size=1, max_size=2), PARTS)
def test_bounds_hold_for_all_integers(texts, size):
    texts = [*texts, "a + b <= 20"]
    store = ConstraintStore(parsed(parse_condition, text) for text in texts)
    assume(not store.conflict())
    known = []
    known += [term(text, known) for text in texts]
    value, (lo, hi) = term(size, known), store.bounds(parsed(parse_dim, size))
    assert lo == -inf or counterexample(value < lo, *known) is None
    assert hi == inf or counterexample(value > hi, *known) is None
