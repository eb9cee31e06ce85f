"""Multiply-accumulates, against counts that owe nothing to the rules."""

from inspect import signature

import numpy as np
import onnx.parser
import onnxruntime
import pytest

import symshape
from infer_rules.core.call import NULL_RESULTS, Call
from infer_rules.core.costs import declared_macs, macs_of, parameters_of
from infer_rules.core.registry import all_rules
from symshape import Tensor

HEADER = '<ir_version: 10, opset_import: ["": 23, "com.microsoft": 1]>'


def one_op(op, result="float", **inputs):
    """Each input is a shape, or a text with its type."""
    typed = [f"{x if isinstance(x, str) else f'float{x}'} {name}" for name, x in inputs.items()]
    text = f"{HEADER} g ({', '.join(typed)}) => ({result}[] y) {{ y = {op} }}"
    model = onnx.parser.parse_model(text)
    model.graph.output[0].type.tensor_type.ClearField("shape")
    return model


def compute(model, **choices):
    return symshape.evaluate_model(model, **choices)["compute"]


def at(formula, **sizes):
    return symshape.evaluate(symshape.parse_dim(str(formula)), sizes)


@pytest.mark.parametrize(
    ("op", "x", "w"),
    [
        ("MatMul (x, w)", [2, 1, 5, 7], [3, 7, 11]),
        ("MatMul (x, w)", [7], [3, 7, 11]),
        ("MatMul (x, w)", [5, 7], [7]),
        ("Gemm <transA = 1, transB = 1> (x, w)", [7, 5], [11, 7]),
        (
            "Conv <group = 4, dilations = [2, 1], strides = [1, 2]> (x, w)",
            [2, 8, 9, 9],
            [12, 2, 3, 3],
        ),
        ("ConvTranspose <strides = [2, 2], group = 2> (x, w)", [2, 6, 5, 7], [6, 4, 3, 3]),
        ('Einsum <equation = "bqhd,bkhd->bhqk"> (x, w)', [2, 5, 3, 4], [1, 7, 3, 4]),
        ('Einsum <equation = "...ij,jk"> (x, w)', [2, 5, 3], [3, 4]),
        ("com.microsoft.FusedMatMul <transA = 1> (x, w)", [2, 7, 5], [7, 3]),
        ("com.microsoft.FusedMatMul <transA = 1, transBatchA = 1> (x, w)", [7, 2, 5], [2, 7, 3]),
        ('com.microsoft.FusedConv <activation = "Relu"> (x, w)', [1, 3, 9, 8], [4, 3, 2, 3]),
        ("MatMulInteger (x, w)", "uint8[2, 5, 7]", "uint8[7, 3]"),
        ("ConvInteger (x, w)", "uint8[2, 3, 5, 7]", "uint8[4, 3, 2, 2]"),
    ],
)
def test_each_product_of_ones_adds_one_to_the_result(op, x, w):
    model = one_op(op, "int32" if "Integer" in op else "float", x=x, w=w)
    found = symshape.evaluate_model(model)
    ones = {name: np.ones(each["shape"], each["dtype"]) for name, each in found["inputs"].items()}
    [y] = onnxruntime.InferenceSession(model.SerializeToString()).run(None, ones)
    assert found["compute"]["macs"] == y.sum()


def paddle_op(name, *shapes, **attributes):
    build = symshape.Builder()
    operands = [build.input(f"x{n}", shape) for n, shape in enumerate(shapes)]
    build.op(f"paddle.{name}", *operands, **attributes)
    return build.program


