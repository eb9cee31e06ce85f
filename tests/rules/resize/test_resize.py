import numpy as np
import pytest
from hypothesis import strategies as st

from constraints import evaluate
from infer_rules import DType, Tensor, Unknown
from symshape.testing import tensors
from tests.rules.harness import checks, ones
from tests.rules.window.drawing import applied, floats, h, n, nearly, shapes_of, sizes, w

SCALES = [1.0, 2.0, 1.5, 1.3, 3.0, 0.5, 0.7, 0.75, 1 / 3, 0.123456]


def scales(draw, count, choices=SCALES):
    return np.array([draw(st.sampled_from(choices)) for _ in range(nearly(draw, count))], "float32")


def are_rounded(scales):
    """Whether rounding may move the product of a size and one of these scales past an integer."""
    return any(scale * 4 % 1 for scale in scales)


def has_rounded_scales(given):
    return are_rounded(given.get("scales", ()))


def may_round_either_way(given):
    """Whether a scale is rounded, or an aspect ratio may put a size on a half."""
    return (
        has_rounded_scales(given) or given.get("keep_aspect_ratio_policy", "stretch") != "stretch"
    )


@checks("onnx.Resize", excused=may_round_either_way)
def test_resize(draw, op):
    x = draw(tensors(rank=(1, 3), sizes=(0, 10)))
    if op.version == 10:
        return dict(x=x, scales=scales(draw, x.ndim))
    arguments, count = dict(x=x, roi=ones(0)), x.ndim
    if op.version >= 18 and draw(st.booleans()):
        count = draw(st.integers(1, x.ndim))
        chosen = draw(st.permutations(range(x.ndim)))[:count]
        arguments["axes"] = [axis - x.ndim * draw(st.booleans()) for axis in chosen]
    if draw(st.booleans()):
        return dict(arguments, scales=scales(draw, count))
    policies = ["stretch", "not_larger", "not_smaller"]
    if min(arguments.get("axes", [0])) < 0:  # onnxruntime would skip such an axis
        policies = ["stretch"]
    return dict(
        arguments,
        scales=ones(0) if op.version == 11 else None,
        sizes=np.array(draw(sizes(count))),
        keep_aspect_ratio_policy=draw(st.sampled_from(policies)),
    )


@checks("onnx.Upsample", excused=has_rounded_scales)
def test_upsample(draw, op):
    x = draw(tensors(rank=(1, 3), sizes=(0, 10)))
    return dict(x=x, scales=scales(draw, x.ndim, SCALES[:6]))


def test_scales_give_plain_formulas():
    operands = floats(n, 3, h, w), None, floats(4, data=[1.0, 1.0, 2.0, 0.75])
    assert shapes_of("onnx.Resize", *operands) == [(n, 3, 2 * h, 3 * w // 4)]


def test_sizes_settle_an_unknown_rank():
    wanted = Tensor([2], DType.INT64, [h, 7])
    assert shapes_of("onnx.Resize", Unknown("lost", DType.FLOAT32), None, None, wanted) == [(h, 7)]


@pytest.mark.parametrize(("policy", "pick"), [("not_larger", min), ("not_smaller", max)])
@pytest.mark.parametrize("goals", [(3, 7), (800, 1333), (8192, 8192)])
def test_an_aspect_ratio_allows_ties_and_large_targets(policy, pick, goals):
    operands = floats(h, w), None, None, Tensor([2], DType.INT64, goals)
    outcome = applied("onnx.Resize", *operands, keep_aspect_ratio_policy=policy)
    names = list(map(str, outcome.results[0].shape))
    ties = [(2 * goals[0] * k, 2 * goals[0] * k + 3 * k) for k in range(1, 40)]
    for old in [(1, 1), (480, 640), (6000, 4001), *ties, *[tie[::-1] for tie in ties]]:
        scale = pick(np.float32(goals) / np.float32(old))
        new = [int(float(size) + 0.5) for size in scale * np.float32(old)]
        for excess, is_allowed in (0, True), (2, False):
            sizes = dict(zip(["h", "w", *names], [*old, new[0] + excess, new[1]], strict=True))
            in_range = all(s.lo <= sizes[str(s)] <= s.hi for s in outcome.results[0].shape)
            holds = all(evaluate(s.condition, sizes) for s in outcome.statements)
            assert (in_range and holds) == is_allowed


def test_a_square_image_keeps_its_aspect_ratio_exactly():
    operands = floats(h, h), None, None, Tensor([2], DType.INT64, [224, 300])
    found = shapes_of("onnx.Resize", *operands, keep_aspect_ratio_policy="not_larger")
    assert found == [(224, 224)]


def test_an_empty_axis_in_proportion_is_no_contradiction():
    wanted = Tensor([2], DType.INT64, [h, 2])
    operands = floats(0, w), None, None, wanted
    outcome = applied("onnx.Resize", *operands, keep_aspect_ratio_policy="not_larger")
    assert "keeps its aspect ratio is not empty" in outcome.cause
