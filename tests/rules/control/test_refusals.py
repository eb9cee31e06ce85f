"""What the control ops themselves require. Each model runs at some sizes and fails at others."""

import pytest

import symshape
from symshape.checking.runs import Runner
from symshape.runtimes.child import OP_BYTES, OP_SECONDS
from symshape.runtimes.results import Refusal
from tests.formats.models import onnx_model
from tests.rules.harness import ones, refuses

ARM = "arm () => (float[?] r) { r = Identity(x) }"
IF = f"""(bool[a] c, float[b] x) => (float[?] y) {{
    y = If(c) <then_branch = {ARM}, else_branch = {ARM}>
}}"""
STACKING_LOOP = """(float[a] x, float[b] next) => (float[?] last, float[?, ?] y) {
    n = Constant<value_int = 2>()
    last, y = Loop(n, , x) <
        body = body (int64 i, bool c, float[?] v) => (bool d, float[?] w, float[?] out) {
            d = Identity(c) w = Identity(next) out = Identity(v)
        }>
}"""
SCAN = """(float[a] u, float[b] v) => (float[?] y) {
    y = Scan(u, v) <num_scan_inputs = 2, body = body (float p, float q) => (float r) {
        r = Add(p, q)
    }>
}"""
SCAN_WITH_STATE = """(float[a] state, float[2, b] x) => (float[?] y) {
    y = Scan(state, x) <num_scan_inputs = 1, body = body (float[?] s, float[?] p) => (float[?] r) {
        r = Identity(p)
    }>
}"""
SEQUENCE_MAP = """(float[a] u, float[b] v) => (seq(float[1]) y) {
    us = SplitToSequence(u)
    vs = SplitToSequence(v)
    y = SequenceMap(us, vs) <body = body (float[1] p, float[1] q) => (float[1] r) {
        r = Add(p, q)
    }>
}"""

# The model, the sizes a and b at which it runs, and those at which it fails.
CASES = {
    "a condition of two elements": (IF, (1, 3), (2, 3)),
    "a condition of no element": (IF, (1, 3), (0, 3)),
    "stacking values of two sizes": (STACKING_LOOP, (3, 3), (3, 2)),
    "scanning two lengths": (SCAN, (3, 3), (3, 2)),
    "scanning nothing": (SCAN, (1, 1), (0, 0)),
    "a state that changes its shape": (SCAN_WITH_STATE, (3, 3), (3, 4)),
    "mapping sequences of two lengths": (SEQUENCE_MAP, (3, 3), (3, 2)),
}


@pytest.mark.parametrize(("text", "runs", "fails"), CASES.values(), ids=CASES)
def test_the_constraints_tell_which_sizes_onnxruntime_refuses(text, runs, fails):
    program = symshape.load(onnx_model(text))
    runner = Runner(program, OP_SECONDS, OP_BYTES)
    inputs = {name: value.declared for name, value in program.inputs.items()}
    facts = [fact["expr"] for fact in symshape.infer(program).to_dict()["constraints"]]
    for (a, b), is_valid in (runs, True), (fails, False):
        sizes = dict(a=a, b=b)
        assert isinstance(runner.run(inputs, sizes), Refusal) is not is_valid
        store = symshape.ConstraintStore()
        for name, size in sizes.items():
            store.add_equal(name, size)
        assert all(map(store.decide, facts)) is is_valid


@pytest.mark.parametrize(
    ("name", "flag", "others"),
    [
        ("paddle.assert", "cond", {}),
        ("paddle.select_input", "mask", dict(false_value=ones(2), true_value=ones(3))),
    ],
)
def test_a_flag_is_a_single_element(name, flag, others):
    valid = {flag: ones(1, dtype="bool"), **others}
    refuses(name, valid, **{flag: ones(2, dtype="bool")})


@pytest.mark.parametrize("name", ["paddle.if", "paddle.while"])
def test_the_condition_of_a_paddle_region_is_a_single_element(name):
    build = symshape.Builder()
    x, condition = build.input("x", [3]), build.input("condition", ["a"], "bool")
    if name == "paddle.if":
        build.op(name, condition, then_branch=lambda: x, else_branch=lambda: x)
    else:
        build.op(name, condition, x, body=lambda x: (False, x))
    facts = symshape.infer(build.program).to_dict()["constraints"]
    assert [(fact["expr"], fact["op"]) for fact in facts] == [("a == 1", name)]
