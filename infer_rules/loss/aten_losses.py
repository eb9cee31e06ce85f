"""PyTorch's losses. Each gives a loss for every element or sample, or their mean or sum."""

from typing import Any

from constraints import Dim, eq, ne
from infer_rules import (
    Context,
    DType,
    Shape,
    Tensor,
    Trait,
    aten,
    broadcast_shapes,
    replaced,
    same_shape,
)
from infer_rules.core.fitting import are_same, is_empty, require_stretches
from infer_rules.core.operands import require_any_shape, require_shape
from infer_rules.elementwise.promotion import result_type
from infer_rules.indexing.positions import require_indices
from infer_rules.linalg.distances import aten_pairwise_distance
from infer_rules.linalg.element_types import real_of

_PAIR = "Tensor self, Tensor target"
_WEIGHT = "Tensor weight = none"
_MEAN = "int reduction = 1"
_IGNORED = "Scalar(int) ignore_index"
_ONE_LABEL = "each sample has a label"


def reduced_loss(ctx: Context, shape: Shape, dtype: DType, reduction: int) -> Tensor:
    ctx.assume(0 <= reduction <= 2, "reduction is 0 for none, 1 for the mean or 2 for the sum")
    return Tensor(() if reduction else shape, dtype)


@aten("l1_loss mse_loss", f"({_PAIR}, {_MEAN})", traits=Trait.PURE)
@aten("smooth_l1_loss", f"({_PAIR}, {_MEAN}, float beta = 1.0)", traits=Trait.PURE)
@aten("huber_loss", f"({_PAIR}, {_MEAN}, float delta = 1.0)", traits=Trait.PURE)
@aten("kl_div", f"({_PAIR}, {_MEAN}, bool log_target = false)", traits=Trait.PURE)
@aten("hinge_embedding_loss", f"({_PAIR}, float margin = 1.0, {_MEAN})", traits=Trait.PURE)
@aten(
    "poisson_nll_loss",
    "(Tensor input, Tensor target, bool log_input, bool full, float eps, int reduction)",
    traits=Trait.PURE,
)
def aten_pointwise_loss(ctx: Context, reduction: int, **arguments: Any) -> Tensor:
    operands = [x for x in arguments.values() if isinstance(x, Tensor)]
    shape = broadcast_shapes(ctx, *[x.shape for x in operands])
    ctx.assume(operands[0].dtype is result_type(*operands), "the target's type is not the wider")
    return reduced_loss(ctx, shape, real_of(operands[0].dtype), reduction)


@aten(
    "margin_ranking_loss",
    f"(Tensor input1, Tensor input2, Tensor target, float margin = 0.0, {_MEAN})",
    traits=Trait.PURE,
)
def aten_margin_ranking_loss(
    ctx: Context, input1: Tensor, input2: Tensor, target: Tensor, reduction: int
) -> Tensor:
    shape = broadcast_shapes(
        ctx, input1.shape, input2.ranked(input1.rank), target.ranked(input1.rank)
    )
    return reduced_loss(ctx, shape, result_type(input1, input2, target), reduction)


@aten("soft_margin_loss", f"({_PAIR}, {_MEAN})", traits=Trait.PURE)
def aten_soft_margin_loss(ctx: Context, self: Tensor, target: Tensor, reduction: int) -> Tensor:
    require_stretches(ctx, target.shape, self.shape, "the labels broadcast to the input")
    return reduced_loss(ctx, self.shape, self.dtype, reduction)


@aten("binary_cross_entropy", f"({_PAIR}, {_WEIGHT}, {_MEAN})")
def aten_binary_cross_entropy(
    ctx: Context, self: Tensor, target: Tensor, weight: Tensor | None, reduction: int
) -> Tensor:
    """The kernel drops all axes of size 1 before it lines the operands up."""
    ctx.assume(are_same(self.shape, target.shape), "the labels have the input's shape")
    if weight is not None:
        require_stretches(ctx, weight.shape, self.shape, "the weights broadcast to the input")
    return reduced_loss(ctx, self.shape, self.dtype, reduction)


