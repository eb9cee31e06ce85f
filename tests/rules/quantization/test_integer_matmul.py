from tests.rules.fused.cases import codes, filled, maybe, one_of, sizes
from tests.rules.harness import agrees, checks, ones


@checks("com.microsoft.MatMulInteger16")
def test_matmul_integer_16(draw, op):
    batch, m, k, n = sizes(draw, 4)
    return dict(a=ones(batch, m, k, dtype="int16"), b=ones(k, n, dtype="int16"))


@checks("com.microsoft.DynamicQuantizeMatMul", "com.microsoft.MatMulIntegerToFloat")
def test_matmul_to_float(draw, op):
    batch, m, k, n = sizes(draw, 4)
    a = dict(a=ones(batch, m, k))
    if op.name.endswith("Float"):
        a = dict(a=codes(batch, m, k), a_scale=ones(), a_zero_point=maybe(draw, codes(1)))
    columns = one_of(draw, (), (n,), (1, n))
    b = dict(b=codes(k, n), b_scale=ones(*columns), b_zero_point=maybe(draw, codes(*columns)))
    return dict(**a, **b, bias=maybe(draw, ones(n)))


@checks("com.microsoft.QGemm")
def test_q_gemm(draw, op):
    m, k, n = sizes(draw, 3)
    columns, transposed = one_of(draw, (), (n,)), one_of(draw, False, True)
    return dict(
        a=codes(m, k),
        a_scale=ones(1),
        a_zero_point=codes(1),
        b=codes(n, k) if transposed else codes(k, n),
        b_scale=ones(*columns),
        b_zero_point=codes(*one_of(draw, columns, columns, (1,))),
        c=maybe(draw, filled(1, n)),
        transB=transposed,
        **one_of(draw, {}, dict(y_scale=ones(), y_zero_point=codes())),
    )


def test_the_bias_of_an_empty_product_is_not_checked():
    operands = dict(a=ones(0, 2), b=ones(2, 3, dtype="uint8"), b_scale=ones(), bias=ones(1))
    assert agrees("com.microsoft.DynamicQuantizeMatMul", **operands)
