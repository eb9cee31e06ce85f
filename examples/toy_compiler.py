"""A toy compiler, from five ops of its own to loops in Python, for all valid sizes at once.

Each of its decisions is one question to the shape analysis. Run this file to see the code it emits.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import symshape
from symshape import Condition, Context, Dim, Op, Program, Tensor, Value
from symshape import ShapeConstraintIRAnalysis as Analysis

# ---- The dialect. A rule gives the shape of the result, and states what the op requires.

mini = symshape.Dialect("mini")


@mini("relu", "(Tensor x)")
def relu(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@mini("add", "(Tensor x, Tensor y)")
def add(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    for a, b in zip(x.shape, y.ranked(x.rank), strict=True):
        ctx.require_equal(a, b, "the summands have one shape")
    return x.like()


@mini("broadcast", "(Tensor x, Tensor like)")
def broadcast(ctx: Context, x: Tensor, like: Tensor) -> Tensor:
    return Tensor(symshape.broadcast_shapes(ctx, x.shape, like.shape), x.dtype)


@mini("matmul", "(Tensor x, Tensor y)")
def matmul(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(symshape.matmul_shape(ctx, x.shape, y.shape), x.dtype)


@mini("concat", "(Tensor x, Tensor y)")
def concat(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    (upper, width), (lower, other_width) = x.ranked(2), y.ranked(2)
    ctx.require_equal(width, other_width, "the rows have one length")
    return Tensor((upper + lower, width), x.dtype)


# The code for each op. The first two give one element; the others call NumPy.
ELEMENTWISE = {"mini.relu": "max({0}, 0)", "mini.add": "{0} + {1}"}
LIBRARY = {
    "mini.broadcast": "np.copyto({out}, {0})",
    "mini.matmul": "np.matmul({0}, {1}, out={out})",
    "mini.concat": "np.concatenate([{0}, {1}], out={out})",
}

# ---- Formulas. The compiler walks them, and never parses their text.

INFIX = {"add": "+", "mul": "*", "floordiv": "//", "ge": ">=", "eq": "==", "ne": "!="}


def emit(formula: Dim | Condition) -> str:
    def emit_part(kind: str, operands: list[Any]) -> str:
        match kind:
            case "constant" | "symbol":
                return str(operands[0])
            case "min" | "max":
                return f"{kind}({', '.join(operands)})"
            case "isqrt":
                return f"int({operands[0]} ** 0.5)"
            case "broadcast":
                return f"min({{{', '.join(operands)}}} - {{1}}, default=1)"
            case "select":
                return "({1} if {0} else {2})".format(*operands)
        return "(" + f" {INFIX.get(kind, kind)} ".join(operands) + ")"

    return symshape.fold(formula, emit_part)


def emit_guards(analysis: Analysis, promises: Iterable[str]) -> Iterator[str]:
    """Read the sizes from the inputs, and check all that the rest of the code relies on."""
    inputs = analysis.program.inputs
    shapes = {name: analysis.get_shape_or_data(value).shape for name, value in inputs.items()}
    for name, shape in shapes.items():
        yield f"[{', '.join('_' if isinstance(n, int) else emit(n) for n in shape)}] = {name}.shape"
    for name, shape in shapes.items():
        yield f"guard([*{name}.shape] == [{', '.join(map(emit, shape))}], 'the shape of {name}')"
    guards = {symshape.parse_condition(text): text for text in promises}
    for op in analysis.program.ops:
        guards |= {fact.condition: fact.reason for fact in analysis.facts_of(op)}
    for condition, reason in guards.items():
        analysis.assume(condition)  # It is checked now, so it holds even if its op is erased.
        yield f"guard({emit(condition)}, {reason!r})"


# ---- The optimisations.


def drop_broadcasts(analysis: Analysis) -> None:
    """A broadcast to the shape that its operand already has changes nothing."""
    for op in analysis.program.ops:
        if op.name == "mini.broadcast" and analysis.is_shape_equal(op.operands[0], op.results[0]):
            analysis.program.replace_all_uses(op.results[0], op.operands[0])
            analysis.program.erase(op)


def fuse(analysis: Analysis) -> list[list[Op]]:
    """Group the ops into kernels. Neighbouring elementwise ops of one shape share a loop."""
    kernels: list[list[Op]] = []
    for op in analysis.program.ops:
        last = kernels[-1][-1] if kernels else None
        are_elementwise = last and last.name in ELEMENTWISE and op.name in ELEMENTWISE
        if are_elementwise and analysis.is_shape_equal(last.results[0], op.results[0]):
            kernels[-1].append(op)
        else:
            kernels.append([op])
    return kernels


def emit_loop(analysis: Analysis, kernel: list[Op], stored: list[Value]) -> Iterator[str]:
    """Values stay in scalars inside the loop. Its index is an int32 if that cannot overflow."""
    count = analysis.refined(kernel[0].results[0]).numel
    _, most = analysis.bounds(count)
    yield f"for _i in np.arange({emit(count)}, dtype=np.{'int32' if most < 2**31 else 'int64'}):"
    for op in kernel:
        items = [
            f"_{x.name}" if x.defining_op in kernel else f"{x.name}.flat[_i]" for x in op.operands
        ]
        yield f"    _{op.results[0].name} = {ELEMENTWISE[op.name].format(*items)}"
    for value in stored:
        yield f"    {value.name}.flat[_i] = _{value.name}"


def emit_kernels(analysis: Analysis, kernels: list[list[Op]]) -> Iterator[str]:
    """A result takes over the buffer of a dead value, if that is sure to be large enough."""
    capacities: dict[str, Dim] = {}
    occupants: dict[str, Value] = {}
    unfinished = set(analysis.program.ops)

    def is_live(value: Value, readers: set[Op]) -> bool:
        return bool(value.yielded_by) or not readers.isdisjoint(value.users)

    for kernel in kernels:
        later = unfinished - set(kernel)
        is_loop = kernel[0].name in ELEMENTWISE
        # A value that only its own loop reads needs no buffer.
        stored = [y for op in kernel for y in op.results if is_live(y, later) or not is_loop]
        free = [buffer for buffer, value in occupants.items() if not is_live(value, unfinished)]
        for value in stored:
            result = analysis.refined(value)
            count, shape = result.numel, ", ".join(map(emit, result.shape))
            if buffer := next((b for b in free if analysis.decide(count <= capacities[b])), None):
                free.remove(buffer)
            else:
                buffer = f"_buffer{len(capacities)}"
                capacities[buffer] = count
                yield f"{buffer} = np.empty({emit(count)}, np.float32)"
            occupants[buffer] = value
            yield f"{value.name} = {buffer}[:{emit(count)}].reshape([{shape}])"
        if is_loop:
            yield from emit_loop(analysis, kernel, stored)
        else:
            names = [x.name for x in kernel[0].operands]
            yield LIBRARY[kernel[0].name].format(*names, out=stored[0].name)
        unfinished = later


PRELUDE = """import numpy as np

