from hypothesis import strategies as st

from symshape.testing import axes
from tests.rules.fused.declared import halves
from tests.rules.fused.refusals import refusals
from tests.rules.harness import agrees_with, checks, documented, ones, refuses
from tests.rules.linalg.operands import Operands, inferred, tensor

REDUCTIONS = st.sampled_from(["none", "mean", "sum"])


def labels(new, *names):
    return new(*names, dtype="int64", elements=(0, new["c"] - 1))


@checks(
    "onnx.NegativeLogLikelihoodLoss",
    "onnx.SoftmaxCrossEntropyLoss",
    # These scores are valid, and the reshape in the function that defines the op fails on them.
    excused=lambda a: "scores" in a and 0 in a["scores"].shape[3:],
)
def test_onnx_loss(draw, op):
    new = Operands(draw)
    places = new.batch()
    operands = new("n", "c", *places), labels(new, "n", *places), new.maybe("c")
    names = ("scores", "labels", "weights") if "Soft" in op.name else ("input", "target", "weight")
    options = dict(reduction=draw(REDUCTIONS), ignore_index=draw(st.sampled_from([None, 0, -1])))
    return dict(zip(names, operands, strict=True)) | options


@documented(
    "com.microsoft.SoftmaxCrossEntropyLossInternal",
    "com.microsoft.NegativeLogLikelihoodLossInternal",
)
def test_losses_of_training_builds():
    operands = tensor("n", 4, "h"), tensor("n", "h", dtype="int64"), None, tensor(dtype="int64")
    softmax = "com.microsoft.SoftmaxCrossEntropyLossInternal"
    found = inferred(softmax, *operands, results=2, output_type="float16")
    assert found == (["float16[]", "float16[n, 4, h]"], [])
    found = inferred("com.microsoft.NegativeLogLikelihoodLossInternal", *operands, reduction="none")
    assert found == (["float32[n, h]"], [])


# With no class, the op still runs if every label is the ignored one.
@checks("paddle.nll_loss", excused=lambda a: a["input"].shape[1] == 0)
def test_nll_loss(draw, op):
    new, places = Operands(draw), draw(st.sampled_from(["", "hw"]))
    return dict(
        input=new("n", "c", *places),
        label=labels(new, "n", *places),
        weight=new.maybe("c"),
        reduction=draw(REDUCTIONS),
    )


@checks("paddle.cross_entropy_with_softmax")
def test_cross_entropy_with_softmax(draw, op):
    new, soft = Operands(draw), draw(st.booleans())
    names = [*new.batch(), "last"]
    axis = draw(axes(len(names)))
    names[axis] = "c"
    return dict(
        input=new(*names),
        label=new(*names) if soft else labels(new, *[1 if n == "c" else n for n in names]),
        soft_label=soft,
        use_softmax=draw(st.booleans()),
        numeric_stable_mode=draw(st.sampled_from([True, True, False])),
        axis=axis,
    )


@documented("paddle.margin_cross_entropy")
def test_margin_cross_entropy():
    for label in tensor("n", dtype="int64"), tensor("n", 1, dtype="int64"):
        found = inferred("paddle.margin_cross_entropy", tensor("n", 4), label, results=2)
        assert found == (["float32[n, 4]", "float32[n, 1]"], [])


TRAINING_LOSS = [
    dict(scores=(3, 4, 2), labels=ones(3, 2, dtype="int64")),
    dict(labels=ones(2, 2, dtype="int64")),
    dict(labels=ones(3, 4, dtype="int64")),
]
test_refusals = refusals(
    {
        "com.microsoft.SoftmaxCrossEntropyLossInternal": TRAINING_LOSS,
        "com.microsoft.NegativeLogLikelihoodLossInternal": TRAINING_LOSS,
        "paddle.margin_cross_entropy": [
            dict(logits=(3, 4), label=ones(3, 1, dtype="int64")),
            dict(label=ones(2, 1, dtype="int64")),
            dict(label=ones(3, 2, dtype="int64")),
        ],
    },
    static=["paddle.margin_cross_entropy"],
)


@documented("paddle.cross_entropy_with_softmax_bwd_w_downcast")
def test_downcast_gradient():
    name = "paddle.cross_entropy_with_softmax_bwd_w_downcast"
    valid = dict(label=ones(2, 7, 1, dtype="int64"), softmax=ones(2, 7, 5), loss_grad=ones(2, 7, 1))
    assert agrees_with(halves(2, 7, 5), name, **valid)
    refuses(name, valid, softmax=ones(2, 6, 5))
