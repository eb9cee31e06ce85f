from tests.rules.harness import ones
from tests.rules.onnx_oracles import specified

KEPT = ["float16[2, 5, 4]", "float16[2, 5]"]
SCORED = dict(boxes="float16[2, 9, 4]", scores="float16[2, 9, 3]")
MISSCORED = [dict(scores=shape) for shape in [(3, 9, 3), (2, 8, 3), (2, 9, 3, 2)]]
MISSCORED += [dict(boxes=(2, 9, 2, 4)), dict(boxes=(2, 9, 3, 5))]
BY_CLASS = dict(SCORED, boxes="float16[2, 9, 3, 4]", keepTopK=5)
PYRAMID = (
    dict(boxes=(2, 9, 4), maps=[ones(2, 3, side, side) for side in (16, 8, 4, 2)], pooled_size=7),
    ["float32[2, 9, 3, 7, 7]"],
    dict(boxes=(2, 9, 5)),
    dict(maps=[ones(2, channels, 4, 4) for channels in (3, 3, 3, 2)]),
)

WITH_SCHEMAS = {
    "EfficientNMS_TRT": (
        dict(SCORED, anchors="float16[1, 9, 4]", max_output_boxes=5),
        ["int32[2, 1]", *KEPT, "int32[2, 5]"],
        dict(anchors=(3, 9, 4)),
        dict(anchors=(2, 8, 4)),
        *MISSCORED,
    ),
    "PyramidROIAlign_TRT": PYRAMID,
    "MultilevelCropAndResize_TRT": PYRAMID,
    "DisentangledAttention_TRT": (
        dict(c2c=(6, 9, 9), c2p=(6, 9, 4), p2c=(6, 9, 4)),
        ["float32[6, 9, 9]"],
        dict(p2c=(6, 8, 4)),
    ),
}
OTHERS = {
    "BatchedNMS_TRT": (BY_CLASS, ["int32[2]", *KEPT, "float16[2, 5]"], *MISSCORED),
    "BatchedNMSDynamic_TRT": (BY_CLASS, ["int32[2, 1]", *KEPT, "float16[2, 5]"], *MISSCORED),
    "ROIAlign_TRT": (
        dict(
            x=(2, 3, 8, 8), rois=(9, 4), batch_indices="int32[9]", output_height=5, output_width=6
        ),
        ["float32[9, 3, 5, 6]"],
        dict(rois=(8, 4)),
    ),
    "MultiscaleDeformableAttnPlugin_TRT": (
        dict(value=(2, 20, 8, 16), level_shapes="int32[3, 2]", level_starts="int32[3]")
        | dict(locations=(2, 9, 8, 3, 4, 2), weights=(2, 9, 8, 3, 4)),
        ["float32[2, 9, 8, 16]"],
        dict(value=(2, 20, 4, 16)),
        dict(weights=(2, 9, 8, 3, 5)),
    ),
}

test_with_schemas = specified({f"onnx.{name}": case for name, case in WITH_SCHEMAS.items()})
test_from_the_manual = specified(
    {f"onnx.{name}": case for name, case in OTHERS.items()}
    | {f"TRT.{name}": case for name, case in (WITH_SCHEMAS | OTHERS).items()},
    schemas=False,
)
