"""Running an op that has regions, with everything nested in it, from one explicit stack."""

from __future__ import annotations

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from constraints import (
    Condition,
    UndecidedError,
    symbol,
)
from infer_rules import DType, ModelError, ShapeError, ShapeOrData, SymshapeError, Tensor, Unknown
from infer_rules.control.escaping import mentions
from infer_rules.control.first_trip import FirstTrip, applied_by_trip
from infer_rules.control.protocol import (
    REGION_RULES,
    Infer,
    RegionContext,
    RegionInfo,
    RegionRule,
    Run,
)
from infer_rules.core.alternatives import is_lost, without_cases
from infer_rules.core.call import Operands, Outcome, Rounds, finished
from infer_rules.core.context import Fresh, Statement
from infer_rules.core.signature import Role
from infer_rules.core.values import UnknownKind
from symshape.analysis.error_location import blamed, never_computed
from symshape.analysis.guards import Guard
from symshape.analysis.rule_runner import RuleRunner
from symshape.ir.graph import Block, Op, Value

_T = TypeVar("_T")
_Task: TypeAlias = Generator["_Task[Any]", Any, _T]  # it yields the tasks that it waits for


def _finish(task: _Task[_T]) -> _T:
    stack: list[_Task[Any]] = [task]
    reply: Any = None
    fault: SymshapeError | None = None
    while stack:
        try:
            stack.append(stack[-1].throw(fault) if fault else stack[-1].send(reply))
            reply = fault = None
        except StopIteration as done:
            stack.pop()
            reply, fault = done.value, None
        except SymshapeError as error:
            stack.pop()
            fault = error
    if fault:
        raise fault
    result: _T = reply
    return result


class _Scope(NamedTuple):
    """Where a block runs: what holds there, and what kind of run it is."""

    guard: Guard
    repeats: bool = False
    trial: bool = False
    first_trips: tuple[FirstTrip, ...] = ()  # of the loops around it, from the innermost on


