"""Each weakness of a compiler is rewritten away, or else named.

The cases are checked in onnxruntime, which is cheap. A few also run in the compilers themselves.
"""

import re

import numpy as np
import onnx
import pytest

import symshape
from symshape.cli import main
from tests.passes.models import assert_rewritten, kinds, noise, parsed

SHAPES = (2, 4, 6, 9), (1, 4, 4, 4), (3, 4, 11, 6), (2, 4, 5, 14)
WEIGHTS = {"kernel": (4, 4, 3, 2), "channels": (4,), "fill": ()}
SIZES = "N = Shape<end = 1>(x)  H = Shape<start = 2, end = 3>(x)  W = Shape<start = 3>(x)  "


def model_of(body, opset=19):
    """The body may use the weights, the sizes N, H and W, and constants such as `$[1, 2]`."""
    constants = {name: noise(*shape) for name, shape in WEIGHTS.items() if name in body}

    def named(match):
        numbers = np.array(match[1].strip("[]").split(","), np.float32 if "." in match[1] else int)
        constants[name := f"k{len(constants)}"] = numbers if "[" in match[1] else numbers[0]
        return name

    body = re.sub(r"\$(\[.*?\]|-?[\d.]+)", named, body)
    model = parsed(f"(float[n, 4, h, w] x) => (float[] y) {{ {SIZES} {body} }}", opset)
    for name, array in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
    return model


def pad(mode, fill=""):
    """The first amount of the last axis crops a wide image."""
    return f"""a = Sub($[8], W)  b = Mod(H, $[3])  c = Max(a, $[-2])  d = Min(c, $[2])
        p = Concat<axis = 0>($[1], d, $[0], b)  y = Pad<mode = "{mode}">(x, p, {fill}, $[2, -1])"""


def same(op, way, more=""):
    operands = "x, kernel" if op == "Conv" else "x"
    return (
        f'y = {op}<kernel_shape = [3, 2], strides = [2, 2], auto_pad = "{way}"{more}>({operands})'
    )


DEEP = "m = Neg(x)  e = Concat<axis = 1>(x, m, x)"
# Each case has the op that goes, and the targets from which it goes.
CASES = {
    **{f"{mode} pad": (pad(mode), "Pad", "tvm iree") for mode in ("edge", "reflect", "wrap")},
    "filled pad": (pad("constant", "fill"), "Pad", "tvm iree"),
    "square pad": (
        """m = Max(H, W)  a = Sub(m, H)  b = Sub(m, W)  p = Concat<axis = 0>($[0, 0], a, b)
        q = Pad(x, p, , $[2, 3])  r = Transpose<perm = [0, 1, 3, 2]>(q)  y = Add(q, r)""",
        "Pad Max",
        "tvm",
    ),
    "split": (
        """a = Div(W, $[3])  b = Sub(W, a)  t = Concat<axis = 0>(a, b)
        p, q = Split<axis = -1>(x, t)  y = Concat<axis = 3>(q, p)""",
        "Split",
        "tvm",
    ),
    "flip": ("y = Slice(x, $[-2], $[-9223372036854775807], $[3], $[-2])", "Slice", "tvm"),
    "strided slice": ("a = Neg(H)  y = Slice(x, a, $[99], $[3], $[2])", "Slice", "tvm"),
    "norm": (
        "y = InstanceNormalization<epsilon = 0.5>(x, channels, $[1., 2, 3, 4])",
        "InstanceNormalization",
        "iree",
    ),
    **{
        f"{mode} to space": (
            f'{DEEP}  y = DepthToSpace<blocksize = 2, mode = "{mode}">(e)',
            "DepthToSpace",
            "iree",
        )
        for mode in ("DCR", "CRD")
    },
    **{
        f"transposed {settings}": (
            f"y = ConvTranspose<{settings}>(x, kernel{bias})",
            "ConvTranspose",
            "iree",
        )
        for settings, bias in [
            ("group = 2, strides = [2, 3], pads = [3, 0, 1, 1], output_padding = [1, 2]", ""),
            ("group = 4, dilations = [2, 1]", ""),
            ('auto_pad = "SAME_UPPER", strides = [2, 1]', ", channels"),
            ('auto_pad = "SAME_LOWER", strides = [2, 3]', ""),
        ]
    },
    **{
        f"piece {index} by {by}": (
            f"""a = Div(W, $[3])  b = Sub(W, a)  both = Concat<axis = 0>(a, b)  each = Squeeze(b)
            q = SplitToSequence<axis = -1, keepdims = {int(bool(by))}>(x{by})
            y = SequenceAt(q, ${index})""",
            "SplitToSequence",
            "tvm iree" if by else "iree",
        )
        for by, index in [("", -2), (", both", -1), (", each", 1)]
    },
    "to depth": (
        "e = Tile(x, $[1, 1, 2, 2])  y = SpaceToDepth<blocksize = 2>(e)",
        "SpaceToDepth",
        "iree",
    ),
}
BOTH = ["tvm", "iree"]


