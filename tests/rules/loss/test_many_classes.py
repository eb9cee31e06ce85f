from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands


@checks("paddle.hsigmoid_loss")
def test_hsigmoid_loss(draw, op):
    new, classes = Operands(draw), draw(st.integers(2, 9))
    path = new.maybe("b", "depth", dtype="int64", elements=(0, 0))
    return dict(
        x=new("b", "w"),
        label=new("b", dtype="int64", elements=(0, classes - 1)),
        w=new(classes - 1, "w"),
        bias=new.maybe(classes - 1, 1),
        path=path,
        code=path,
        num_classes=classes,
        is_sparse=False,
    )


@checks("paddle.nce")
def test_nce(draw, op):
    new, classes = Operands(draw, least=1), draw(st.integers(2, 6))
    return dict(
        input=new("b", "w"),
        label=new("b", "true", dtype="int64", elements=(0, classes - 1)),
        weight=new(classes, "w"),
        bias=new.maybe(classes, 1),
        num_total_classes=classes,
        num_neg_samples=draw(st.integers(1, 4)),
    )