@pytest.mark.needs("torch")
def test_the_counts_are_half_of_the_flops_that_torch_counts():
    import torch
    from torch.nn import functional
    from torch.utils.flop_counter import FlopCounterMode

    def attention(keys, value_size=4):
        scores = torch.ones(2, 6, 5, 4) @ torch.ones(2, 6, 4, keys)
        return scores @ torch.ones(2, 6, keys, value_size)

    def both_ways(cell):
        return [cell(torch.ones(2, 3)) for _ in range(2 * 5)]

    def backward(function, *shapes):
        result = function(*[torch.ones(shape, requires_grad=True) for shape in shapes]).sum()
        return result.backward

    heads, cache = dict(q=[2, 5, 24], k=[2, 7, 24], v=[2, 7, 48]), [2, 2, 9, 4]
    image, bank = [2, 3, 9, 8], [4, 3, 2, 3]
    cell = '<hidden_size = 4, direction = "bidirectional"> (x, w, r)'
    ms = "com.microsoft"
    cases = [
        (
            one_op("Attention (q, k, k, , p, p)", q=[2, 6, 5, 4], k=[2, 2, 7, 4], p=cache),
            lambda: attention(16),
        ),
        (
            one_op("Attention <q_num_heads = 6, kv_num_heads = 6> (q, k, v)", **heads),
            lambda: attention(7, 8),
        ),
        (
            one_op(f"{ms}.MultiHeadAttention <num_heads = 6> (q, k, v)", **heads),
            lambda: attention(7, 8),
        ),
        (
            one_op(
                f"{ms}.Attention <num_heads = 6, qkv_hidden_sizes = [24, 24, 48]> (x, w)",
                x=[2, 5, 3],
                w=[3, 96],
            ),
            lambda: (torch.ones(2, 5, 3) @ torch.ones(3, 96), attention(5, 8)),
        ),
        (
            one_op(f"LSTM {cell}", x=[5, 2, 3], w=[2, 16, 3], r=[2, 16, 4]),
            lambda: both_ways(torch.nn.LSTMCell(3, 4)),
        ),
        (
            one_op(f"GRU {cell}", x=[5, 2, 3], w=[2, 12, 3], r=[2, 12, 4]),
            lambda: both_ways(torch.nn.GRUCell(3, 4)),
        ),
        (paddle_op("flash_attn", [2, 5, 6, 4], [2, 7, 2, 4], [2, 7, 2, 4]), lambda: attention(7)),
        (
            paddle_op("conv2d", image, bank, paddings=[1, 2]),
            lambda: functional.conv2d(torch.ones(image), torch.ones(bank), padding=(1, 2)),
        ),
        (
            paddle_op("conv2d_transpose", image, [3, 5, 2, 2], strides=[2, 2]),
            lambda: functional.conv_transpose2d(
                torch.ones(image), torch.ones(3, 5, 2, 2), stride=2
            ),
        ),
        (
            paddle_op("conv2d_grad", image, bank, [2, 4, 8, 6]),
            backward(functional.conv2d, image, bank),
        ),
        (paddle_op("matmul_grad", [5, 7], [7, 3], [5, 3]), backward(torch.matmul, [5, 7], [7, 3])),
    ]
    for model, run in cases:
        with FlopCounterMode(display=False) as counter:
            run()
        assert 2 * compute(model)["macs"] == counter.get_total_flops() > 0


def test_a_gradient_that_is_left_out_costs_nothing():
    call = Call("paddle.matmul_grad", {NULL_RESULTS: (0,)}, 2)
    operands = [Tensor(shape, "float32") for shape in ([5, 7], [7, 3], [5, 3])]
    assert macs_of(call, operands, call.apply(operands).results) == 5 * 7 * 3


def test_the_heaviest_op_comes_first(graph):
    found = compute(
        graph("""g (float[n, 4] x, float[4, 2] v, float[2, 50] w) => (float[?, ?] y) {
            [light] a = MatMul(x, v) b = Relu(a) [heavy] y = MatMul(b, w) }""")
    )
    assert [(op["at"], op["macs"]) for op in found["ops"]] == [("heavy", "100*n"), ("light", "8*n")]
    assert (found["macs"], found["unknown"]) == ("108*n", [])


def test_ops_of_unknown_cost_are_listed(graph, tmp_path, command):
    model = graph("""g (float[4, 4] x) => (float[?, ?] y) {
        d = Det(x) e = Det(x) a = mine.Thing(x) b = Relu(a) c = MatMul(x, x) y = MatMul(b, x) }""")
    found = compute(model)
    listed = [(op["op"], op["count"]) for op in found["unknown"]]
    assert (found["macs"], listed) == (64, [("onnx.Det", 2), ("mine.Thing", 1), ("onnx.MatMul", 1)])
    onnx.save(model, tmp_path / "m.onnx")
    out = command("eval", str(tmp_path / "m.onnx"))[1]
    assert "without the ops of unknown cost" in out and "d and 1 more" in out