def guard(holds, reason):
    if not holds:
        raise ValueError(f"the inputs break a guard: {reason}")
"""


def compile_program(program: Program, promises: Iterable[str] = ()) -> str:
    """The source of a function `run`. A promise is a condition on sizes, such as `"n <= 512"`."""
    analysis = Analysis(program)
    lines = list(emit_guards(analysis, promises))
    drop_broadcasts(analysis)
    lines += emit_kernels(analysis, fuse(analysis))
    lines.append(f"return [{', '.join(value.name for value in program.outputs.values())}]")
    return "\n    ".join([f"{PRELUDE}\ndef run({', '.join(program.inputs)}):", *lines])


def example() -> Program:
    """Append new rows to a cache, and pass them all through two layers."""
    build = symshape.Builder()
    cache, x = build.input("cache", ["past", "d"]), build.input("x", ["seq", "width"])
    weights, bias = build.input("weights", ["d", "d"]), build.input("bias", ["d"])
    rows = build.op("mini.concat", cache, x)
    hidden = build.op("mini.matmul", rows, weights)
    hidden = build.op("mini.add", hidden, build.op("mini.broadcast", bias, hidden))
    hidden = build.op("mini.add", hidden, build.op("mini.broadcast", rows, hidden))
    build.output(build.op("mini.matmul", build.op("mini.relu", hidden), weights))
    return build.program


if __name__ == "__main__":
    print(compile_program(example(), ["past + seq <= 4096", "d <= 1024"]))
