from tests.rules.fused.cases import inferred, maybe, one_of, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones


def factor(draw, name, batch, rows, columns, *, batches):
    swapped, moved = one_of(draw, False, True), batches and one_of(draw, False, True)
    first, last = (columns, rows) if swapped else (rows, columns)
    shape = (first, *batch, last) if moved else (*batch, first, last)
    flags = {f"trans{name}": swapped} | ({f"transBatch{name}": True} if moved else {})
    return {name.lower(): ones(*shape), **flags}


@checks("com.microsoft.FusedMatMul", "com.microsoft.TransposeMatMul")
def test_fused_matmul(draw, op):
    batch, (m, k, n) = sizes(draw, one_of(draw, 1, 2, 0)), sizes(draw, 3)
    batches = "Fused" in op.name
    a = factor(draw, "A", batch, m, k, batches=batches)
    b = factor(draw, "B", one_of(draw, batch, [1] * len(batch)), k, n, batches=batches)
    return dict(**a, **b)


@checks("com.microsoft.FusedGemm")
def test_fused_gemm(draw, op):
    m, k, n = sizes(draw, 3)
    a, b = factor(draw, "A", [], m, k, batches=False), factor(draw, "B", [], k, n, batches=False)
    return dict(**a, **b, c=maybe(draw, ones(n)), activation="Relu")


@checks("com.microsoft.CDist")
def test_cdist(draw, op):
    m, k, n = sizes(draw, 3)
    return dict(a=ones(m, k), b=ones(n, k))


@checks("paddle.fusion_repeated_fc_relu")
def test_fusion_repeated_fc_relu(draw, op):
    rows, *widths = sizes(draw, one_of(draw, 4, 5), least=1)
    weights = [ones(*widths[i : i + 2]) for i in range(len(widths) - 1)]
    return dict(x=ones(rows, widths[0]), w=weights, bias=[ones(n) for n in widths[1:]])


# Paddle refuses a y without columns only for one row, and only on a processor with AVX-512.
@checks("paddle.fusion_squared_mat_sub", excused=lambda given: not given["y"].size)
def test_fusion_squared_mat_sub(draw, op):
    m, k, n = sizes(draw, 3, least=1)
    return dict(x=ones(m, k), y=ones(k, n))


@documented(
    "com.microsoft.FusedMatMulActivation", "com.microsoft.GemmFastGelu", "com.microsoft.GemmFloat8"
)
def test_products_for_other_devices():
    found = inferred("com.microsoft.FusedMatMulActivation", a="b, m, 8", b="b, n, 8", transB=True)
    assert found == [tensor("b, m, n")]
    found = inferred("com.microsoft.GemmFastGelu", x="b, s, 8", w="8, 32", bias="32")
    assert found == [tensor("b, s, 32")]
    a, b = tensor("m, 8", "float8_e4m3fn"), tensor("n, 8", "float8_e4m3fn")
    found = inferred("com.microsoft.GemmFloat8", a=a, b=b, transB=True, dtype=10)
    assert found == [tensor("m, n", "float16")]


test_refusals = refusals(
    {
        "com.microsoft.FusedMatMulActivation": (
            dict(a=(2, 3, 4), b=(2, 4, 5)),
            dict(transB=True),
            dict(b=(3, 4, 5)),
        ),
        "com.microsoft.GemmFastGelu": (
            dict(x=(2, 3, 4), w=(4, 5)),
            dict(w=(3, 5)),
            dict(bias=(4,)),
        ),
        "com.microsoft.GemmFloat8": (dict(a=(3, 4), b=(4, 5)), dict(transA=True), dict(c=(3, 4))),
    }
)
