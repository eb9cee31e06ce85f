from tests.rules.fused.cases import codes, inferred, one_of, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones


@checks("com.microsoft.MatMulNBits")
def test_matmul_n_bits(draw, op):
    k, (n,), bits = one_of(draw, 16, 40), sizes(draw, 1, least=1), one_of(draw, 4, 8, 2)
    blocks = -(-k // 16)
    return dict(
        a=ones(*sizes(draw, one_of(draw, 1, 2, 0)), k),
        b=codes(one_of(draw, n, n, 0), blocks, 2 * bits),
        scales=one_of(draw, ones(n, blocks), ones(n * blocks)),
        zero_points=one_of(draw, None, codes(n, -(-blocks * bits // 8))),
        K=k,
        N=n,
        bits=bits,
        block_size=16,
    )


@checks("com.microsoft.MatMulBnb4")
def test_matmul_bnb4(draw, op):
    (n,), transposed = sizes(draw, 1, least=1), one_of(draw, True, False)
    a = ones(*sizes(draw, one_of(draw, 1, 2, 0)), 16 if transposed else n)
    packing = dict(K=16, N=n, block_size=16, quant_type=1, transB=transposed)
    return dict(a=a, b=codes(8 * n), absmax=ones(n), **packing)


@documented(
    "com.microsoft.MatMulPacked",
    "com.microsoft.MatMulBlockQuantizedFp4Weight",
    "com.microsoft.MatMulBlockQuantizedFp8Weight",
)
def test_packed_weights():
    a, expected = "b, s, 64", [tensor("b, s, 10")]
    assert inferred("com.microsoft.MatMulPacked", a=a, b="10, 36", K=64, N=10) == expected
    fp4 = dict(b=tensor("10, 32", "uint8"), weight_scale="10, 4", weight_scale_2="")
    assert inferred("com.microsoft.MatMulBlockQuantizedFp4Weight", a=a, **fp4) == expected
    fp8 = dict(b=tensor("10, 64", "float8_e4m3fn"), weight_scale="10, 1")
    assert inferred("com.microsoft.MatMulBlockQuantizedFp8Weight", a=a, **fp8) == expected


def weights(**outputs):
    packed = {f"{name}_b": f"{n}, 2, 16" for name, n in outputs.items()}
    return packed | {f"{name}_scales": f"{n}, 2" for name, n in outputs.items()}


@documented("com.microsoft.MatMulNBitsMlp", "com.microsoft.MatMulNBitsQkv")
def test_several_projections():
    a = tensor("b, s, 64")
    found = inferred("com.microsoft.MatMulNBitsMlp", 2, a=a, K=64, N=96, **weights(gate=96, up=96))
    assert found == [tensor("b, s, 96"), a]
    layer = dict(norm_scale="64", K=64, Nq=32, Nkv=8, **weights(q=32, k=8, v=8))
    found = inferred("com.microsoft.MatMulNBitsQkv", 4, a=a, **layer)
    assert found == [tensor("b, s, 32"), tensor("b, s, 8"), tensor("b, s, 8"), a]


def layers(**outputs):
    packed = {f"{name}_b": codes(n, 2, 16) for name, n in outputs.items()}
    return packed | {f"{name}_scales": (n, 2) for name, n in outputs.items()}


WIDE, NARROW = dict(a=(2, 64)), dict(a=(2, 32))

test_refusals = refusals(
    {
        "com.microsoft.MatMulPacked": (dict(WIDE, b=codes(10, 36), K=64, N=10), NARROW),
        "com.microsoft.MatMulBlockQuantizedFp4Weight": (
            dict(WIDE, b=codes(10, 32), weight_scale=(10, 4), weight_scale_2=()),
            NARROW,
            dict(bias=(9,)),
        ),
        "com.microsoft.MatMulBlockQuantizedFp8Weight": (
            dict(WIDE, b=ones(10, 64, dtype="float8_e4m3fn"), weight_scale=(10, 1)),
            NARROW,
            dict(bias=(9,)),
        ),
        "com.microsoft.MatMulNBitsMlp": (
            dict(WIDE, K=64, N=6, result_count=1, **layers(gate=6, up=6)),
            NARROW,
        ),
        "com.microsoft.MatMulNBitsQkv": (
            dict(WIDE, norm_scale=(64,), K=64, Nq=4, Nkv=2, **layers(q=4, k=2, v=2)),
            NARROW,
        ),
    }
)
