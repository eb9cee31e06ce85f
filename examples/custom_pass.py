"""A pass of your own: a mean over axes of size 1 changes nothing."""

import onnx

import symshape

MODEL = """
<ir_version: 10, opset_import: ["" : 17]>
pooling (float[batch, frames, 8] x) => (float[batch, 1, 8] y) {
    mean = ReduceMean<axes = [1]>(x)
    y = Relu(mean)
}
"""


def drop_trivial_means(program: symshape.Program) -> None:
    analysis = symshape.ShapeConstraintIRAnalysis.of(program)
    means = [op for op in program.ops if op.name == "onnx.ReduceMean"]
    # Ask first, and edit afterwards. No shape needs an update.
    trivial = [op for op in means if analysis.is_shape_equal(op.operands[0], op.results[0])]
    for op in trivial:
        program.replace_all_uses(op.results[0], op.operands[0])
    program.erase(*trivial)


program = symshape.load(onnx.parser.parse_model(MODEL))
symshape.ShapeConstraintIRAnalysis.of(program).assume("frames == 1")
drop_trivial_means(program)
model = symshape.simplify(program, assume="frames == 1")  # a ModelProto, with the contract
print([node.op_type for node in model.graph.node])