def attributes_of(model, kind):
    nodes = [node for node in model.graph.node if node.op_type == kind]
    return {attribute.name for node in nodes for attribute in node.attribute}


def answers_for(model, kind, index):
    """What is inferred for this operand of each such op."""
    program = symshape.load(model)
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    return [analysis.refined(op.operands[index]) for op in program.ops if op.name == f"onnx.{kind}"]


@pytest.mark.parametrize(
    "name, target", [(name, target) for name, case in CASES.items() for target in case[2].split()]
)
def test_the_op_is_rewritten(name, target):
    body, gone, _ = CASES[name]
    assert_rewritten(model_of(body), target, SHAPES, without=gone)


@pytest.mark.parametrize("way", ["SAME_UPPER", "SAME_LOWER"])
@pytest.mark.parametrize(
    "op, more",
    [
        ("Conv", ""),
        ("MaxPool", ""),
        ("LpPool", ""),
        ("AveragePool", ""),
        ("AveragePool", ", count_include_pad = 1"),
    ],
)
def test_auto_pad_becomes_padding_of_the_operand(op, more, way):
    simple = assert_rewritten(model_of(same(op, way, more)), "tvm", SHAPES)
    assert "auto_pad" not in attributes_of(simple, op)


@pytest.mark.parametrize("pads", ["0, 0, 0, 0", "1, 1, 1, 1", "0, 1, 2, 1"])
def test_an_average_gets_the_padding_that_it_counts_as_data(pads):
    settings = f"kernel_shape = [3, 2], strides = [2, 2], ceil_mode = 1, pads = [{pads}]"
    model = model_of(f"y = AveragePool<{settings}, count_include_pad = 1>(x)")
    simple = assert_rewritten(model, "iree", SHAPES)
    assert "count_include_pad" not in attributes_of(simple, "AveragePool")


@pytest.mark.parametrize("corners", [0, 1])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["bilinear", "nearest"])
def test_a_grid_sample_is_gathered(mode, padding, corners):
    settings = f'mode = "{mode}", padding_mode = "{padding}", align_corners = {corners}'
    body = f"""t = Transpose<perm = [0, 3, 2, 1]>(x)  s = Slice(t, $[1], $[3], $[3])
        g = Div(s, $3.)  y = GridSample<{settings}>(x, g)"""
    assert_rewritten(model_of(body), "iree", [*SHAPES, (2, 4, 1, 3)], without="GridSample")


def test_computed_bounds_of_a_slice_lie_within_the_axis():
    model = model_of("a = Sub($[3], H)  y = Slice(x, a, H, $[3])")
    simple = assert_rewritten(model, "tvm", SHAPES)
    for index in 1, 2:
        (bound,) = answers_for(simple, "Slice", index)
        for n, _, h, w in SHAPES:
            assert 0 <= symshape.evaluate(bound.data[0], {"n": n, "h": h, "w": w}) <= w


