import numpy as np
from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.aten_layers import (
    flags,
    named,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones
from tests.rules.layout.drawing import rarely

_REDUCTIONS = st.sampled_from([0, 1, 0, 2])


def _labels(draw, shape, classes):
    return draw(tensors(shape, "int64", elements=(0, classes - 1)))


@checks(
    *named(
        """
        l1_loss mse_loss smooth_l1_loss huber_loss kl_div hinge_embedding_loss poisson_nll_loss
        margin_ranking_loss soft_margin_loss binary_cross_entropy binary_cross_entropy_with_logits
        triplet_margin_loss
        """
    )
)
def test_pointwise(draw, op):
    shape = draw(sizes_of((0, 3), 3))
    x, y = ones(*shape), ones(*[1 if draw(rarely) else size for size in shape])
    return taking(
        op,
        **dict.fromkeys(["self", "input", "input1", "anchor"], x),
        **dict.fromkeys(["input2", "positive", "negative"], y),
        target=x if op.name == "aten.binary_cross_entropy" else y,
        weight=perhaps(draw, y),
        pos_weight=perhaps(draw, ones(*shape[-1:])),
        **dict(log_input=True, full=False, eps=1e-6, swap=draw(flags)),
        reduction=draw(_REDUCTIONS),
    )


@checks(
    *named("nll_loss nll_loss_forward nll_loss2d nll_loss2d_forward nll_loss_nd cross_entropy_loss")
)
def test_classes(draw, op):
    rank = 4 if "2d" in op.name else (1, 5) if op.name.endswith(("nd", "entropy_loss")) else (1, 2)
    shape = draw(sizes_of(rank, 3))
    classes, places = (shape[1], shape[:1] + shape[2:]) if len(shape) > 1 else (shape[0], ())
    is_soft = "entropy" in op.name and draw(rarely)
    return dict(
        self=ones(*shape),
        target=ones(*shape) if is_soft else _labels(draw, places, classes + draw(rarely)),
        weight=perhaps(draw, ones(classes)),
        reduction=draw(_REDUCTIONS),
        ignore_index=classes if draw(rarely) else -100,
    )


@checks(*named("multi_margin_loss multilabel_margin_loss multilabel_margin_loss_forward"))
def test_margins(draw, op):
    shape = draw(sizes_of((1, 2), 3))
    return taking(
        op,
        self=ones(*shape),
        target=_labels(draw, shape if "label" in op.name else shape[:-1], shape[-1]),
        weight=perhaps(draw, ones(shape[-1])),
        reduction=draw(_REDUCTIONS),
    )


@checks("aten.cosine_embedding_loss")
def test_cosine_embedding(draw, op):
    x = ones(*draw(sizes_of((1, 2), 3)))
    return dict(input1=x, input2=x, target=ones(*x.shape[:-1]), reduction=draw(_REDUCTIONS))


@checks("aten.ctc_loss.IntList", "aten.ctc_loss.Tensor", "aten._ctc_loss")
def test_ctc(draw, op):
    batch, (steps, labels, classes) = draw(sizes_of((0, 1), 3)), draw(sizes_of(3))
    count = batch[0] if batch else 1
    spelled = np.array if op.name.endswith("Tensor") else list
    return taking(
        op,
        log_probs=ones(steps, *batch, classes),
        targets=np.zeros((count, labels) if draw(flags) else count * labels, "int64"),
        input_lengths=spelled([steps] * count),
        target_lengths=spelled([labels] * count),
        reduction=draw(_REDUCTIONS),
    )