@aten(
    "binary_cross_entropy_with_logits",
    f"({_PAIR}, {_WEIGHT}, Tensor pos_weight = none, {_MEAN})",
    traits=Trait.PURE,
)
def aten_binary_cross_entropy_with_logits(
    ctx: Context,
    self: Tensor,
    target: Tensor,
    weight: Tensor | None,
    pos_weight: Tensor | None,
    reduction: int,
) -> Tensor:
    for x in filter(None, (self, weight)):
        require_stretches(ctx, x.shape, target.shape, "the operands broadcast to the labels")
    if pos_weight is not None:
        weighted = broadcast_shapes(ctx, pos_weight.shape, target.shape)
        require_stretches(ctx, weighted, self.shape, "the weighted labels broadcast to the input")
    return reduced_loss(ctx, target.shape, target.dtype, reduction)


def _classes_and_places(x: Tensor) -> tuple[Dim, Shape]:
    """The classes lie on the second axis, or on the only one."""
    axis = min(len(x.ranked_at_least(1)) - 1, 1)
    return x.shape[axis], replaced(x.shape, axis)


def _require_labels(ctx: Context, target: Tensor, classes: Dim, ignored: Dim) -> None:
    """A label names a class or is the ignored one. Between them lie numbers that are neither."""
    ctx.assume(classes >= 1, "there is a class")
    for label in dict.fromkeys(target.data or target.extremes or ()):
        if isinstance(label, Dim):
            fits = (label >= 0) & (label < classes) | eq(label, ignored)
            ctx.require(fits | is_empty(target.shape), "each label names a class")


@aten(
    "nll_loss_nd", f"({_PAIR}, {_WEIGHT}, {_MEAN}, {_IGNORED} = -100)", traits=Trait.CHECKS_CONTENTS
)
def aten_likelihood(
    ctx: Context,
    self: Tensor,
    target: Tensor,
    weight: Tensor | None,
    reduction: int,
    ignore_index: Dim,
) -> Tensor:
    classes, places = _classes_and_places(self)
    if places:
        places = same_shape(ctx, places, target.shape, _ONE_LABEL)
    else:
        require_any_shape(ctx, target, [(), (1,)], _ONE_LABEL)
    if weight is not None:
        ctx.require_equal(weight.numel, classes, "each class has a weight")
    _require_labels(ctx, target, classes, ignore_index)
    return reduced_loss(ctx, places, self.dtype, reduction)


def _bind_likelihood(name: str, *ranks: int) -> None:
    @aten(name, f"({_PAIR}, {_WEIGHT}, {_MEAN}, {_IGNORED} = -100)", traits=Trait.CHECKS_CONTENTS)
    def aten_ranked(ctx: Context, self: Tensor, **arguments: Any) -> Tensor:
        self.ranked(*ranks)
        return aten_likelihood(ctx, self, **arguments)

    @aten(
        f"{name}_forward",
        f"({_PAIR}, {_WEIGHT}, int reduction, {_IGNORED}) -> Tensor(output), Tensor(total_weight)",
        traits=Trait.CHECKS_CONTENTS,
    )
    def aten_forward(ctx: Context, self: Tensor, **arguments: Any) -> tuple[Tensor, Tensor]:
        return aten_ranked(ctx, self, **arguments), Tensor((), self.dtype)


_bind_likelihood("nll_loss", 1, 2)
_bind_likelihood("nll_loss2d", 4)


@aten(
    "cross_entropy_loss",
    f"({_PAIR}, {_WEIGHT}, {_MEAN}, {_IGNORED} = -100, float label_smoothing = 0.0)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_cross_entropy(
    ctx: Context,
    self: Tensor,
    target: Tensor,
    weight: Tensor | None,
    reduction: int,
    ignore_index: Dim,
) -> Tensor:
    """The target holds labels, or in floats a probability for each class."""
    if not target.dtype.is_float:
        if self.rank == target.rank == 1:  # it would be taken for probabilities
            ctx.require(ne(self.numel, 1), "the labels do not have the shape of the scores")
        return aten_likelihood(ctx, self, target, weight, reduction, ignore_index)
    classes, places = _classes_and_places(self)
    require_shape(ctx, target, self.shape, "each score has a probability")
    require_shape(ctx, weight, (classes,), "each class has a weight")
    ctx.require(ignore_index < 0, "no class is ignored among probabilities")
    return reduced_loss(ctx, places, result_type(*filter(None, (self, target, weight))), reduction)


