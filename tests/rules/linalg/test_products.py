from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands


@checks("paddle.bmm")
def test_bmm(draw, op):
    new = Operands(draw)
    return dict(x=new(*"bmk"), y=new(*"bkn"))


@checks("paddle.mv")
def test_mv(draw, op):
    new = Operands(draw)
    return dict(x=new(*"mk"), vec=new("k"))


@checks("paddle.dot")
def test_dot(draw, op):
    new, names = Operands(draw), draw(st.sampled_from(["k", "bk"]))
    return dict(x=new(*names), y=new(*names))


@checks("paddle.addmm")
def test_addmm(draw, op):
    new = Operands(draw)
    term = draw(st.sampled_from(["mn", "n", (1,), ("m", 1), (1, "n"), (1, 1)]))
    return dict(input=new(*term), x=new(*"mk"), y=new(*"kn"))


@checks("paddle.baddbmm")
def test_baddbmm(draw, op):
    new = Operands(draw)
    term = [draw(st.sampled_from([n, n, 1])) for n in draw(st.sampled_from(["bmn", "bn"]))]
    return dict(input=new(*term), x=new(*"bmk"), y=new(*"bkn"))


@checks("paddle.multi_dot")
def test_multi_dot(draw, op):
    new = Operands(draw)
    chain = ["ab", "bc", "cd", "de"][: draw(st.integers(2, 4))]
    chain[0] = chain[0][draw(st.integers(0, 1)) :]
    chain[-1] = chain[-1][: draw(st.integers(1, 2))]
    return dict(x=[new(*names) for names in chain])


@checks("paddle.kron")
def test_kron(draw, op):
    return dict(x=draw(tensors(rank=(0, 3))), y=draw(tensors(rank=(0, 3))))


@checks("paddle.cross")
def test_cross(draw, op):
    new = Operands(draw)
    names = draw(st.permutations([3, *new.batch()]))
    axis = draw(st.sampled_from([None, names.index(3)]) | axes(len(names)))
    return dict(x=new(*names), y=new(*names), axis=axis)
