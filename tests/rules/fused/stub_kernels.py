"""Empty kernels for ops that this build of Paddle has none for. This runs in the runtime's process.

Paddle has the shape checks of every op, but applies them only to an op with a kernel, from which it
learns the attributes' types. Its C interface for device plug-ins lets us declare one.
"""

import ctypes
from pathlib import Path

import paddle
from paddle.base import core

# The numbers of `PD_KernelArgumentType` in Paddle's header c_kernel_registry.h.
_TENSOR, _TENSORS = 1, 25
_OWN_TYPES = {"IntArray": 11, "DataType": 12}
_TYPES = {
    "BOOL": 2,
    "FLOAT": 5,
    "FLOAT64": 6,
    "INT": 7,
    "LONG": 8,
    "STRING": 9,
    "INTS": 16,
    "LONGS": 17,
    "FLOATS": 20,
    "STRINGS": 22,
}
_DEVICE, _FLOAT32, _ANY_LAYOUT = b"XPU", 11, 0  # a CPU still finds no kernel to run
_NOTHING = ctypes.CFUNCTYPE(None)(lambda: None)
_LIBRARY = ctypes.CDLL(str(Path(paddle.__file__).parent / "libs" / "libphi_core.so"))
_WITH_KERNEL = set(core._get_registered_phi_kernels("all"))


def _counted(codes):
    return ctypes.c_size_t(len(codes)), (ctypes.c_int * len(codes))(*codes)


def ensure_kernel(name, proto, attributes):
    """`attributes` maps each attribute's name to its type in the signature, in that order."""
    if name in _WITH_KERNEL:
        return
    _WITH_KERNEL.add(name)
    types = {attribute.name: core.AttrType(attribute.type).name for attribute in proto.attrs}
    inputs, outputs = (
        [_TENSORS if slot.duplicable else _TENSOR for slot in slots]
        for slots in (proto.inputs, proto.outputs)
    )
    codes = [_OWN_TYPES.get(kind) or _TYPES[types[key]] for key, kind in attributes.items()]
    arguments = *_counted(inputs), *_counted(codes), *_counted(outputs)
    _LIBRARY.PD_RegisterPhiKernel(
        name.encode(), _DEVICE, _FLOAT32, _ANY_LAYOUT, *arguments, _NOTHING, _NOTHING, None
    )
