"""Loops that build a tensor piece by piece, in the ways that exporters write them."""

import pytest

import symshape
from symshape.testing import check_program
from tests.passes.models import parsed

CONSTANTS = """bool go = {1}, int64 zero = {0}, int64 one = {1}, int64 four = {4},
    int64[1] first = {0}, int64[1] unit = {1}, int64[1] two = {2}, int64[1] far = {1000000}"""

# How a loop finds the chunk of trip i, given `size` rows to a chunk and `length` rows in all.
CHUNKS = {
    "the slice clamps": "end = Add(start, size)",
    "the end is clamped": "full = Add(start, size) end = Min(full, length)",
    "the rest is clamped": "left = Sub(length, start) m = Min(left, size) end = Add(start, m)",
}
JOINS = {
    "carried": ("Slice(x, first, first)", "float[?, ?]", "Concat<axis = 0>", "Identity"),
    "collected": (
        "SequenceEmpty()",
        "seq(float[?, ?])",
        "SequenceInsert",
        "ConcatFromSequence<axis = 0>",
    ),
}


def chunked(size, chunk, join, work="Relu(chunk)", trips="Div(raised, size)"):
    nothing, kind, append, finish = JOINS[join]
    return parsed(f"""(float[n, 2] x, float[k] other) => (float[?, ?] y) <{CONSTANTS}> {{
        sizes = Shape(x) length = Gather(sizes, zero) k = Size(other) size = Identity({size})
        over = Add(length, size) raised = Sub(over, one) trips = {trips}
        nothing = {nothing}
        all = Loop(trips, go, nothing) <body = turn (int64 i, bool going, {kind} done)
                => (bool still, {kind} more) {{
            still = Identity(going) start = Mul(i, size) {CHUNKS[chunk]}
            starts = Unsqueeze(start, first) ends = Unsqueeze(end, first)
            chunk = Slice(x, starts, ends) piece = {work} more = {append}(done, piece)
        }}>
        y = {finish}(all)
    }}""")


def rows(model):
    assert sum(check_program(model, seed) for seed in range(2))
    return symshape.infer(model).to_dict()["outputs"]["y"]["shape"][0]


@pytest.mark.parametrize("join", JOINS)
@pytest.mark.parametrize("chunk", CHUNKS)
@pytest.mark.parametrize("size", ["four", "k"])
def test_chunks_add_up_to_the_whole(size, chunk, join):
    assert rows(chunked(size, chunk, join)) == "n"


@pytest.mark.parametrize("join", JOINS)
@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("Concat<axis = 0>(chunk, chunk)", "2*n"),
        ("Slice(chunk, first, far, first, two)", "(n + 1)//2"),
        ("Slice(chunk, unit, far)", "(3*n)//4"),
    ],
)
def test_chunks_that_change_in_size(work, expected, join):
    assert rows(chunked("four", "the slice clamps", join, work)) == expected


@pytest.mark.parametrize("join", JOINS)
@pytest.mark.parametrize(
    ("trips", "expected"), [("Div(length, size)", "4*(n//4)"), ("Identity(k)", "min(4*k, n)")]
)
def test_chunks_of_other_counts(trips, expected, join):
    assert rows(chunked("four", "the slice clamps", join, trips=trips)) == expected


def repeated(length, repeats, split):
    """`repeat_interleave`, as PyTorch exports it."""
    return parsed(f"""(float[{length}, 2] x, int64[1] times) => (float[?, ?] y) <{CONSTANTS}> {{
        length = Shape<end = 1>(x) trips = Squeeze(length)
        ones = ConstantOfShape<value = int64[1] {{1}}>(length) repeats = {repeats}
        counts = SplitToSequence(repeats{split}) rows = SplitToSequence(x{split})
        none = SequenceEmpty()
        blocks = Loop(trips, go, none) <body = turn (int64 i, bool going, seq(float[?, ?]) done)
                => (bool still, seq(float[?, ?]) more) {{
            still = Identity(going) count = SequenceAt(counts, i) row = SequenceAt(rows, i)
            target = Concat<axis = 0>(count, two) block = Expand(row, target)
            more = SequenceInsert(done, block)
        }}>
        y = ConcatFromSequence<axis = 0>(blocks)
    }}""")


@pytest.mark.parametrize("split", [", ones", ", one", ""])
@pytest.mark.parametrize(
    ("length", "repeats", "expected"),
    [
        ("n", "Expand(times, length)", "n*times_0"),
        ("n", "Tile(two, length)", "2*n"),
        ("n", "Mul(ones, times)", "n*times_0"),
        (3, "Expand(times, length)", "3*times_0"),
        (3, "Constant<value_ints = [2, 1, 4]>()", 7),
    ],
)
def test_rows_that_are_repeated(length, repeats, expected, split):
    assert rows(repeated(length, repeats, split)) == expected


def test_equal_pieces_must_add_up_to_the_axis():
    model = parsed(f"""(float[n] x, float[k] other) => (float[?] y) <{CONSTANTS}> {{
        count = Shape(other) sizes = ConstantOfShape<value = int64[1] {{3}}>(count)
        pieces = SplitToSequence(x, sizes) y = SequenceAt(pieces, zero)
    }}""")
    assert rows(model) == 3
    assert symshape.ShapeConstraintIRAnalysis(symshape.load(model)).is_equal("n", "3*k")
