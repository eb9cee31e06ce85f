"""The rewrites that let TVM compile a model once for all its valid sizes."""

from symshape import ModelError, Program


def check_format(program: Program) -> None:
    if program.dialect != "onnx":
        raise ModelError("the target tvm takes an ONNX model; paddle2onnx converts a Paddle one")
