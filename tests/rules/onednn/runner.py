"""One op of the oneDNN dialect, run by Paddle's executor. This runs in the child."""

import ctypes
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import paddle
from paddle.base import core, libpaddle

from symshape.formats.paddle.runtime.ops import _arguments, _one_op, fetched, static_program

_INSTANCE = "_ZN3pir12DialectIdMap8InstanceEv"
_INSERT = "_ZN3pir12DialectIdMap6insertERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEES8_"
_KINDS = {bool: "0.a_bool", int: "0.a_i32", float: "0.a_f32", str: "0.a_str"}
# The kernels look these attributes up, though no shape depends on them.
_USUAL = {
    **dict.fromkeys(("scale_in", "scale_out", "scale_x", "scale_y", "scale_in_eltwise"), 1.0),
    **dict(matmul_alpha=1.0, fused_output_scale=1.0, scale_weights=[1.0], data_format="AnyLayout"),
    **dict(mkldnn_data_type="float32", onednn_data_type="", use_quantizer=False, is_test=True),
    **dict(fuse_activation="", fuse_alpha=0.0, fuse_beta=0.0, fused_reshape2_shape=[]),
    "force_fp32_output": False,
}


class _String(ctypes.Structure):
    """The layout of C++'s std::string."""

    _fields_ = (("text", ctypes.c_char_p), ("size", ctypes.c_size_t), ("room", ctypes.c_char * 16))


@cache
def prepare():
    """A predictor registers the dialect. Paddle's reader must also be told its name in a file."""
    with TemporaryDirectory() as folder, static_program(paddle.pir.Program()) as program:
        x = paddle.static.data("x", [1])
        paddle.static.save_inference_model(
            f"{folder}/m", [x], [x.abs()], paddle.static.Executor(), program=program
        )
        config = paddle.inference.Config(f"{folder}/m.json", f"{folder}/m.pdiparams")
        config.enable_onednn()
        paddle.inference.create_predictor(config)
    library = ctypes.CDLL(libpaddle.__file__)
    instance = getattr(library, _INSTANCE)
    instance.restype = ctypes.c_void_p
    name = ctypes.byref(_String(b"onednn_op", len("onednn_op")))
    getattr(library, _INSERT)(ctypes.c_void_p(instance()), name, name)


def file_text(ops):
    regions = [{"#": "region_0", "blocks": [{"#": "block_0", "args": [], "ops": ops}]}]
    base = {"magic": "pir", "trainable": False, "version": 4}
    return json.dumps({"base_code": base, "program": {"regions": regions}})


def loaded(ops):
    with TemporaryDirectory() as folder:
        path = Path(folder, "m.json")
        path.write_text(file_text(ops))
        core.deserialize_pir_program(str(path), program := paddle.pir.Program())
    return program


def _saved_ops(program):
    with TemporaryDirectory() as folder:
        core.serialize_pir_program(program, f"{folder}/m.json")
        document = json.loads(Path(folder, "m.json").read_bytes())
    return document["program"]["regions"][0]["blocks"][0]["ops"]


def placed_ops(program):
    """The ops as a file has them, once Paddle has moved those that it can to the dialect."""
    passes = paddle.pir.PassManager(3)
    passes.add_pass("onednn_placement_pass", {})
    passes.run(program)
    return _saved_ops(program)


def signatures(kinds):
    """The names of the operands, attributes and results of each of these ops that is registered."""
    prepare()
    program = loaded([{"#": kind, "A": [], "I": [], "O": []} for kind in kinds])
    return {
        op.name(): (op.get_input_names(), op.get_attr_names(), op.get_output_names())
        for op in program.global_block().ops
        if op.name()
    }


def _attribute(value, kinds):
    if isinstance(value, list | tuple):
        return {"#": "0.a_array", "D": [_attribute(item, kinds) for item in value]}
    return {"#": kinds[type(value)], "D": value}


def _with_attributes(saved, attributes):
    kinds = _KINDS | ({float: "0.a_f64"} if saved["#"].endswith("softplus") else {})
    found = {name: _attribute(value, kinds) for name, value in _USUAL.items()}
    found |= {entry["N"]: entry["AT"] for entry in saved["A"]}
    found |= {name: _attribute(value, kinds) for name, value in attributes.items()}
    saved["A"] = [{"N": name, "AT": value} for name, value in found.items()]


def _run(ops, kind, feeds):
    feeds = {name: _fed(array) for name, array in feeds.items()}
    with static_program(loaded(ops)) as program:
        op = next(op for op in reversed(program.global_block().ops) if op.name() == kind)
        return fetched(op.results(), feeds)


def _fed(array):
    """Paddle takes bfloat16 as its bits."""
    return array.view(np.uint16) if array.dtype.name == "bfloat16" else array


def run_placed(name, fields, attributes):
    """Build the namesake, and let Paddle's placement pass make the oneDNN op of it."""
    prepare()
    with _one_op(name, _arguments(name, fields)) as (op, feeds, _):
        name = op.name().removeprefix("pd_op.")
        ops = placed_ops(paddle.static.default_main_program())
    saved = next(op for op in reversed(ops) if op["#"] in (f"1.{name}", f"onednn_op.{name}"))
    saved["#"] = f"onednn_op.{name}"  # a few ops are made only by other passes
    _with_attributes(saved, attributes)
    return _run(ops, saved["#"], feeds)


def run_written(name, operands, attributes, result_count):
    """Write an op that no function builds, as a file has it."""
    prepare()
    feeds = {f"x{place}": array for place, array in enumerate(operands) if array is not None}
    with static_program(paddle.pir.Program()) as program:
        for label, array in feeds.items():
            paddle.static.data(label, array.shape, array.dtype.name)
        ops = _saved_ops(program)
    numbers = {label: op["O"][0]["%"] for label, op in zip(feeds, ops, strict=True)}
    saved = {
        "#": f"onednn_op.{name}",
        "A": [],
        "I": [{"%": numbers.get(f"x{place}", 0)} for place in range(len(operands))],
        "O": [ops[0]["O"][0] | {"%": len(ops) + 1 + place} for place in range(result_count)],
    }
    _with_attributes(saved, attributes)
    return _run([*ops, saved], saved["#"], feeds)
