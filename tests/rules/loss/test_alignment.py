from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands
from tests.rules.sequence.ragged import halves, ragged

BLANKS = st.sampled_from([0, 0, 0, 2, 3])


def reads_past_an_operand(arguments):
    """The kernel trusts the lengths. Where they do not fit, it crashes or never returns."""
    if "logits_length" not in arguments:
        return False
    steps, batch, _ = arguments["logits"].shape
    label, lengths = arguments["label"], arguments["logits_length"]
    counts = len(label), len(lengths), len(arguments["labels_length"])
    return counts != (batch,) * 3 or not label.size or lengths.max() > steps


@checks(
    "paddle.warpctc",
    oracle=ragged("paddle.warpctc", "logits", "label", unless="logits_length"),
    excused=reads_past_an_operand,
)
def test_warpctc(draw, op):
    new = Operands(draw, least=1, misses=False)
    if draw(st.booleans()):
        label = new(len(halves(new["t"])), 1, dtype="int32", elements=(1, 1))
        return dict(logits=new("t", 3), label=label, blank=draw(BLANKS))
    return dict(
        logits=new("t", "b", 3),
        label=new("b", "u", dtype="int32", elements=(1, 1)),
        logits_length=new("b", dtype="int64", elements=(1, new["t"])),
        labels_length=new("b", dtype="int64", elements=(1, 1)),
        blank=draw(BLANKS),
    )


@checks("paddle.warprnnt")
def test_warprnnt(draw, op):
    new = Operands(draw, misses=False)
    return dict(
        input=new("b", "t", new["u"] + 1, 3),
        label=new("b", "u", dtype="int32", elements=(1, 1)),
        input_lengths=new("b", dtype="int32", elements=(1, new["t"])),
        label_lengths=new("b", dtype="int32", elements=(0, new["u"])),
        blank=draw(BLANKS),
    )
