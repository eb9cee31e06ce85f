from tests.rules.alone import runs_alone
from tests.rules.harness import ones

# Rows of zeros all have the same number, and others have distinct ones.
DISTINCT, REPEATED = ones(3, 4), 0 * ones(3, 4)
CLIPPED = dict(x=DISTINCT, max_norm=1.0)

test_selected_rows = runs_alone(
    {
        **{f"{name}_sr": [dict(x=REPEATED)] for name in ("square", "sqrt", "scale", "share_data")},
        "multiply_sr": [dict(x=REPEATED, y=ones(1)), dict(y=ones(1, 1, 1)), dict(y=ones(4))],
        "merge_selected_rows": [dict(x=DISTINCT), dict(x=REPEATED)],
        "clip_by_norm_sr": [CLIPPED, dict(x=REPEATED)],
        "dgc_clip_by_norm_sr": [
            dict(CLIPPED, current_step=ones(1), rampup_begin_step=0.0),
            dict(x=REPEATED),
        ],
    },
    rows=("x", "input", "out"),
)

test_dense_results = runs_alone(
    {
        "get_tensor_from_selected_rows": [dict(x=REPEATED)],
        "shape_sr": [dict(input=REPEATED)],
        "shape64_sr": [dict(input=REPEATED)],
    },
    rows=("x", "input"),
)
