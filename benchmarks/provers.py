"""The tools of the completeness benchmark. Each answers a question with True, False or None."""

import ast
import operator
from collections.abc import Callable
from contextlib import ExitStack
from functools import reduce
from math import inf
from typing import Any, NamedTuple

from questions import Question, names

import symshape

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Language(NamedTuple):
    """How a tool spells what Python's operators cannot."""

    number: Callable[[int], Any]
    floordiv: Callable[..., Any]
    mod: Callable[..., Any]
    equal: Callable[..., Any]
    both: Callable[..., Any]
    either: Callable[..., Any]
    negate: Callable[..., Any]
    choose: Callable[..., Any]
    min: Callable[..., Any]
    max: Callable[..., Any]

    def read(self, text: str, symbols: dict[str, Any]) -> Any:
        order = list(ast.walk(ast.parse(text, mode="eval").body))
        done: dict[ast.AST, Any] = {}
        for node in reversed(order):
            if isinstance(node, ast.Name):
                done[node] = symbols.get(node.id)
            elif isinstance(node, ast.expr):
                parts = [done[c] for c in ast.iter_child_nodes(node) if isinstance(c, ast.expr)]
                done[node] = self._built(node, parts)
        return done[order[0]]

    def _built(self, node: ast.expr, parts: list[Any]) -> Any:
        match node:
            case ast.Constant(int(number)):
                return self.number(number)
            case ast.UnaryOp():
                return self.number(0) - parts[0]
            case ast.BinOp(op=op):
                return self._applied(op, *parts)
            case ast.Compare(ops=ops):
                links = [self._applied(op, *parts[i : i + 2]) for i, op in enumerate(ops)]
                return reduce(self.both, links)
            case ast.BoolOp(op):
                return reduce(self.both if isinstance(op, ast.And) else self.either, parts)
            case ast.IfExp():
                return self.choose(*parts)
            case ast.Call(ast.Name("broadcast")):
                one = self.number(1)
                return reduce(lambda x, y: self.choose(self.equal(x, one), y, x), parts[1:])
            case ast.Call(ast.Name(name)):
                return reduce(self.min if name == "min" else self.max, parts[1:])
        return parts  # a set

    def _applied(self, op: ast.AST, x: Any, y: Any) -> Any:
        match op:
            case ast.In():
                return reduce(self.either, [self.equal(x, member) for member in y])
            case ast.NotEq():
                return self.negate(self.equal(x, y))
        own = {ast.FloorDiv: self.floordiv, ast.Mod: self.mod, ast.Eq: self.equal}
        return (OPERATORS | own)[type(op)](x, y)


def _symbols(question: Question, make: Callable[[str], Any]) -> dict[str, Any]:
    return {name: make(name) for name in names(*question.facts, question.claim)}


def with_symshape(question: Question) -> bool | None:
    symbols = {name: symshape.symbol(name, -inf) for name in question.signed}
    *facts, claim = [
        symshape.parse_condition(t, symbols) for t in (*question.facts, question.claim)
    ]
    return symshape.ConstraintStore(facts).decide(claim)


class Z3:
    """A question in z3, where a division by zero may have any value."""

    def __init__(self, question: Question, seconds: float) -> None:
        import z3

        def floordiv(x: Any, d: Any) -> Any:
            self._defined.append(d != 0)
            return z3.simplify(z3.If(d > 0, x / d, -x / -d))

        def mod(x: Any, d: Any) -> Any:
            self._defined.append(d != 0)
            return z3.simplify(z3.If(d > 0, x % d, -(-x % -d)))

        language = Language(
            z3.IntVal,
            floordiv,
            mod,
            operator.eq,
            z3.And,
            z3.Or,
            z3.Not,
            z3.If,
            lambda x, y: z3.If(x <= y, x, y),
            lambda x, y: z3.If(x >= y, x, y),
        )
        self._seconds, self._defined = seconds, list[Any]()
        symbols = _symbols(question, z3.Int)
        self._given = [x >= 0 for name, x in symbols.items() if name not in question.signed]
        self._given += [language.read(fact, symbols) for fact in question.facts]
        self._claim = language.read(question.claim, symbols)

    def _is_satisfiable(self, *statements: Any) -> bool | None:
        import z3

        solver = z3.Solver()
        solver.set("timeout", int(1000 * self._seconds))
        solver.add(*self._given, *statements)
        return {"sat": True, "unsat": False}.get(str(solver.check()))

    def decide(self) -> bool | None:
        for answer in True, False:
            if self._is_satisfiable(self._claim != answer) is False:
                return answer
        return None

    def refutes(self, answer: bool) -> bool | None:
        """Whether the answer is wrong at sizes that divide by no zero. None if z3 gives up."""
        return self._is_satisfiable(self._claim != answer, *self._defined)


def with_sympy(question: Question) -> bool | None:
    import sympy

    language = Language(
        sympy.Integer,
        lambda x, d: sympy.floor(x / d),
        sympy.Mod,
        sympy.Eq,
        sympy.And,
        sympy.Or,
        sympy.Not,
        lambda condition, x, y: sympy.Piecewise((x, condition), (y, True)),
        sympy.Min,
        sympy.Max,
    )

    def declared(name: str) -> Any:
        sign = {"positive": True} if f"{name} >= 1" in question.facts else {"nonnegative": True}
        return sympy.Symbol(name, integer=True, **({} if name in question.signed else sign))

    symbols = _symbols(question, declared)
    try:
        claim = sympy.simplify(language.read(question.claim, symbols))
        if claim in (sympy.true, sympy.false):
            return bool(claim)
        facts = sympy.And(*[language.read(fact, symbols) for fact in question.facts])
        answer: bool | None = sympy.ask(claim, facts)
    except (TypeError, ValueError, AttributeError, NotImplementedError):
        return None
    return answer


def with_tvm(question: Question, *, z3_fallback: bool) -> bool | None:
    """TVM's strongest proofs end in a call of z3, which a resource limit of 1 cuts off."""
    from tvm import tirx
    from tvm.sym import Analyzer, ProofStrength  # before 0.27, this package was tvm.arith

    language = Language(
        lambda number: tirx.const(number, "int64"),
        tirx.floordiv,
        tirx.floormod,
        tirx.EQ,
        tirx.And,
        tirx.Or,
        tirx.Not,
        tirx.Select,
        tirx.Min,
        tirx.Max,
    )
    symbols = _symbols(question, lambda name: tirx.Var(name, "int64"))
    given = [x >= 0 for name, x in symbols.items() if name not in question.signed]
    given += [language.read(fact, symbols) for fact in question.facts]
    claim, analyzer = language.read(question.claim, symbols), Analyzer()
    if not z3_fallback:
        analyzer.set_z3_rlimit(1)
    with ExitStack() as scopes:
        for fact in given:
            scopes.enter_context(analyzer.constraint_scope(fact))
        for answer, statement in (True, claim), (False, tirx.Not(claim)):
            if analyzer.can_prove(statement, ProofStrength.SYMBOLIC_BOUND):
                return answer
    return None
