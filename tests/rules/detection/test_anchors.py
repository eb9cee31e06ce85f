import pytest
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.detection.boxes import boxes
from tests.rules.harness import agrees, checks, ones
from tests.rules.sequence.ragged import halves, ragged
from tests.rules.window.drawing import COUNTS, images, ints, sizes

RATIOS = st.lists(st.sampled_from([1.0, 2.0, 0.5, 3.0, 1 / 3, 0.333333, 0.3333]), max_size=4)


@checks("paddle.prior_box")
def test_prior_box(draw, op):
    count = draw(st.integers(1, 2))
    return dict(
        input=images(draw(COUNTS), 1, draw(sizes(2))),
        image=images(1, 3, draw(sizes(2))),
        min_sizes=[1.0] * count,
        max_sizes=[2.0] * count * draw(st.booleans()),
        aspect_ratios=draw(RATIOS),
        variances=[0.5] * 4,
        flip=draw(st.booleans()),
    )


@checks("paddle.anchor_generator")
def test_anchor_generator(draw, op):
    return dict(
        input=images(draw(COUNTS), 1, draw(ints(2, 1, 4))),
        anchor_sizes=[8.0] * draw(st.integers(1, 2)),
        aspect_ratios=[1.0, *draw(RATIOS)],
        variances=[0.5] * 4,
    )


@checks("paddle.box_coder")
def test_box_coder(draw, op):
    priors, others, axis = draw(COUNTS), draw(COUNTS), draw(st.integers(0, 1))
    code = draw(st.sampled_from(["encode", "decode"]))
    leading = [others] if code == "encode" else [others, priors][:: -1 if axis else 1]
    return dict(
        prior_box=boxes(draw, priors),
        prior_box_var=ones(priors, 4) if draw(st.booleans()) else None,
        target_box=boxes(draw, *leading),
        code_type=f"{code}_center_size",
        axis=axis,
    )


# The number of instances comes from sequence offsets, which an array cannot carry.
@checks("paddle.bipartite_match", exact=False)
def test_bipartite_match(draw, op):
    kind = draw(st.sampled_from(["bipartite", "per_prediction"]))
    return dict(dist_mat=draw(tensors(rank=2)), match_type=kind)


def lacks_an_image(given):
    return len(given["im_info"]) < len(halves(len(given["input"])))


# The number of images comes from sequence offsets, which the rule does not see.
@checks("paddle.box_clip", oracle=ragged("paddle.box_clip", "input"), excused=lacks_an_image)
def test_box_clip(draw, op):
    leading = draw(ints(draw(st.integers(1, 2)), 1, 3))
    return dict(input=boxes(draw, *leading), im_info=ones(len(halves(leading[0])), 3))


@pytest.mark.needs("paddle")
def test_an_aspect_ratio_of_zero_flips_to_infinity():
    x = ones(1, 1, 2, 2)
    settings = dict(min_sizes=[1.0], aspect_ratios=[0.0, 2.0], variances=[0.5] * 4)
    assert agrees("paddle.prior_box", input=x, image=x, **settings)
