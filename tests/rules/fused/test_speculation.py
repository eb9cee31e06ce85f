import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.fused.cases import maybe, sizes
from tests.rules.harness import checks
from tests.rules.onnx_oracles import specified


# To see whether a size varies, the kit changes all contents at once. The kernel refuses most such
# changes of the index, so the kit may not see the length change.
@checks("com.microsoft.BifurcationDetector", exact=False)
def test_bifurcation_detector(draw, op):
    def tokens(count):
        return draw(tensors((count,), "int64", elements=(0, 1)))

    source, current = sizes(draw, 2, most=5)
    start = draw(st.integers(0, source))
    return dict(
        src_tokens=tokens(source),
        cur_tokens=tokens(current),
        prev_suffix_match_idx=np.array(start),
        pred_tokens=maybe(draw, tokens(source + 1 - start)),
    )


BUFFERS = dict(source=(20,), captured=(30,), destination=(40,))
REQUESTS = dict(next_tokens="int64[2, 8]", input_ids="int64[2, 8]", status="int32[3]")
REQUESTS |= dict(
    ctl="int64[2, 16]", ctx_commit="int64[4]", prefixes="int64[2, 16]", ptrs="int64[2]"
)
MAMBA = dict(projection="bfloat16[5, 514]", conv_state="bfloat16[3, 384, 3]", heads=2, n_groups=1)
MAMBA |= dict(ssm_state=(3, 2, 128, 64), conv_weight="bfloat16[384, 4]", conv_bias="bfloat16[384]")
MAMBA |= dict(dt_bias=(2,), a_negative=(2,), d=(2,), norm_weight=(128,), state_row="int32[1]")
STATES = ["bfloat16[3, 384, 3]", "float32[3, 2, 128, 64]"]

test_without_kernels = specified(
    {
        "com.microsoft.ConvStateReplay": (
            dict(BUFFERS, metadata="int64[8]"),
            ["float32[40]"],
            dict(metadata="int64[11]"),
        ),
        "com.microsoft.GatedDeltaNetStateReplay": (
            dict(BUFFERS, metadata="int64[11]"),
            ["float32[40]"],
            dict(metadata="int64[8]"),
        ),
        "com.microsoft.SpeculativePrefixCommit": (
            REQUESTS,
            ["int32[2]", "int64[2, 16]", "int64[4]"],
            dict(input_ids="int64[2, 7]"),
            dict(ctl="int64[1, 16]"),
        ),
        "com.microsoft.Mamba2Verify": (
            MAMBA,
            ["bfloat16[5, 128]", *STATES, "bfloat16[5, 384]", "float32[5, 128]"],
            *[dict(projection=shape) for shape in [(0, 514), (5, 512)]],
            dict(conv_state=(3, 384, 4)),
            dict(ssm_state=(2, 2, 128, 64)),
            dict(conv_weight=(384, 3)),
            *[{name: (3,)} for name in ("conv_bias", "d", "norm_weight")],
        ),
    }
)
