import pytest
from hypothesis import strategies as st

from infer_rules import ShapeError
from infer_rules.core.call import Call
from symshape.testing import dtypes
from tests.rules.alone import alone
from tests.rules.harness import agrees, checks, needs_paddle, ones
from tests.rules.linalg.operands import Operands, inferred, tensor

_VECTOR = st.sampled_from([False, False, False, True])


def factors(draw, new, flips=(False, False), types=("float32", "float32")):
    left, right = ("k", "m") if flips[0] else ("m", "k"), ("n", "k") if flips[1] else ("k", "n")
    return [
        new(*(["k"] if draw(_VECTOR) else [*new.batch(stretched=True), *matrix]), dtype=dtype)
        for matrix, dtype in zip((left, right), types, strict=True)
    ]


@checks("onnx.MatMul")
def test_onnx_matmul(draw, op):
    a, b = factors(draw, Operands(draw))
    return dict(a=a, b=b)


@checks("paddle.matmul")
def test_paddle_matmul(draw, op):
    flips = draw(st.booleans()), draw(st.booleans())
    kinds = dtypes("float32", "complex64")
    x, y = factors(draw, Operands(draw), flips, (kinds, kinds))
    return dict(x=x, y=y, transpose_x=flips[0], transpose_y=flips[1])


# onnxruntime runs a vector as the first factor, but does not load a model that declares one.
@checks("onnx.Gemm", excused=lambda given: given["a"].ndim == 1)
def test_gemm(draw, op):
    new, flip_a, flip_b = Operands(draw), draw(st.booleans()), draw(st.booleans())
    batch = new.batch() if op.version >= 29 else []
    biases = [(), ("n",), (1,), ("m", 1), (1, "n"), ("m", "n"), ("m",)]
    return dict(
        a=new("k") if draw(_VECTOR) else new(*batch, *("km" if flip_a else "mk")),
        b=new(*("nk" if flip_b else "kn")),
        c=(new.maybe if op.version >= 11 else new)(*draw(st.sampled_from(biases))),
        transA=flip_a,
        transB=flip_b,
    )


def per_column(draw, b):
    by_column = b.shape[-1:] if b.ndim <= 2 else (*b.shape[:-2], 1, b.shape[-1])
    return draw(st.sampled_from([(), (1,), by_column, by_column, (1, b.shape[-1])]))


@checks("onnx.MatMulInteger")
def test_matmul_integer(draw, op):
    new, kind = Operands(draw), draw(dtypes("uint8", "int8"))
    a, b = factors(draw, new, types=("uint8", kind))
    return dict(
        a=a,
        b=b,
        a_zero_point=new.maybe(*draw(st.sampled_from([(), (1,)])), dtype="uint8"),
        b_zero_point=new.maybe(*per_column(draw, b), dtype=kind),
    )


@checks("onnx.QLinearMatMul")
def test_qlinear_matmul(draw, op):
    new, kind = Operands(draw), draw(dtypes("uint8", "int8"))
    a, b = factors(draw, new, types=(kind, kind))
    given = dict(a=a, b=b)
    for name in "aby":
        shape = per_column(draw, b) if name == "b" else draw(st.sampled_from([(), (1,)]))
        given |= {f"{name}_scale": new(*shape), f"{name}_zero_point": new(*shape, dtype=kind)}
    return given


def has_a_misshapen_bias(given):
    """The reference evaluator broadcasts and indexes a bias that the specification forbids."""
    groups, *matrix = given["weights"].shape
    return "bias" in given and given["bias"].shape != (groups, matrix[not given["transB"]])


@checks("onnx.GroupedMatMul", excused=has_a_misshapen_bias)
def test_grouped_matmul(draw, op):
    # Only the reference evaluator has the op, and it checks less than the specification asks.
    new, flip = Operands(draw, misses=False), draw(st.booleans())
    return dict(
        input=new("m", "k"),
        weights=new(*("gnk" if flip else "gkn")),
        group_indices=new("m", "s", dtype="int64", elements=(0, new["g"] - 1)),
        bias=new.maybe("g", "n"),
        transB=flip,
    )


@checks("paddle.legacy_matmul", oracle=alone("paddle.legacy_matmul"))
def test_legacy_matmul(draw, op):
    flips = draw(st.booleans()), draw(st.booleans())
    x, y = factors(draw, Operands(draw), flips)
    return dict(x=x, y=y, transpose_x=flips[0], transpose_y=flips[1])


def test_inner_sizes_become_a_requirement():
    found = inferred("onnx.MatMul", tensor("b", "s", "k"), tensor(64, 10))
    assert found == (["float32[b, s, 10]"], ["k == 64"])


def test_a_clash_names_both_sizes():
    with pytest.raises(ShapeError, match="3 is not 4"):
        inferred("paddle.matmul", tensor("b", 3), tensor(4, 5))


def test_paddle_does_not_compare_the_batches_of_empty_factors():
    assert inferred("paddle.matmul", tensor(2, 0, 3), tensor(3, 3, 2))[0] == ["float32[3, 0, 2]"]


@pytest.mark.parametrize(("version", "shape"), [(13, (1, 7)), (29, (7,))])
def test_gemm_of_a_vector(version, shape):
    outcome = Call("onnx.Gemm", {}, version=version).apply([tensor(5), tensor(5, 7)])
    assert outcome.results[0].shape == shape


@needs_paddle
def test_an_empty_product_keeps_the_longer_batch():
    assert agrees("paddle.matmul", x=ones(2, 3, 4), y=ones(5, 1, 4, 0))
