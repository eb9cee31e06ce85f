from math import prod

import pytest
from hypothesis import strategies as st

from tests.rules.harness import checks, documented, needs_paddle, ones, refuses
from tests.rules.linalg.operands import Operands, inferred, tensor
from tests.rules.witnesses import paddle_builds


@checks("paddle.linear_v2")
def test_linear_v2(draw, op):
    new, flip = Operands(draw), draw(st.booleans())
    return dict(
        input=new(*new.batch(), "k"),
        weight=new(*("nk" if flip else "kn")),
        bias=new(*draw(st.sampled_from(["n", "n", (1,), ()]))),
        transpose_weight=flip,
    )


@checks("paddle.fc")
def test_fc(draw, op):
    new, padded = Operands(draw), draw(st.booleans())
    rows, inner = ["m", *new.batch()], draw(st.sampled_from(["k", "kl"]))
    return dict(
        input=new(*rows, *inner),
        w=new(prod(new[name] for name in inner) + 4 * padded, new["n"] + 4 * padded),
        bias=new.maybe(*draw(st.sampled_from(["n", (1, "n")]))),
        in_num_col_dims=len(rows),
        padding_weights=padded,
    )


@checks("paddle.matmul_with_flatten")
def test_matmul_with_flatten(draw, op):
    new = Operands(draw)
    rows, columns = draw(st.sampled_from(["m", "am"])), draw(st.sampled_from(["n", "cn"]))
    inner = draw(st.sampled_from(["lk", [new["k"] * new["l"]]]))
    return dict(
        x=new(*rows, *"kl"),
        y=new(*inner, *columns),
        x_num_col_dims=len(rows),
        y_num_col_dims=len(inner),
    )


@checks("paddle.bilinear")
def test_bilinear(draw, op):
    new = Operands(draw)
    return dict(x=new(*"bk"), y=new(*"bl"), weight=new(*"nkl"), bias=new.maybe(1, "n"))


@documented("paddle.batch_fc")
def test_batch_fc():
    found = inferred("paddle.batch_fc", tensor(16, "b", "k"), tensor(16, 3, 10), tensor(16, 10))
    assert found == (["float32[16, b, 10]"], ["k == 3"])


@documented("paddle.gemm_epilogue")
def test_gemm_epilogue():
    operands = tensor("b", "s", "k"), tensor(4, 5), tensor(5)
    found = inferred("paddle.gemm_epilogue", *operands, in_num_col_dims=2)
    assert found == (["float32[b, s, 5]"], ["k == 4"])


@documented("paddle.fused_gemm_epilogue")
def test_fused_gemm_epilogue():
    operands = tensor("b", "s", "k"), tensor(5, 4), tensor(5)
    found = inferred("paddle.fused_gemm_epilogue", *operands, trans_y=True)
    assert found == (["float32[b, s, 5]"], ["k == 4"])


@pytest.mark.parametrize(
    "change", [dict(input=ones(3, 5, 3)), dict(input=ones(2, 5, 4)), dict(bias=ones(2, 5))]
)
def test_what_batch_fc_refuses(change):
    valid = dict(input=ones(2, 5, 3), w=ones(2, 3, 4), bias=ones(2, 4))
    refuses("paddle.batch_fc", valid, **change)


@pytest.mark.parametrize("change", [dict(w=ones(2, 4)), dict(bias=ones(3))])
def test_what_gemm_epilogue_refuses(change):
    refuses("paddle.gemm_epilogue", dict(input=ones(5, 3), w=ones(3, 4), bias=ones(4)), **change)


FUSED = dict(x=ones(5, 3), y=ones(3, 4), bias=ones(4))
FUSED_MISFITS = [dict(y=ones(2, 4)), dict(trans_y=True), dict(bias=ones(3))]


@pytest.mark.parametrize("change", FUSED_MISFITS)
def test_what_fused_gemm_epilogue_refuses(change):
    refuses("paddle.fused_gemm_epilogue", FUSED, **change)


@needs_paddle
def test_paddle_builds_no_misfit_of_fused_gemm_epilogue():
    assert paddle_builds("paddle.fused_gemm_epilogue", FUSED)
    assert not any(paddle_builds("paddle.fused_gemm_epilogue", FUSED | c) for c in FUSED_MISFITS)
