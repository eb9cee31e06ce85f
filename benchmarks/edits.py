"""What an edit and the next question cost, beside a full analysis: python benchmarks/edits.py

Each program has 100,000 ops. After each edit come the refined answer of a value in that layer, and
a comparison of its rows with those of the layer's result. Times are processor times, with the
garbage collector off.
"""

import gc
from collections.abc import Callable
from statistics import median
from time import process_time

import models

import symshape
from symshape import Builder, Program, Value

PROGRAMS = {"decoder": 6667, "experts": 10_000, "sieve": 20_000}  # with their numbers of layers
EDITS_OF_EACH_KIND = 40


def insert_op(program: Program, x: Value, number: int) -> None:
    program.replace_all_uses(x, Builder(program).op("onnx.Tanh", x))


def add_fact_on_input(program: Program, x: Value, number: int) -> None:
    """The input needs more rows than before."""
    build = Builder(program)
    added.append(build.op("onnx.Gather", program.inputs["x0"], build.constant(number + 1)))


def remove_fact(program: Program, x: Value, number: int) -> None:
    program.erase(added.pop().defining_op)


def add_fresh_symbol(program: Program, x: Value, number: int) -> None:
    Builder(program).op("onnx.NonZero", x)


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = process_time()
    work(*arguments)
    return process_time() - start


def ask(analysis: symshape.ShapeConstraintIRAnalysis, x: Value, later: Value) -> None:
    analysis.decide(analysis.refined(later).shape[0] <= analysis.refined(x).shape[0])


def measure(name: str, layers: int) -> None:
    program = symshape.load(getattr(models, name)(layers))
    places = range(0, layers, layers // EDITS_OF_EACH_KIND)
    pairs = [(program.value(f"shares{i}"), program.value(f"x{i + 1}")) for i in places]
    whole = symshape.ShapeConstraintIRAnalysis(program)
    full = timed(whole.refinement)
    counts = f"{len(whole.refinement().facts):,} facts, {len(whole.refinement().fresh):,} fresh"
    del whole
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    first = timed(ask, analysis, *pairs[0])
    print(f"{name}: {len(program.ops):,} ops, {counts} symbols")
    print(f"  full analysis {1000 * full:.0f} ms; the first question {1000 * first:.0f} ms")
    for edit in insert_op, add_fact_on_input, remove_fact, add_fresh_symbol:
        costs = [
            timed(edit, program, x, number) + timed(ask, analysis, x, later)
            for number, (x, later) in enumerate(pairs)
        ]
        middle, worst = median(costs), max(costs[1:])  # The first also imports the new op's rule.
        print(
            f"  {edit.__name__:18} median {1000 * middle:.2f} ms ({middle / full:.2%}), "
            f"worst {1000 * worst:.2f} ms ({worst / full:.2%})"
        )


gc.disable()
added: list[Value] = []
for name, layers in PROGRAMS.items():
    measure(name, layers)
    gc.collect()
