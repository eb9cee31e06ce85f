"""The range of an index input is exactly what the runtime takes."""

import numpy as np
import onnxruntime
import pytest

import symshape
from symshape import Builder

LOOKUP = """
lookup (%s ids, bool flag, float[10, 4] table, float[6, 4] short) => (float y)
<int64 two = {2}, int64 five = {5}, int64 twenty = {20}, int64[1] flat = {-1}> {
    %s
    y = ReduceSum <keepdims = 0> (rows)
}"""
ARM = "%s_branch = %s () => (float[?, ?, ?] %s) { %s = Gather (%s, ids) }"
BRANCH = "rows = If (flag) <{}, {}>".format(
    ARM % ("then", "t", "a", "a", "table"), ARM % ("else", "e", "b", "b", "short")
)
GRAPHS = {
    "plain": "rows = Gather (table, ids)",
    "two tables": "a = Gather (table, ids) b = Gather (short, ids) rows = Add (a, b)",
    "offset": "i = Add (ids, two) rows = Gather (table, i)",
    "from the back": "i = Sub (five, ids) rows = Gather (table, i)",
    "scaled": "i = Mul (ids, two) rows = Gather (table, i)",
    "divided": "i = Div (ids, two) rows = Gather (table, i)",
    "cast and reshaped": "i = Cast <to = 6> (ids) j = Reshape (i, flat) rows = Gather (table, j)",
    "clipped": "i = Clip (ids, two, five) rows = Gather (table, i)",
    "clipped too widely": "i = Clip (ids, two, twenty) rows = Gather (table, i)",
    "wrapped": "i = Mod (ids, five) rows = Gather (table, i)",
    "in both arms": BRANCH,
}
TRIED = range(-30, 31)


def ranges(model, **choices):
    entries = symshape.contract(model, **choices)["indices"]
    return {entry["input"]: (entry["min"], entry["max"]) for entry in entries}


def accepted(model):
    """The ends of the ids that some run takes. An end that the trial does not reach is open."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    tables = {"table": np.ones((10, 4), "f"), "short": np.ones((6, 4), "f")}

    def runs(number, flag):
        ids = np.array([[number, 1, 1]])
        try:
            return bool(session.run(None, {"ids": ids, "flag": np.array(flag), **tables}))
        except onnxruntime.capi.onnxruntime_pybind11_state.InvalidArgument:
            return False

    taken = [number for number in TRIED if runs(number, True) or runs(number, False)]
    return tuple(None if taken[end] == TRIED[end] else taken[end] for end in (0, -1))


@pytest.mark.parametrize("declared", ["int64[batch, seq]", "int64[1, 3]"])
@pytest.mark.parametrize("ops", GRAPHS.values(), ids=GRAPHS)
def test_the_range_is_what_onnxruntime_takes(graph, declared, ops):
    model = graph(LOOKUP % (declared, ops))
    ends = accepted(model)
    assert ranges(model) == ({} if ends == (None, None) else {"ids": ends})


def test_a_table_that_is_an_input_gives_formulas(graph):
    model = graph("g (int64[n] i, float[rows, 2] t) => (float[?, ?] y) { y = Gather (t, i) }")
    assert ranges(model) == {"i": ("-rows", "rows - 1")}
    assert ranges(model, sizes={"rows": 7}) == {"i": (-7, 6)}


@pytest.mark.parametrize(("rows", "expected"), [(100, {"i": (0, 99)}), (256, {})])
def test_the_element_type_bounds_the_range(graph, rows, expected):
    ops = "j = Cast <to = 7> (i) y = Gather (t, j)"
    model = graph(f"g (uint8[n] i, float[{rows}] t) => (float[?] y) {{ {ops} }}")
    assert ranges(model) == expected


def test_an_input_that_sets_a_size_is_no_index(graph):
    model = graph("g (float[n] x, int64[1] k) => (float[?] y, int64[?] i) { y, i = TopK (x, k) }")
    assert symshape.contract(model)["requirements"] and ranges(model) == {}


def test_inputs_of_one_type_keep_their_own_tables():
    build = Builder()
    words, kinds = (build.input(name, ["b", "s"], "int32") for name in ("words", "kinds"))
    tables = [build.input(f"t{rows}", [rows, 8], "float32") for rows in (50, 16, 2)]
    norm = build.input("norm", [8], "float32")
    build.op("com.microsoft.EmbedLayerNormalization", words, kinds, *tables, norm, norm)
    assert ranges(build.program) == {"words": (0, 49), "kinds": (0, 1)}


@pytest.mark.parametrize("padding_idx", [-1, 0])
def test_paddles_embedding_has_a_range_also_where_it_checks_nothing(padding_idx):
    build = Builder()
    ids, table = build.input("ids", [2], "int64"), build.input("table", [9, 4], "float32")
    build.op("paddle.embedding", ids, table, padding_idx=padding_idx)
    assert ranges(build.program) == {"ids": (0, 8)}
    assert bool(symshape.contract(build.program)["requirements"]) == (padding_idx == -1)


def test_the_table_shows_the_range(graph, command, tmp_path):
    model = graph(LOOKUP % ("int64[batch, seq]", GRAPHS["offset"]))
    (path := tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    assert "Indices\n  ids  -12 to 7\n" in command("contract", str(path))[1]