@pytest.mark.parametrize("largest", [0, 1])
def test_top_k_takes_the_most_that_may_be_wanted(largest):
    body = f"""k = Min(W, $[7])  v, i = TopK<largest = {largest}>(x, k)
        f = Cast<to = 1>(i)  y = Add(v, f)"""
    simple = assert_rewritten(model_of(body), "tvm", SHAPES)
    assert [k.data for k in answers_for(simple, "TopK", 1)] == [(7,)]


@pytest.mark.parametrize("product", ["MatMul(x, v)", "MatMul(v, t)"])
def test_a_vector_in_a_product_becomes_a_matrix(product):
    body = f"""v = ReduceMax<keepdims = 0>(x, $[0, 1, 2])  t = Transpose<perm = [0, 1, 3, 2]>(x)
        y = {product}"""
    simple = assert_rewritten(model_of(body), "iree", SHAPES)
    assert min(x.rank for index in (0, 1) for x in answers_for(simple, "MatMul", index)) == 2


@pytest.mark.parametrize("target", BOTH)
@pytest.mark.parametrize("op", ["Add(x, part)", "MatMul(x, turned)", "Expand(part, s)"])
def test_an_axis_that_may_be_1_is_stretched_first(op, target):
    """The part has one image if the height is odd, and else all of them."""
    body = f"""odd = Mod(H, $[2])  e = Equal(odd, $[1])  k = Where(e, $[1], N)  s = Shape(x)
        part = Slice(x, $[0], k)  turned = Transpose<perm = [0, 1, 3, 2]>(part)  y = {op}"""
    simple = assert_rewritten(model_of(body), target, SHAPES)
    kind = op.partition("(")[0]
    for n, _, h, w in SHAPES:
        operand = answers_for(simple, kind, 0 if kind == "Expand" else 1)[-1]
        assert symshape.evaluate(operand.shape[0], {"n": n, "h": h, "w": w}) == n


PYRAMID = """a = MaxPool<kernel_shape = [1, 1], strides = [1, 2]>(x)
    b = MaxPool<kernel_shape = [1, 1], strides = [1, 2]>(a)
    c = Resize(b, , $[1., 1, 1, 2])  y = Concat<axis = 1>(c, a)"""


def test_sizes_that_are_equal_only_for_some_residues_are_pinned_to_one_formula():
    simple = assert_rewritten(model_of(PYRAMID), "tvm", [(1, 4, 2, w) for w in (3, 4, 7, 12)])
    producers = {node.output[0]: node for node in simple.graph.node}
    assert len({producers[name].input[1] for name in producers["y"].input}) == 1


@pytest.mark.parametrize("target", BOTH)
@pytest.mark.parametrize(
    "size",
    [
        "k = Min(H, W)",
        "k = Max(H, W, $[8])",
        "g = Greater(H, W)  k = Where(g, N, W)",
        "a = Equal(H, W)  b = Less(N, $[3])  c = And(a, b)  k = Where(c, H, N)",
        """a = Greater(H, W)  b = Equal(N, $[2])  c = Or(a, b)  d = Greater(W, $[6])
        e = And(c, d)  k = Where(e, W, N)""",
        "a = Sub(W, H)  k = Mod(a, N)",
        "a = Sub(W, $[4])  b = Div(H, N)  k = Add(a, b)",
        "k = Min(W, $[2147483647])",
    ],
)
def test_any_size_is_computed_from_the_inputs_sizes(size, target):
    model = model_of(f"{size}  z = ConstantOfShape(k)  y = Neg(z)")
    simple = assert_rewritten(model, target, SHAPES)
    assert not {"Min", "Max", "Greater", "Equal"} & set(kinds(simple))