class Nest:
    """One run of a top-level op. `answers` gets those of the values inside it."""

    def __init__(
        self, runner: RuleRunner, outside: Callable[[Value], ShapeOrData], suffix: str
    ) -> None:
        self.answers: dict[Value, ShapeOrData] = {}
        # These two describe the last run of each block.
        self.unreached: set[Block] = set()
        self.abandoned: dict[Block, Sequence[Op]] = {}  # the op that cannot run, and those after it
        self._runner, self._outside, self._suffix = runner, outside, suffix
        self._rounds: dict[Op, Rounds] = {}
        self._memories: dict[Op, dict[Any, Any]] = {}

    def run(self, op: Op, operands: Operands) -> Outcome:
        # Each value keeps this answer unless a run of its region gives it another.
        self._give_up(op.blocks(), Unknown("it lies in a region that never runs"))
        return _finish(self._op(op, operands, _Scope(self._runner.guard)))

    # ---- ops with regions

    def _op(self, op: Op, operands: Operands, scope: _Scope) -> _Task[Outcome]:
        rule = REGION_RULES.get(op.call.rule.function) if op.call.rule else None
        if rule is None:
            self._give_up(
                op.blocks(),
                Unknown(f"no rule runs the regions of {op.name}", kind=UnknownKind.NO_RULE),
            )
            return self._runner.outcome(op, operands, self._suffix)
        runs: dict[Block, Run] = {}
        try:
            blocks = _blocks_for(rule, op)
            ctx = self._context(op, operands, blocks, scope)
            steps = rule.steps(ctx, **_attributes(op))
            request = next(steps)
            while True:
                block = blocks[request.region]
                runs[block] = yield self._region(block, request, scope)
                request = steps.send(runs[block])
        except StopIteration as done:
            returned: Sequence[ShapeOrData] = done.value
        except UndecidedError as error:
            returned = [Unknown(f"{op.name}: {error}")] * len(op.results)
            self._give_up(op.blocks(), Unknown(f"{op.name}: {error}"))
        except SymshapeError as error:
            if isinstance(error, ShapeError) and runs:
                error.assumed = _outer_assumptions(ctx, runs.values())
            raise error if error.ops else blamed(error, op, operands) from None
        try:
            results = tuple([finished(ctx, result) for result in returned])
        except SymshapeError as error:
            raise blamed(error, op, operands) from None
        cause = next((result.cause for result in results if is_lost(result)), "")
        inner = [fresh for run in runs.values() for fresh in run.fresh]
        fresh = (*ctx.fresh_symbols, *ctx.inner_symbols, *inner)
        # Any statement from a region may rest on what an earlier op in it assumes.
        stated = tuple([each._replace(is_unconditional=False) for each in ctx.statements])
        if ctx.rounds:
            self._rounds[op] = ctx.rounds
        return Outcome(results, stated, fresh, cause=cause, rounds=self._rounds)

    def _context(
        self, op: Op, operands: Operands, blocks: Sequence[Block], scope: _Scope
    ) -> RegionContext:
        name = partial(self._runner.fresh_name, op, self._suffix)
        ctx = RegionContext(name, op.call.version, len(op.results))
        ctx.operands, ctx.trial, ctx.inner_symbols = operands, scope.trial, []
        ctx.exact, ctx.rounds = self._runner.exact, None
        layers = self._runner.program.static_layers
        ctx.static_layers = {i: layers[x] for i, x in enumerate(op.results) if x in layers}
        ctx.memory = self._memories.setdefault(op, {})
        ctx.regions = [
            RegionInfo(
                [argument.declared for argument in block.arguments],
                len(block.results),
                any(inner.regions for inner in block.ops),
            )
            for block in blocks
        ]
        return ctx

    # ---- regions

    def _region(self, block: Block, request: Infer, outer: _Scope) -> _Task[Run]:
        if len(request.arguments) != len(block.arguments):
            counts = f"{len(block.arguments)} arguments, and is given {len(request.arguments)}"
            raise ModelError(f"its region takes {counts}")
        kind = outer.repeats or request.repeats, outer.trial or request.trial
        self.abandoned.pop(block, None)
        if guard := outer.guard.within(request.condition):
            self.unreached.discard(block)
            first_trips = (*filter(None, [request.first_trip]), *outer.first_trips)
            scope, run = _Scope(guard, *kind, first_trips), Run(guard.conditions, guard.rank)
            try:
                run.results = yield self._block(block, request, scope, run)
            except ShapeError as error:
                run.error = error
            return run
        self.unreached.add(block)
        # No answer in a region that never runs can be wrong, so infer it without its condition.
        scope, run = _Scope(self._runner.guard, *kind), Run((), outer.guard.rank)
        if not scope.trial:
            with suppress(SymshapeError):
                run.unreached_results = yield self._block(block, request, scope, run)
            run.statements.clear()
        return run

    def _block(
        self, block: Block, request: Infer, scope: _Scope, run: Run
    ) -> _Task[list[ShapeOrData]]:
        runner, answers, narrow = self._runner, self.answers, scope.guard.narrow

        def read(value: Value) -> ShapeOrData:
            return narrow(answers.get(value) or self._outside(value))

        self._assign(block.constants, map(runner.given, block.constants))
        self._assign(block.arguments, map(narrow, request.arguments))
        for number, op in enumerate(block.ops):
            operands = [None if value is None else read(value) for value in op.operands]
            runner.runs += 1
            try:
                if op.regions:
                    outcome = yield self._op(op, operands, scope)
                else:
                    outcome = self._outcome(op, operands, scope)
                if outcome.fresh or outcome.statements:
                    self._note(op, outcome, operands, scope, run)
            except SymshapeError as error:
                if isinstance(error, ShapeError):  # The refusal may rest on assumptions.
                    self._state(op, cast(Sequence[Statement], error.assumed), scope, run)
                self.abandoned[block] = block.ops[number:]
                self._abandon(
                    block.ops[number:],
                    never_computed(f"it is never computed, since {op} cannot run"),
                )
                raise
            results = map(narrow, outcome.results)
            self._assign(op.results, self._flagged(op, results, run) if scope.repeats else results)
        results = map(read, block.results)
        # The rank of what a loop's body gives may differ from trip to trip.
        return list(map(without_cases, results) if request.repeats else results)

    def _outcome(self, op: Op, operands: Operands, scope: _Scope) -> Outcome:
        runner = self._runner
        outcome = runner.outcome(op, operands, self._suffix)
        for first in scope.first_trips if outcome.statements else ():
            if cases := first.cases(operands, outcome.statements, scope.guard.conditions):
                name = partial(runner.fresh_name, op, self._suffix)
                try:
                    return applied_by_trip(op.call, cases, name, exact=runner.exact)
                except SymshapeError as error:
                    raise blamed(error, op, operands) from None
        return outcome

    def _assign(self, values: Sequence[Value], answers: Iterable[ShapeOrData]) -> None:
        pinned = self._runner.pinned
        for value, answer in zip(values, answers, strict=True):
            self.answers[value] = pinned.get(value, answer)

    def _note(self, op: Op, outcome: Outcome, operands: Operands, scope: _Scope, run: Run) -> None:
        run.fresh += [fresh._replace(origin=fresh.origin or op) for fresh in outcome.fresh]
        if broken := self._state(op, outcome.statements, scope, run):
            raise blamed(ShapeError(f"it requires that {broken[0].reason}"), op, operands)

    def _state(
        self, op: Op, statements: Iterable[Statement], scope: _Scope, run: Run
    ) -> list[Statement]:
        """Record what the guard does not prove, and give the requirements that it refutes."""
        broken = []
        for statement in statements:
            if statement.is_dispensable:
                continue  # outside the region, an assumption may come to be stated for every run
            condition = scope.guard.decide(statement.condition)
            if condition is False and not statement.assumed:
                broken.append(statement)
            elif condition is not True:
                kept = condition if isinstance(condition, Condition) else statement.condition
                stated = statement._replace(condition=kept, origin=statement.origin or op)
                run.statements.setdefault((kept, statement.assumed), stated)
        return broken

    def _flagged(self, op: Op, results: Iterable[ShapeOrData], run: Run) -> Iterator[ShapeOrData]:
        """In a loop a flag gets a symbol, so that `i < n and not done` still bounds the trips."""
        for slot, x in enumerate(results):
            if type(x) is Tensor and x.dtype is DType.BOOL and x.data is None and x.numel == 1:
                flag = symbol(self._runner.fresh_name(op, self._suffix, "flag", slot), 0, 1)
                reason = "a flag that is computed on each trip of a loop"
                run.fresh.append(Fresh(flag, reason, per_trip=True))
                x = Tensor(x.shape, x.dtype, [flag])
            yield x

    def _abandon(self, ops: Sequence[Op], unknown: Unknown) -> None:
        for op in ops:
            self._assign(op.results, [unknown] * len(op.results))
            self._give_up(op.blocks(), unknown)

    def _give_up(self, blocks: Iterable[Block], unknown: Unknown) -> None:
        for block in blocks:
            lost = [*block.arguments, *[value for op in block.ops for value in op.results]]
            self._assign(lost, [unknown] * len(lost))
            self._assign(block.constants, map(self._runner.given, block.constants))


