from hypothesis import strategies as st

from symshape.testing import shapes, tensors
from tests.rules.harness import ones
from tests.rules.onednn.oracles import checks_in_onednn

SIZES = st.integers(1, 4)
FILLED = shapes(rank=(1, 4), sizes=(1, 4))
TYPES = st.sampled_from(["float32", "float32", "int8", "uint8"])
ACTIVATIONS = st.sampled_from(["", "relu", "tanh"])


def maybe(draw, value):
    return value if draw(st.booleans()) else None


def new_axes(draw, rank):
    count = draw(st.integers(0, 2))
    axes = draw(st.permutations(range(rank + count)))[:count]
    return [axis - (rank + count) * draw(st.booleans()) for axis in axes]


@checks_in_onednn("fused_conv2d", "fused_conv3d")
def test_fused_convolution(draw, op):
    count = 3 if "3d" in op.name else 2
    groups, batch, depth, share = draw(st.integers(1, 2)), draw(SIZES), draw(SIZES), draw(SIZES)
    filters, stride, pad = groups * share, draw(st.integers(1, 2)), draw(st.integers(0, 1))
    sizes = draw(shapes(rank=count, sizes=(4, 7)))
    places = [(size + 2 * pad - 3) // stride + 1 for size in sizes]
    dtype = draw(TYPES) if count == 2 else "float32"
    residual = maybe(draw, ones(batch, filters, *places, dtype=dtype))
    return dict(
        input=ones(batch, depth * groups, *sizes, dtype=dtype),
        filter=ones(filters, depth, *[3] * count),
        bias=draw(st.sampled_from([None, ones(filters), ones(1, filters, *[1] * count)])),
        residual_param=residual,
        fuse_residual_connection=residual is not None,
        strides=[stride] * count,
        paddings=[pad] * count,
        dilations=[1] * count,
        groups=groups,
        fuse_activation=draw(ACTIVATIONS),
        force_fp32_output=residual is None and draw(st.booleans()),
    )


def factor(draw, name, batch, heads, rows, columns, dtype):
    """A factor whose heads the op may have to split off."""
    if flip := draw(st.booleans()):
        rows, columns = columns, rows
    found = {f"trans_{name}": flip}
    if draw(st.booleans()):
        return found | {name: ones(batch, heads, rows, columns, dtype=dtype)}
    targets = [[0, 0, heads, columns], [0, -1, heads, columns], [0, 0, -1, columns]]
    return found | {
        name: ones(batch, rows, heads * columns, dtype=dtype),
        f"fused_reshape_{name}": draw(st.sampled_from(targets)),
        f"fused_transpose_{name}": [0, 2, 1, 3],
    }


@checks_in_onednn("fused_matmul")
def test_fused_matmul(draw, op):
    batch, heads, rows, inner, columns = draw(shapes(rank=5, sizes=(1, 4)))
    dtype = draw(TYPES)
    found = dict(fuse_activation=draw(ACTIVATIONS), force_fp32_output=draw(st.booleans()))
    if draw(st.booleans()):
        left, right = (batch, heads, rows, inner), (1, heads, inner, columns)
        x, y = left[draw(st.integers(0, 3)) :], right[draw(st.integers(0, 2)) :]
        return found | dict(x=ones(*x, dtype=dtype), y=ones(*y, dtype=dtype))
    if draw(st.booleans()):
        found |= dict(fused_transpose_out=[0, 2, 1, 3], fused_reshape_out=[0, 0, heads * columns])
    found |= factor(draw, "x", batch, heads, rows, inner, dtype)
    return found | factor(draw, "y", batch, heads, inner, columns, dtype)


@checks_in_onednn(*[f"fused_elementwise_{name}" for name in ("add", "sub", "mul", "div")])
def test_fused_elementwise(draw, op):
    shape = draw(shapes(rank=(0, 4), sizes=(1, 4)))
    start = draw(st.integers(0, len(shape)))
    part = [draw(st.sampled_from([size, size, 1])) for size in shape[start:]]
    x, y = draw(st.permutations([ones(*shape), ones(*part)]))
    return dict(x=x, y=y, fused_unsqueeze2_axes=new_axes(draw, len(shape)))


@checks_in_onednn("fused_softplus")
def test_fused_softplus(draw, op):
    return dict(x=draw(tensors(sizes=(1, 4))), fuse_activation=draw(ACTIVATIONS))


@checks_in_onednn("fused_transpose")
def test_fused_transpose(draw, op):
    shape = list(draw(FILLED))
    found = dict(axis=draw(st.permutations(range(len(shape)))))
    found["output_data_type"] = draw(st.sampled_from(["", "fp32", "int8", "uint8"]))
    if draw(st.booleans()):
        found["fused_unsqueeze2_axes"] = new_axes(draw, len(shape))
    elif draw(st.booleans()):
        found["fused_reshape2_shape"] = [shape[found["axis"][0]], -1]
    if draw(st.booleans()):
        shape.insert(axis := draw(st.integers(0, len(shape))), 1)
        found["fused_squeeze2_axes"] = [axis - len(shape) * draw(st.booleans())]
    return found | dict(x=ones(*shape, dtype=draw(TYPES)))


@checks_in_onednn("quantize")
def test_quantize(draw, op):
    options = draw(st.sampled_from([{}, dict(shift=3.0), dict(bfloat16=True)]))
    return dict(input=ones(*draw(FILLED)), is_negative_input=draw(st.booleans()), **options)


@checks_in_onednn("dequantize")
def test_dequantize(draw, op):
    dtype = draw(st.sampled_from(["int8", "uint8", "bfloat16"]))
    return dict(input=ones(*draw(FILLED), dtype=dtype))


@checks_in_onednn("requantize")
def test_requantize(draw, op):
    dtype = draw(st.sampled_from(["int8", "uint8"]))
    shifts = st.sampled_from([0.0, 3.0])
    shift_in = draw(shifts) if dtype == "uint8" else 0.0
    return dict(input=ones(*draw(FILLED), dtype=dtype), shift_in=shift_in, shift_out=draw(shifts))
