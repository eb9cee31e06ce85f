"""Ops on each string of a tensor."""

from infer_rules import Context, DType, Tensor, broadcast_shapes, onnx
from infer_rules.dialects import microsoft


@onnx("StringConcat", "(Tensor x, Tensor y)", since=20)
def onnx_string_concat(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(broadcast_shapes(ctx, x.shape, y.shape), DType.STRING)


@onnx("RegexFullMatch", "(Tensor x, str pattern = none)", since=20)
def onnx_regex_full_match(ctx: Context, x: Tensor) -> Tensor:
    return x.like(DType.BOOL)


@microsoft("MurmurHash3", "(Tensor x, int seed = 0, bool positive = true)")
def microsoft_murmur_hash(ctx: Context, x: Tensor, positive: bool) -> Tensor:
    return x.like(DType.UINT32 if positive else DType.INT32)
