"""The edits that passes need beyond those on one op."""

import pytest

import symshape


def test_ops_that_read_only_each_other_are_erased_together():
    build = symshape.Builder()
    x = build.input("x", ["n"])
    a = build.op("onnx.Neg", x)
    b = build.op("onnx.Add", a, x)
    with pytest.raises(symshape.ModelError, match="still used"):
        build.program.erase(a.defining_op)
    build.program.erase(a.defining_op, b.defining_op)
    assert not build.program.ops and not x.users


def test_nested_arms_are_inlined_in_order_and_inferred_anew():
    build = symshape.Builder()
    x, flag = build.input("x", ["n"]), build.input("flag", [], "bool")

    def branch(arm):
        return build.op("onnx.If", flag, then_branch=arm, else_branch=lambda: x)

    def outer():
        build.op("onnx.Neg", x)
        build.op("onnx.Abs", x)
        return branch(lambda: build.op("onnx.Concat", x, x, axis=0))

    build.output(y := build.op("onnx.Relu", branch(outer)))
    program = build.program
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    assert str(analysis.refined(y)) != "float32[2*n]"
    for _ in range(2):
        op = next(op for op in program.ops if op.regions)
        program.inline(op, op.regions[0])
    assert [op.name[5:] for op in program.ops] == ["Neg", "Abs", "Concat", "Relu"]
    assert str(analysis.refined(y)) == "float32[2*n]"