def _outer_assumptions(ctx: RegionContext, runs: Collection[Run]) -> tuple[Statement, ...]:
    """What the regions of a failing op assumed of the symbols that exist outside it."""
    own = {str(fresh.symbol) for fresh in (*ctx.fresh_symbols, *ctx.inner_symbols)}
    own.update(*[run.made for run in runs])
    return tuple([s for run in runs for s in run.assumptions if not mentions(s.condition, own)])


def _blocks_for(rule: RegionRule, op: Op) -> list[Block]:
    """The op's blocks in the rule's order. Regions that have no names are in that order."""
    named = {region.name: region.block for region in op.regions}
    if len(op.regions) != len(rule.regions) or named.keys() not in ({""}, set(rule.regions)):
        raise ModelError(f"it needs its {' and '.join(rule.regions)}, and no other region")
    if "" in named:
        return [region.block for region in op.regions]
    return [named[name] for name in rule.regions]


def _attributes(op: Op) -> dict[str, object]:
    assert op.call.rule is not None
    found = {}
    for param in op.call.rule.info.having(Role.ATTRIBUTE):
        if param.name in op.attributes:
            found[param.name] = param.literal(op.attributes[param.name])
        elif param.required:
            raise ModelError(f"attribute {param.name} is missing")
        else:
            found[param.name] = param.default
    return found
