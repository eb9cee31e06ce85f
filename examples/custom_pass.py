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
    for op in program.ops:
        if op.name == "onnx.ReduceMean" and analysis.is_shape_equal(op.operands[0], op.results[0]):
            # The analysis follows these edits, so no shape needs an update.
            program.replace_all_uses(op.results[0], op.operands[0])
            program.erase(op)


program = symshape.load(onnx.parser.parse_model(MODEL))
symshape.ShapeConstraintIRAnalysis.of(program).assume("frames == 1")
drop_trivial_means(program)
model = symshape.simplify(program)  # a ModelProto, with the contract
print([node.op_type for node in model.graph.node])
