from tests.rules.fused.declared import Case, against_declared, bytes_of, halves, ints
from tests.rules.harness import agrees_with, documented, ones, refuses

MATRIX, BY_ROW = halves(128, 256), dict(using_1x128_vec_quant=True)
STACK = Case(
    dict(x=[MATRIX] * 3), refused=[dict(x=[MATRIX, halves(256, 256)]), dict(x=[halves(128, 200)])]
)
UNSPLIT = [dict(tokens_per_expert=[128, 128]), dict(tokens_per_expert=[100, 284])]

test_declared = against_declared(
    {
        "fp8_quant_blockwise": Case(
            dict(x=halves(256, 1024), input_transpose=True, using_pow2_scale=True),
            BY_ROW,
            dict(BY_ROW, output_scale_transpose=True, return_transpose_only=True),
            dict(x=halves(512, 1024), using_ue8m0_scale=True),
            dict(BY_ROW, x=halves(12, 640), input_transpose=False, output_scale_transpose=True),
            dict(BY_ROW, x=halves(12, 640), input_transpose=False, using_ue8m0_scale=True),
            refused=[dict(x=halves(132, 128)), dict(using_e5m2=True)],
        ),
        "fused_act_dequant": Case(
            dict(x=bytes_of(3, 640), x_scale=(3, 5)),
            dict(x_scale=ints(6)),
            refused=[dict(x_scale=(3, 4)), dict(x=bytes_of(0, 640), x_scale=(0, 5))],
        ),
        "fused_stack_quant": STACK,
        "fused_stack_transpose_quant": STACK,
        "fused_transpose_split_quant": Case(
            dict(x=halves(384, 5), tokens_per_expert=[128, 256]),
            refused=UNSPLIT,
            lists=lambda given: 2,
        ),
        "fused_transpose_wlch_split_quant": Case(
            dict(x=halves(2, 3, 64, 5), tokens_per_expert=[128, 256]),
            refused=UNSPLIT,
            lists=lambda given: 2,
        ),
        "fused_weighted_swiglu_act_quant": Case(
            dict(x=halves(2, 3, 260), prob=(6, 1)),
            refused=[dict(x=halves(6, 7)), dict(prob=(5, 1))],
        ),
        "fp8_fp8_half_gemm_fused": Case(
            dict(x=bytes_of(2, 3, 16), y=bytes_of(16, 5)),
            dict(y=bytes_of(2, 5, 16), transpose_y=True, output_dtype="bfloat16"),
            refused=[dict(y=bytes_of(32, 5)), dict(output_dtype="float32")],
        ),
        "fp8_gemm_blockwise": Case(
            dict(
                A=bytes_of(256, 128),
                A_scale=(1, 256),
                B=bytes_of(384, 128),
                B_scale=(1, 384),
                input_result=halves(384, 256),
                workspace=ints(9, dtype="uint8"),
                transa=True,
                use_split_accumulator=True,
                is_A_1d_scaled=True,
                is_B_1d_scaled=True,
            ),
            refused=[
                dict(B=bytes_of(384, 256)),
                dict(transa=False),
                dict(transb=True),
                dict(use_split_accumulator=False),
                dict(is_A_1d_scaled=False, is_B_1d_scaled=False),
            ],
        ),
    }
)


@documented("paddle.fused_swiglu_weighted_bwd")
def test_swiglu_gradients_have_the_shapes_of_their_operands():
    name = "paddle.fused_swiglu_weighted_bwd"
    valid = dict(o1=halves(2, 3, 8), do2_s=halves(2, 3, 4), unzipped_probs=ones(2, 3, 1))
    assert agrees_with((halves(2, 3, 8), ones(2, 3, 1), halves(2, 3, 4)), name, **valid)
    refuses(name, valid, do2_s=halves(2, 3, 8))
    refuses(name, valid, unzipped_probs=ones(2, 2, 1))
