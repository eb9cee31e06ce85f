from hypothesis import strategies as st

from tests.rules.aten_layers import (
    counts,
    flags,
    numbers,
    taking,
)
from tests.rules.harness import checks
from tests.rules.layout.drawing import operands, rarely


@checks("aten.constant_pad_nd", "aten.pad")
def test_constant(draw, op):
    x = draw(operands(rank=(0, 3)))
    pad = draw(numbers(2 * draw(st.integers(0, x.ndim)), -2 if draw(flags) else 0, 2))
    return dict(self=x, pad=pad, value=draw(st.sampled_from([None, 1.0, -2.5])))


@checks(
    "aten.pad",
    *[f"aten.{kind}_pad{count}d" for kind in ("reflection", "replication") for count in (1, 2, 3)],
)
def test_copying(draw, op):
    count = draw(counts) if op.name == "aten.pad" else int(op.name[-2])
    x = draw(operands(rank=(count + 1, count + 2), sizes=(2 - draw(rarely), 3)))
    pad = draw(numbers(2 * count, -draw(rarely), 1 + draw(flags)))
    mode = draw(st.sampled_from(["reflect", "replicate", "circular"]))
    return taking(op, self=x, pad=pad, padding=pad, mode=mode)