SCALARS = """s = Shape(x)  e = Gather(s, $3)  f = Cast<to = 1>(e)  i = Cast<to = 6>(e)
    j = Cast<to = 6>(x)  k = Add(j, i)  l = Cast<to = 1>(k)  y = Div(l, f)"""


def test_a_size_that_meets_data_is_made_a_tensor_for_tvm():
    assert kinds(assert_rewritten(model_of(SCALARS), "tvm", SHAPES)).count("Squeeze") == 1


MERGE = "t = Transpose<perm = [0, 2, 3, 1]>(x)  r = Reshape(t, $[%s])  y = Neg(r)"


@pytest.mark.parametrize("target, count", [("-1, 2, 2", 2), ("0, 0, 0, 2, 2", 1)])
def test_iree_merges_sizes_that_vary_by_way_of_one_axis(target, count):
    simple = assert_rewritten(model_of(MERGE % target), "iree", SHAPES)
    assert kinds(simple).count("Reshape") == count


def test_iree_gets_every_shape_as_an_annotation_and_no_pin():
    simple = assert_rewritten(model_of("c = Conv(x, kernel)  y = Neg(c)"), "iree", SHAPES)
    assert kinds(simple) == ["Conv", "Neg"]
    simple = symshape.simplify(model_of(pad("reflect")), target="iree")
    infos = *simple.graph.value_info, *simple.graph.output
    shaped = {info.name for info in infos if info.type.tensor_type.HasField("shape")}
    assert shaped == {name for node in simple.graph.node for name in node.output}


@pytest.mark.parametrize(
    "target, body, message",
    [
        ("tvm", "a = Celu(x)  y = Celu(a)", r"onnx.Celu \(giving a\) and 1 more: the importer"),
        ("tvm", "y, i = TopK(x, W)", "onnx.TopK .*: its k is computed"),
        (
            "iree",
            """r = Reshape(x, $[0, -1, 4])  m = ConstantOfShape($[1, 4, 4])
            u = ConstantOfShape($[1, 4, 1])  y = LSTM<hidden_size = 1>(r, m, u)""",
            "onnx.LSTM .*: it gives wrong numbers",
        ),
        ("iree", "y, i = MaxPool<kernel_shape = [1, 2]>(x)", "onnx.MaxPool .*: its indices"),
    ],
)
def test_what_is_left_is_named(target, body, message, tmp_path, capsys):
    message = f"{target.upper()} is known to fail on {message}"
    with pytest.warns(UserWarning, match=message):
        symshape.simplify(model_of(body), target=target)
    onnx.save(model_of(body), path := tmp_path / "model.onnx")
    assert main(["simplify", str(path), "-o", str(tmp_path / "out.onnx"), "--target", target]) == 0
    assert re.search(f"warning: {message}", capsys.readouterr().err)


def test_an_op_that_nothing_reads_is_not_named():
    assert_rewritten(model_of("a = Celu(x)  y = Neg(x)"), "tvm", SHAPES, without="Celu")


@pytest.mark.parametrize(
    "target, body",
    [
        *[
            pytest.param("tvm", body, marks=pytest.mark.needs("tvm"), id=f"tvm-{index}")
            for index, body in enumerate([PYRAMID, SCALARS, CASES["square pad"][0]])
        ],
        *[
            pytest.param("iree", body, marks=pytest.mark.needs("iree"), id=f"iree-{index}")
            for index, body in enumerate([MERGE % "-1, 2, 2", CASES["norm"][0]])
        ],
    ],
)
def test_the_compiler_itself_runs_the_result(target, body, tmp_path, capsys):
    onnx.save(model_of(body), path := tmp_path / "model.onnx")
    out = str(tmp_path / "out.onnx")
    assert main(["simplify", str(path), "-o", out, "--target", target, "--check"]) == 0
    assert re.search(f"equal outputs in {target.upper()}: [2-4]", capsys.readouterr().out)
