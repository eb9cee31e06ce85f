"""onnxruntime's own versions of ops that ONNX or PyTorch also has."""

from constraints import Dim, eq, maximum, minimum, select
from infer_rules import Context, DType, ModelError, Shape, Tensor, Trait, onnx
from infer_rules.core.call import MAX_RANK
from infer_rules.core.costs import uncounted
from infer_rules.core.dtypes import NUMBERED_DTYPES
from infer_rules.creation.arange import onnx_range
from infer_rules.dialects import microsoft
from infer_rules.indexing.gather_nd import onnx_gather_nd
from infer_rules.indexing.positions import require_indices
from infer_rules.layout.pad import onnx_pad
from infer_rules.layout.squeeze import unsqueezed
from infer_rules.layout.triangle import onnx_trilu
from infer_rules.linalg.gemm import gemm_shape

MACS = 0


@microsoft("Trilu", "(Tensor input, Tensor k = none, bool upper = true)")
def microsoft_trilu(ctx: Context, input: Tensor, k: Tensor | None, upper: bool) -> Tensor:
    return onnx_trilu(ctx, input, k, upper)


@microsoft("GatherND", "(Tensor data, Tensor indices)")
def microsoft_gather_nd(ctx: Context, data: Tensor, indices: Tensor) -> Tensor:
    return onnx_gather_nd(ctx, data, indices, batch_dims=0)


@microsoft("Range", "(Tensor start, Tensor limit, Tensor delta = none)")
def microsoft_range(ctx: Context, start: Tensor, limit: Tensor, delta: Tensor | None) -> Tensor:
    one = Tensor((), start.dtype, [1.0 if start.dtype.is_float else 1])
    return onnx_range(ctx, start, limit, delta or one)


@microsoft("ExpandDims", "(Tensor x, Scalar(int) axis)")
def microsoft_expand_dims(ctx: Context, x: Tensor, axis: Dim) -> Tensor:
    return x.reshaped(unsqueezed(ctx, x.shape, (axis,)))


@microsoft("Unique", "(Tensor x) -> Tensor(y), Tensor(idx), Tensor(counts)")
def microsoft_unique(ctx: Context, x: Tensor) -> tuple[Tensor, ...]:
    (size,) = x.ranked(1)
    count = ctx.fresh("unique", "the number of distinct elements", minimum(size, 1), size)
    return Tensor((count,), x.dtype), x.like(DType.INT64), Tensor((count,), DType.INT64)


@microsoft(
    "TorchEmbedding",
    "(Tensor weight, Tensor indices, Tensor padding_idx = none, Tensor scale_grad_by_freq = none)",
)
def microsoft_torch_embedding(ctx: Context, weight: Tensor, indices: Tensor) -> Tensor:
    rows, width = weight.ranked(2)
    require_indices(ctx, indices, rows, "every index has an embedding")
    return Tensor((*indices.shape, width), weight.dtype)


@microsoft("DynamicTimeWarping", "(Tensor x)")
def microsoft_dynamic_time_warping(ctx: Context, x: Tensor) -> Tensor:
    """The cheapest path from one corner of the costs to the other."""
    *batch, rows, columns = x.ranked(2, 3)
    if batch:
        ctx.require_equal(batch[0], 1, "the batch has one entry")
    most = select(eq(rows, 0) | eq(columns, 0), 0, maximum(rows + columns - 1, 0))
    steps = ctx.fresh("steps", "the length of the cheapest path", minimum(rows, columns), most)
    return Tensor((2, steps), DType.INT32)


@onnx("MemcpyFromHost", "(Tensor x)")
@onnx("MemcpyToHost", "(Tensor x)")
def onnx_memcpy(ctx: Context, x: Tensor) -> Tensor:
    ctx.preserves_contents()
    return x


@microsoft("AllReduce", "(Tensor x)", random=True)
def microsoft_all_reduce(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@microsoft(
    "PythonOp",
    "(Tensor[] inputs = none, int[] output_tensor_ranks, int[] output_tensor_types) -> Tensor[]",
    random=True,
    takes_unknown=True,
    macs=uncounted,
)
def microsoft_python_op(
    ctx: Context, output_tensor_ranks: tuple[int, ...], output_tensor_types: tuple[int, ...]
) -> list[Tensor]:
    """A PyTorch function gives its context, then results of stated ranks and types."""
    if len(output_tensor_ranks) != len(output_tensor_types):
        raise ModelError("each of its results needs a rank and a type")
    results = [Tensor((), DType.INT64)]
    for rank, number in zip(output_tensor_ranks, output_tensor_types, strict=True):
        if number not in NUMBERED_DTYPES or not 0 <= rank <= MAX_RANK:
            raise ModelError(f"a result cannot have rank {rank} and element type {number}")
        shape = [ctx.fresh("size", "a size that a Python function gives") for _ in range(rank)]
        results.append(Tensor(shape, NUMBERED_DTYPES[number]))
    return results


@microsoft(
    "Pad",
    '(Tensor data, IntArray pads, Tensor value = none, str mode = "constant")',
    traits=Trait.CHECKS_CONTENTS,
)
def microsoft_pad(
    ctx: Context, data: Tensor, pads: Shape, value: Tensor | None, mode: str
) -> Tensor:
    return onnx_pad(ctx, data, pads, value, None, mode)


@microsoft("SampleOp", "(Tensor x)", traits=Trait.PURE)
def microsoft_sample_op(ctx: Context, x: Tensor) -> Tensor:
    ctx.preserves_contents()
    return x


@microsoft(
    "IsAllFinite",
    "(Tensor[] inputs, bool isinf_only = false, bool isnan_only = false)",
    takes_unknown=True,
    traits=Trait.PURE,
)
def microsoft_is_all_finite(ctx: Context) -> Tensor:
    return Tensor((), DType.BOOL)


@microsoft(
    "SparseToDenseMatMul",
    "(Tensor a, Tensor b, float alpha = 1, bool transA = false, bool transB = false)",
    macs=uncounted,
)
def microsoft_sparse_to_dense_matmul(
    ctx: Context, a: Tensor, b: Tensor, transA: bool, transB: bool
) -> Tensor:
    return Tensor(gemm_shape(ctx, a, b, None, transA, transB), b.dtype)
