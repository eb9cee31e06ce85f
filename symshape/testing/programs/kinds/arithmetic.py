"""Arithmetic on tensors: broadcasts, reductions and products."""

from __future__ import annotations

from symshape.testing.programs.recipes import Type, Value
from symshape.testing.programs.scope import TENSOR, Scope, kind


@kind(TENSOR, 1.5)
def elementwise(s: Scope, x: Value) -> Value:
    return s.op(s.pick("Relu nn.functional.relu", "Neg neg", "Abs abs", "Tanh tanh"), x)


@kind(TENSOR, 2.5)
def broadcast(s: Scope, x: Value) -> Value:
    if s.chance(0.3):
        other = s.ones([s.length()])
    elif s.chance(0.3):
        other = s.reduced("ReduceSum sum", x, [s.axis(x)], keep=True)
    else:
        other = s.any(TENSOR)
    rank = max(x.rank, other.rank)
    if s.chance(0.2):
        mask = s.op("Greater __gt__", x, 0.5, type="bool")
        return s.op("Where where", mask, other, x, rank=rank, type="float32")
    return s.op(s.pick("Add add", "Mul multiply", "Max maximum"), x, other, rank=rank)


@kind(TENSOR, 1.5)
def reduced(s: Scope, x: Value) -> Value:
    op = s.pick("ReduceSum sum", "ReduceMax max", "ReduceMean mean", "ReduceMin min")
    axis = s.axis(x)
    return s.reduced(op, x, [s.pick(axis, axis - x.rank)], keep=s.chance(0.5))


@kind(TENSOR, 0.5)
def position_of_the_greatest(s: Scope, x: Value) -> Value:
    flag = {"keepdims": 1} if s.onnx else {"keepdim": True}
    return s.cast(s.op("ArgMax argmax", x, axis=s.axis(x), type="int64", **flag), "float32")


@kind(TENSOR, 0.7)
def along_an_axis(s: Scope, x: Value) -> Value:
    if s.chance(0.5):
        return s.op("CumSum cumsum", x, s.axis(x))
    return s.op("Softmax nn.functional.softmax", x, axis=s.axis(x))


@kind(TENSOR)
def top_k(s: Scope, x: Value) -> Value:
    axis, k = s.axis(x), s.size_or(1, 2)
    if isinstance(k, Value) and s.chance(0.5):
        k = s.op("Min minimum", k, s.size_of(x, axis))
    types = [x.type, Type("int64", x.rank)]
    return s.several("TopK topk", types, x, [k] if s.onnx else k, axis=axis)[0]


@kind(TENSOR, 1.5)
def matrix_product(s: Scope, x: Value) -> Value:
    if s.chance(0.6):
        weight = s.ones([s.size_of(x, x.rank - 1), s.length() if s.chance(0.5) else 3])
    else:
        weight = s.with_rank(s.any(TENSOR), 2)
    if x.rank != 2 or s.chance(0.5):
        return s.op("MatMul matmul", x, weight)
    if s.onnx:
        return s.op("Einsum", x, weight, equation="ij,jk->ki")
    return s.op("matmul", weight, x, transpose_x=True, transpose_y=True)


@kind(TENSOR, 0.4, only="onnx")
def normalized(s: Scope, x: Value) -> Value:
    return s.op("LayerNormalization", x, s.ones([s.size_of(s.any(TENSOR), -1)]))
