"""Functions of one element whose contents no size depends on. Each keeps its operand's shape."""

from infer_rules import Context, DType, Tensor, Trait, aten, onnx, paddle
from infer_rules.elementwise.operation import applied
from infer_rules.elementwise.unary import RELU

# Each op with its attributes.
_PADDLE = {
    **dict.fromkeys(
        """
        acos acosh asin asinh atan atanh cos cosh digamma erf erfinv exp expm1 gammaln hardswish i0
        i0e i1 i1e lgamma log log10 log1p log2 logsigmoid relu6 rsqrt sigmoid silu sin sinh softsign
        swish tan tanh tanh_shrink
        """.split(),  # noqa: SIM905
        "",
    ),
    "celu": "float alpha = 1.0",
    "elu": "float alpha = 1.0",
    "gelu": "bool approximate = false",
    "hardshrink": "float threshold = 0.5",
    "hardsigmoid": "float slope = 0.2, float offset = 0.5",
    "hardtanh": "float t_min = 0, float t_max = 24",
    "leaky_relu": "double negative_slope = 0.02",
    "logit": "double eps = 1e-6",
    "mish": "float lambda",
    "polygamma": "int n",
    "selu": "float scale = 1.0507009873554805, float alpha = 1.6732632423543772",
    "soft_relu": "float threshold = 40.0",
    "softplus": "double beta = 1.0, double threshold = 20.0",
    "softshrink": "float threshold = 0.5",
    "stanh": "float scale_a = 0.67, float scale_b = 1.7159",
    "thresholded_relu": "float threshold = 1.0, float value = 0.0",
}

# Each op with its first opset and its attributes.
_ONNX = {
    **dict.fromkeys(("Softplus", "Softsign"), (1, "")),
    **dict.fromkeys(("Exp", "Log", "Sigmoid", "Tanh"), (6, "")),
    **dict.fromkeys(("Acos", "Asin", "Atan", "Cos", "Sin", "Tan"), (7, "")),
    **dict.fromkeys(("Acosh", "Asinh", "Atanh", "Cosh", "Erf", "Sinh"), (9, "")),
    **dict.fromkeys(("Expm1", "Log1p"), (29, "")),
    "Celu": (12, "float alpha = 1.0"),
    "Elu": (6, "float alpha = 1.0"),
    "Gelu": (20, 'str approximate = "none"'),
    "HardSigmoid": (6, "float alpha = 0.2, float beta = 0.5"),
    "HardSwish": (14, ""),
    "LeakyRelu": (6, "float alpha = 0.01"),
    "Mish": (18, ""),
    "Selu": (6, "float alpha = 1.6732632, float gamma = 1.050701"),
    "Shrink": (9, "float bias = 0.0, float lambd = 0.5"),
    "Swish": (24, "float alpha = 1.0"),
    "ThresholdedRelu": (1, "float alpha = 1.0"),
}


def paddle_activation(ctx: Context, x: Tensor) -> Tensor:
    return x.like(DType.FLOAT32 if x.dtype.is_integer else None)


def onnx_activation(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


for _name, _attributes in _PADDLE.items():
    paddle(_name, f"(Tensor x, {_attributes})", traits=Trait.PURE)(paddle_activation)
for _name, (_since, _attributes) in _ONNX.items():
    onnx(_name, f"(Tensor x, {_attributes})", since=_since, traits=Trait.PURE)(onnx_activation)


# Each list of ops with its attributes.
_ATEN = {
    "celu celu_": "Scalar alpha = 1.0",
    "elu elu_": "Scalar alpha = 1, Scalar scale = 1, Scalar input_scale = 1",
    "gelu gelu_": 'str approximate = "none"',
    "hardshrink softshrink": "Scalar lambd = 0.5",
    "hardsigmoid hardsigmoid_ hardswish hardswish_ log_sigmoid mish mish_": "",
    "hardtanh hardtanh_": "Scalar min_val = -1, Scalar max_val = 1",
    "leaky_relu leaky_relu_": "Scalar negative_slope = 0.01",
    "relu6 relu6_ selu selu_ silu silu_": "",
    "softplus": "Scalar beta = 1, Scalar threshold = 20",
    "threshold threshold_": "Scalar threshold, Scalar value",
}


def aten_activation(ctx: Context, self: Tensor) -> Tensor:
    return self.like()


for _names, _attributes in _ATEN.items():
    aten(_names, f"(Tensor self, {_attributes})", traits=Trait.PURE)(aten_activation)


@aten("relu relu_", "(Tensor self)", traits=Trait.PURE)
def aten_relu(ctx: Context, self: Tensor) -> Tensor:
    return applied(ctx, RELU, self)


@aten("log_sigmoid_forward", "(Tensor self) -> Tensor(output), Tensor(buffer)", traits=Trait.PURE)
def aten_log_sigmoid_forward(ctx: Context, self: Tensor) -> tuple[Tensor, Tensor]:
    return self.like(), self.like()
