"""What the passes know of particular ops. An op that is not named here is never removed."""

from __future__ import annotations

from symshape import Op, Program, Value


def _named(onnx: str, paddle: str) -> frozenset[str]:
    names = [f"onnx.{name}" for name in onnx.split()]
    return frozenset(names + [n if "." in n else f"paddle.{n}" for n in paddle.split()])


# These have no effect beside their results, and fail only where a requirement says so.
PURE = _named(
    onnx="""Abs Add And Cast CastLike Ceil Clip Concat Constant ConstantOfShape Cos Dropout Equal
    Erf Exp Expand Flatten Floor Gelu Gemm Greater GreaterOrEqual Identity LeakyRelu Less
    LessOrEqual Log MatMul Max Min Mul Neg Not Or Pow Reciprocal Relu Reshape Round Shape Sigmoid
    Sign Sin Size Slice Softmax Split Sqrt Squeeze Sub Sum Tanh Tile Transpose Unsqueeze Where Xor
    ReduceSum ReduceProd""",
    paddle="""abs add assign assign_value builtin.combine builtin.slice builtin.split cast ceil clip
    concat cos dropout equal erf exp expand flatten floor full full_int_array full_like
    full_with_tensor gelu greater_equal greater_than less_equal less_than log logical_and
    logical_not logical_or matmul maximum minimum multiply not_equal numel relu reshape scale shape
    shape64 sigmoid sin slice softmax split sqrt squeeze stack strided_slice subtract tanh tile
    transpose unsqueeze where""",
)
# These are pure too if their indices, amounts and divisors are known.
CHECK_CONTENTS = _named(
    onnx="Div Gather GatherElements Mod Pad Range",
    paddle="arange divide floor_divide gather index_select pad pad3d remainder",
)
# Where an assumption of these fails, only the sizes that it speaks of can differ.
WINDOWS = _named(
    onnx="AveragePool Conv ConvInteger ConvTranspose LpPool MaxPool QLinearConv Resize Upsample",
    paddle="""bicubic_interp bilinear_interp conv2d conv2d_transpose conv3d conv3d_transpose
    depthwise_conv2d linear_interp nearest_interp pool2d pool3d trilinear_interp""",
)
BRANCHES = _named("If", "if")
RESHAPES = _named("Reshape", "reshape")
WITH_TARGET = _named("Reshape Expand", "")
SQUEEZES = _named("Squeeze", "squeeze squeeze_")

_TAKE_MEMORY = _named("", "array_pop while share_data view_shape builtin.reread")
_FETCHES = _named("", "fetch builtin.shadow_output builtin.set_parameter")


def overwritten(program: Program) -> set[Value]:
    """The values whose memory an op may write. No other value can stand for one of them."""
    writers = [op for op in program.walk() if op.name in _TAKE_MEMORY or _is_in_place(op)]
    return {value for op in writers for value in (*op.operands, *op.results) if value}


def _is_in_place(op: Op) -> bool:
    return op.name.endswith("_") and op.name.startswith("paddle.")


def is_handed_over(value: Value) -> bool:
    """Whether Paddle gives the value's memory to a caller or to the op around a region."""
    return bool(value.yielded_by) or any(user.name in _FETCHES for user in value.users)
