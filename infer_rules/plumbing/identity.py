"""Ops that hand on their operand: copies, moves between devices, and marks for the executor."""

from __future__ import annotations

from infer_rules import Context, ShapeOrData, Trait, aten, onnx, paddle

_PRINT = (
    "int first_n, str message, int summarize, bool print_tensor_name = true,"
    " bool print_tensor_type = true, bool print_tensor_shape = true,"
    " bool print_tensor_layout = true, bool print_tensor_lod = true,"
    ' str print_phase = "BOTH", bool is_forward = true'
)

# Each op with the parameters that follow its operand.
_COPIES = {
    "assign": "",
    "copy_to": "Place place, bool blocking",
    "memcpy": "int dst_place_type",
    "memcpy_d2h": "int dst_place_type",
    "memcpy_h2d": "int dst_place_type",
    "npu_identity": "int format = -1",
    "share_data": "",
    "share_data_sr": "",
    "shadow_feed": "int dst_place_type",
}
# These do more than give a result, so no pass may take them for their operand.
_EFFECTS = {
    "depend": "Tensor[] dep",
    "disable_check_model_nan_inf": "int flag = 0",
    "enable_check_model_nan_inf": "int flag = 1",
    "fetch": "str name, int col",
    "nop": "",
    "print": _PRINT,
    "sync_calc_stream": "",
    "sync_comm_stream": "int ring_id = 0",
}
_TRAITS = {
    "assign": Trait.PURE,
    "share_data": Trait.WRITES_OPERAND | Trait.VIEW,
    "fetch": Trait.OUTPUT | Trait.VIEW,
}


@onnx("Identity", "(Value x) -> Value", takes_unknown=True, traits=Trait.PURE | Trait.VIEW)
def copy(ctx: Context, x: ShapeOrData) -> ShapeOrData:
    ctx.preserves_contents()
    return x


@paddle("assign_out", "(Tensor x, Tensor output) inplace: (output -> out)", takes_unknown=True)
@paddle("memcpy_d2h_multi_io", "(Value x, int dst_place_type) -> Value", takes_unknown=True)
@paddle("shadow_feed_tensors", "(Value x, int dst_place_type) -> Value", takes_unknown=True)
def passed_on(ctx: Context, x: ShapeOrData) -> ShapeOrData:
    return x


for _table, _rule in (_COPIES, copy), (_EFFECTS, passed_on):
    for _name, _parameters in _table.items():
        _operand = "Value" if _name == "fetch" else "Tensor"
        _traits = _TRAITS.get(_name, Trait.NONE)
        paddle(_name, f"({_operand} x, {_parameters})", takes_unknown=True, traits=_traits)(_rule)


@paddle(
    "builtin.shadow_output", "(Value x, str output_name)", takes_unknown=True, traits=Trait.OUTPUT
)
@paddle(
    "builtin.set_parameter",
    "(Value x, str parameter_name)",
    takes_unknown=True,
    traits=Trait.OUTPUT,
)
def sink(ctx: Context) -> tuple[()]:
    return ()


@aten("clone _lazy_clone", "(Tensor self)", takes_unknown=True, traits=Trait.PURE)
@aten(
    "alias alias_copy detach detach_ detach_copy data",
    "(Tensor self)",
    takes_unknown=True,
    traits=Trait.PURE | Trait.VIEW,
)
@aten(
    "contiguous lift lift_fresh lift_fresh_copy positive resolve_conj resolve_neg",
    "(Tensor self)",
    takes_unknown=True,
    traits=Trait.PURE | Trait.MAY_RETURN_OPERAND,
)
@aten("requires_grad_", "(Tensor self, bool requires_grad = true)", takes_unknown=True)
def aten_copy(ctx: Context, self: ShapeOrData) -> ShapeOrData:
    return copy(ctx, self)