def test_a_count_that_depends_on_contents_is_a_range(graph):
    model = graph("""g (float[n, 3] x, bool[n] keep, float[3, 2] w) => (float[?, ?] y) {
        rows = Compress<axis = 0>(x, keep) y = MatMul(rows, w) }""")
    assert compute(model)["macs"] == {"min": 0, "max": "6*n"}


BRANCH = """g (float[n, 3] x, float[3, 3] w, bool given) => (float[?, ?] y) <int64 five = {5}> {
    rows = Size(x) %s
    y = If(c) <then_branch = t () => (float[?, ?] a) { h = MatMul(x, w) a = MatMul(h, w) },
               else_branch = e () => (float[?, ?] b) { b = MatMul(x, w) }> }"""


def test_a_branch_counts_the_arm_that_is_taken(graph):
    by_size = compute(graph(BRANCH % "c = Greater(rows, five)"))["macs"]
    assert [at(by_size, n=n) for n in (1, 2)] == [9, 36]
    by_contents = graph(BRANCH % "s = ReduceSum<keepdims = 0>(x) c = Cast<to = 9>(s)")
    assert compute(by_contents)["macs"] == {"min": "9*n", "max": "18*n"}


GROWING = """g (float[1, 3] x, float[3, 3] w, int64 steps) => (float[?, ?] y) {
    y = Loop(steps, "", x) <body = b (int64 i, bool go, float[?, 3] rows)
        => (bool on, float[?, ?] more) {
        %s [product] mixed = MatMul(rows, w) more = Concat<axis = 0>(mixed, x) }> }"""


def test_a_loop_counts_the_sum_over_its_trips(graph):
    model = graph(GROWING % "on = Identity(go)")
    formula = compute(model)["macs"]
    for steps in -1, 0, 1, 6:
        found = compute(model, sizes={"steps_0": steps})
        wanted = sum(9 * (trip + 1) for trip in range(steps))
        assert found["macs"] == at(formula, steps_0=steps) == wanted
        assert [op["macs"] for op in found["ops"]] == [wanted] * (wanted > 0)


def test_a_loop_that_may_stop_early_counts_between_one_trip_and_all(graph):
    model = graph(GROWING % "s = ReduceSum<keepdims = 0>(rows) on = Cast<to = 9>(s)")
    ends = compute(model, sizes={"steps_0": 6})["macs"]
    assert ends == {"min": 9, "max": 9 * sum(range(1, 7))}


def test_a_scan_counts_each_slice(graph):
    model = graph("""g (float[t, 3] x, float[3, 2] w) => (float[?, ?] y) {
        y = Scan(x) <num_scan_inputs = 1, body = b (float[3] row) => (float[?] out) {
            out = MatMul(row, w) }> }""")
    assert compute(model)["macs"] == "6*t"


def own_op(name, **costs):
    dialect = symshape.Dialect("costed")
    dialect(name, "(Tensor x, int k = 3)", **costs)(lambda ctx, x: Tensor(x.shape, x.dtype))
    build = symshape.Builder()
    build.output(build.op(f"costed.{name}", build.input("x", ["n"])))
    return build.program


def test_a_rule_of_your_own_declares_its_costs():
    program = own_op("both", macs=lambda k, result: k * result.numel, scratch=lambda x: 5 * x.numel)
    found = symshape.evaluate_model(program)
    assert (found["compute"]["macs"], found["memory"]["peak"]) == ("3*n", "13*n")
    assert compute(own_op("silent"))["unknown"] and not compute(own_op("free", macs=0))["unknown"]
    assert symshape.evaluate_model(own_op("vague", scratch=None))["memory"]["peak"]["max"] is None


@pytest.mark.parametrize("macs", [lambda y: 1, lambda x: 0.5, lambda x: x.shape[3], "many", -1])
def test_a_faulty_cost_gets_a_message(macs):
    with pytest.raises(symshape.ModelError, match=r"cost of costed\.faulty"):
        compute(own_op("faulty", macs=macs))


def test_each_built_in_cost_takes_only_what_its_op_has():
    for rule in filter(lambda rule: rule.is_builtin, all_rules()):
        offered = {*rule.arguments.values(), *rule.info.index, "ctx", "result", "results"}
        for cost in filter(callable, (declared_macs(rule), rule.scratch)):
            signature(cost).bind(**dict.fromkeys(offered.intersection(parameters_of(cost)[0])))
