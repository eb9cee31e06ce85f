import numpy as np
from hypothesis import strategies as st

from constraints import all_of, evaluate
from infer_rules.core.call import Call
from symshape.testing import axes, tensors
from tests.rules.fused.cases import filled, inferred, maybe, number, one_of, outcome, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones
from tests.rules.onnx_oracles import run_by, specified


@checks("com.microsoft.Trilu")
def test_trilu(draw, op):
    return dict(input=draw(tensors(rank=(1, 3))), k=maybe(draw, filled(1, dtype="int64")))


# The rank of the result depends on the last size of the indices.
@checks("com.microsoft.GatherND", exact=False)
def test_gather_nd(draw, op):
    data = draw(tensors(rank=(1, 3), sizes=(1, 3)))
    shape = (*sizes(draw, 1), draw(st.integers(1, data.ndim)))
    return dict(data=data, indices=draw(tensors(shape, "int64", elements=(-1, 1))))


@checks("com.microsoft.Range")
def test_range(draw, op):
    start, limit, delta = [draw(tensors((), "int64")) for _ in range(3)]
    return dict(start=start, limit=limit, delta=maybe(draw, delta))


@checks("com.microsoft.ExpandDims")
def test_expand_dims(draw, op):
    x = draw(tensors(rank=(0, 3)))
    return dict(x=x, axis=draw(axes(x.ndim + 1)))


@checks("com.microsoft.Unique")
def test_unique(draw, op):
    return dict(x=draw(tensors(rank=1, elements=st.sampled_from([1.0, 2.0, 3.0]))))


@checks("com.microsoft.DynamicTimeWarping")
def test_dynamic_time_warping(draw, op):
    shape = (*one_of(draw, (), (1,)), *sizes(draw, 2, most=5))
    return dict(x=draw(tensors(shape, elements=(-1, 1))))


@documented("com.microsoft.TorchEmbedding")
def test_torch_embedding():
    found = inferred("com.microsoft.TorchEmbedding", weight="9, 4", indices=tensor("b, s", "int64"))
    assert found == [tensor("b, s, 4")]


@documented("com.microsoft.AllReduce")
def test_only_copies_keep_contents():
    x = tensor("2", "float32", [3.0, 4.0])
    assert inferred("onnx.MemcpyFromHost", x=x) == inferred("onnx.MemcpyToHost", x=x) == [x]
    assert inferred("com.microsoft.AllReduce", x=x) == [tensor("2")]


@documented("com.microsoft.PythonOp")
def test_python_op():
    stated = dict(output_tensor_ranks=[2], output_tensor_types=[10])
    found = Call("com.microsoft.PythonOp", stated, 2).apply([tensor("n")])
    context, result = found.results
    assert (context.shape, context.dtype) == ((), "int64")
    assert (result.shape, result.dtype) == (
        tuple(made.symbol for made in found.fresh[:2]),
        "float16",
    )
    assert result.rank == 2


LOOKUP = dict(weight=(3, 4), indices=filled(2, 2, dtype="int64"))

ENDS = dict(start=filled(0), limit=filled(5))

test_refusals = refusals(
    {
        "com.microsoft.TorchEmbedding": (LOOKUP, dict(weight=(2, 4))),
        "com.microsoft.Range": (ENDS, dict(delta=filled(0)), dict(limit=filled(5, 2))),
    }
)


def test_a_computed_axis_must_be_an_axis_of_the_result():
    found = outcome("com.microsoft.ExpandDims", x="n, 3", axis=number("k"))
    required = all_of(s.condition for s in found.statements if not s.assumed)
    assert [k for k in range(6) if evaluate(required, {"k": k})] == [0, 1, 2]


@checks("com.microsoft.Pad")
def test_pad(draw, op):
    data = ones(*sizes(draw, one_of(draw, 1, 2, 3), least=3, most=5))
    pads = np.array([one_of(draw, 0, 1, 2, -1) for _ in range(2 * data.ndim)])
    mode = one_of(draw, "constant", "edge", "reflect")
    return dict(
        data=data, pads=one_of(draw, pads, pads[None]), value=maybe(draw, ones(1)), mode=mode
    )


@checks("com.microsoft.SampleOp", "onnx.MemcpyFromHost", "onnx.MemcpyToHost")
def test_copies(draw, op):
    return dict(x=ones(*sizes(draw, one_of(draw, 0, 1, 2))))


SPARSE = "com.microsoft.SparseToDenseMatMul"


@checks(SPARSE, oracle=run_by("with_sparse_operand", SPARSE))
def test_sparse_product(draw, op):
    rows, inner, columns = sizes(draw, 3, least=1)
    a, b = ones(rows, inner), ones(inner, columns)
    transA, transB = one_of(draw, False, True), one_of(draw, False, True)
    return dict(a=a.T if transA else a, b=b.T if transB else b, transA=transA, transB=transB)


test_is_all_finite = specified(
    {"com.microsoft.IsAllFinite": (dict(inputs=[ones(2), ones(3, 4)]), ["bool[]"])}
)