def _scores(ctx: Context, x: Tensor) -> tuple[Dim, Dim]:
    samples, classes = (1, 1, *x.ranked(0, 1, 2))[-2:]
    ctx.require(classes >= 1, "there is a class")
    return samples, classes


@aten(
    "multi_margin_loss",
    f"({_PAIR}, Scalar p = 1, Scalar margin = 1, {_WEIGHT}, {_MEAN})",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_multi_margin_loss(
    ctx: Context, self: Tensor, target: Tensor, weight: Tensor | None, reduction: int
) -> Tensor:
    samples, classes = _scores(ctx, self)
    target.ranked(0, 1)
    ctx.require_equal(target.numel, samples, _ONE_LABEL)
    if weight is not None:
        weight.ranked(0, 1)
        ctx.require_equal(weight.numel, classes, "each class has a weight")
    require_indices(ctx, target, classes, "each label names a class", least=0)
    return reduced_loss(ctx, target.shape, self.dtype, reduction)


@aten("multilabel_margin_loss", f"({_PAIR}, {_MEAN})", traits=Trait.CHECKS_CONTENTS)
def aten_multilabel_loss(ctx: Context, self: Tensor, target: Tensor, reduction: int) -> Tensor:
    _, classes = _scores(ctx, self)
    shapes = [self.shape] if self.rank == 2 else [(classes,), *[()] * (classes == 1)]
    require_any_shape(ctx, target, shapes, "there is a place in the labels for each score")
    require_indices(ctx, target, classes, "each label names a class, or is -1", least=-1)
    return reduced_loss(ctx, self.shape[:-1], self.dtype, reduction)


@aten(
    "multilabel_margin_loss_forward",
    f"({_PAIR}, int reduction) -> Tensor(output), Tensor(is_target)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_multilabel_forward(
    ctx: Context, self: Tensor, target: Tensor, reduction: int
) -> tuple[Tensor, Tensor]:
    ctx.assume(self.numel >= 1, "there is a sample")
    return aten_multilabel_loss(ctx, self, target, reduction), target.like(self.dtype)


@aten(
    "cosine_embedding_loss",
    f"(Tensor input1, Tensor input2, Tensor target, float margin = 0.0, {_MEAN})",
    traits=Trait.PURE,
)
def aten_cosine_embedding_loss(
    ctx: Context, input1: Tensor, input2: Tensor, target: Tensor, reduction: int
) -> Tensor:
    rank = len(target.ranked(0, 1)) + 1
    pairs = broadcast_shapes(ctx, input1.ranked(rank), input2.ranked(rank))
    shape = broadcast_shapes(ctx, pairs[:-1], target.shape)
    return reduced_loss(ctx, shape, result_type(input1, input2), reduction)


@aten(
    "triplet_margin_loss",
    "(Tensor anchor, Tensor positive, Tensor negative, float margin = 1.0, float p = 2.0,"
    f" float eps = 1e-6, bool swap = false, {_MEAN})",
    traits=Trait.PURE,
)
def aten_triplet_margin_loss(
    ctx: Context, anchor: Tensor, positive: Tensor, negative: Tensor, swap: bool, reduction: int
) -> Tensor:
    for x in positive, negative:
        x.ranked(anchor.rank)
    pairs = [(anchor, positive), (anchor, negative), (positive, negative)][: 2 + swap]
    distances = [aten_pairwise_distance(ctx, *pair) for pair in pairs]
    shape = broadcast_shapes(ctx, *[x.shape for x in distances])
    return reduced_loss(ctx, shape, result_type(*distances), reduction)
