"""The parts of an archive's JSON that are read. The decoder skips all others."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypeAlias

from msgspec import DecodeError, Meta, Raw, Struct, ValidationError, json

from infer_rules import DType, ModelError
from infer_rules.core.call import MAX_RANK
from symshape.ir.program import hashable

MAJOR_VERSION = 8
ELEMENT_TYPES = {
    1: DType.UINT8,
    2: DType.INT8,
    3: DType.INT16,
    4: DType.INT32,
    5: DType.INT64,
    6: DType.FLOAT16,
    7: DType.FLOAT32,
    8: DType.FLOAT64,
    10: DType.COMPLEX64,
    11: DType.COMPLEX128,
    12: DType.BOOL,
    13: DType.BFLOAT16,
    28: DType.UINT16,
    29: DType.FLOAT8_E4M3FN,
    30: DType.FLOAT8_E5M2,
    31: DType.FLOAT8_E4M3FNUZ,
    32: DType.FLOAT8_E5M2FNUZ,
    33: DType.FLOAT8_E8M0FNU,
    34: DType.UINT32,
    35: DType.UINT64,
}
NUMBER_TYPES = {"as_sym_int": DType.INT64, "as_sym_bool": DType.BOOL, "as_sym_float": DType.FLOAT64}

Union: TypeAlias = dict[str, Any]  # it has one key, which tells the kind
Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class Formula(Struct, gc=False):
    expr_str: str


class Size(Struct, gc=False):
    as_int: Count | None = None
    as_expr: Formula | None = None


class TensorType(Struct, gc=False):
    dtype: int
    sizes: Annotated[list[Size], Meta(max_length=MAX_RANK)]


class StoredType(TensorType, gc=False):
    strides: list[Size]
    storage_offset: Size


class Payload(Struct, gc=False):
    path_name: str
    use_pickle: bool
    tensor_meta: StoredType | None = None


class Payloads(Struct, gc=False):
    config: dict[str, Raw]


class Argument(Struct, gc=False):
    name: str
    arg: Union
    kind: int | None = None


class Origin(Struct, gc=False):
    nn_module_stack: str = ""
    stack_trace: str = ""


class Node(Struct, gc=False):
    target: str
    inputs: list[Argument]
    outputs: list[Union]
    metadata: Origin
    name: str | None = None
    is_hop_single_tensor_return: bool | None = None


class Graph(Struct, gc=False):
    inputs: list[Union]
    outputs: list[Union]
    nodes: list[Node]
    tensor_values: dict[str, Raw]
    is_single_tensor_return: bool = False


class Signature(Struct, gc=False):
    input_specs: list[Union]
    output_specs: list[Union]


class Module(Struct, gc=False):
    graph: Graph
    signature: Signature


class Version(Struct, gc=False):
    major: int
    minor: int


class Header(Struct, gc=False):
    schema_version: Version


class Document(Header, gc=False):
    graph_module: Module


decode_header = json.Decoder(Header).decode
decode_document = json.Decoder(Document).decode
decode_type = json.Decoder(TensorType).decode
decode_payloads = json.Decoder(Payloads).decode
decode_payload = json.Decoder(Payload).decode


@contextmanager
def decoding() -> Iterator[None]:
    """Whatever is wrong with the JSON becomes a ModelError."""
    try:
        yield
    except RecursionError:
        raise ModelError("its JSON nests too deeply") from None
    except ValidationError as error:
        raise ModelError(f"the exported program is damaged ({error})") from None
    except (DecodeError, UnicodeError) as error:
        raise ModelError(f"its JSON is damaged or cut short ({error})") from None
    except KeyError as error:
        raise ModelError(f"the exported program is damaged: it lacks {error!s:.100}") from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        found = f"{type(error).__name__}: {error!s:.100}"
        raise ModelError(f"the exported program is damaged ({found})") from None


def subgraph(argument: Any) -> Graph:
    return json.decode(json.encode(argument["graph"]), type=Graph)


class Name(str):
    """An argument that is a value of the graph."""

    __slots__ = ()


_AS_THEY_ARE = frozenset({"as_int", "as_bool", "as_string", "as_layout", "as_memory_format"})
_LISTS_OF_UNIONS = frozenset(
    {"as_sym_ints", "as_sym_bools", "as_sym_floats", "as_optional_tensors"}
)


def unpacked(argument: Union) -> Any:
    """An argument as a `Name`, a `Graph`, a hashable literal, or a list if it may hold names."""
    ((kind, given),) = argument.items()
    if kind in ("as_tensor", "as_custom_obj"):
        return Name(given["name"])
    if kind in NUMBER_TYPES or kind == "as_optional_tensor":
        return _item(given)
    if kind in _LISTS_OF_UNIONS:
        return list(map(_item, given))
    if kind == "as_tensors":
        return [Name(item["name"]) for item in given]
    if kind == "as_graph":
        return subgraph(given)
    return _literal(kind, given)


def _item(argument: Union) -> Any:
    ((kind, given),) = argument.items()
    if kind == "as_name":
        return Name(given)
    return Name(given["name"]) if kind == "as_tensor" else _literal(kind, given)


def _literal(kind: str, given: Any) -> Any:
    if kind in _AS_THEY_ARE or kind == "as_operator":
        return given
    if kind in ("as_ints", "as_bools", "as_strings"):
        return tuple(given)
    if kind in ("as_int_lists", "as_float_lists"):
        return hashable(given)
    if kind == "as_none":
        return None
    if kind == "as_float":
        return float(given)  # infinity and NaN are strings
    if kind == "as_floats":
        return tuple(map(float, given))
    if kind == "as_scalar_type":
        return ELEMENT_TYPES.get(given, f"element type {given}")
    if kind == "as_device":
        return given["type"]
    if kind == "as_complex":
        return complex(float(given["real"]), float(given["imag"]))
    return f"an argument of kind {kind}"  # a rule that reads it refuses it


def op_name(target: str) -> str:
    """`aten.add.Tensor`, `aten.view` for a default overload, or `python.add` for a function."""
    if target.startswith("torch.ops."):
        return target.removeprefix("torch.ops.").removesuffix(".default")
    module, _, name = target.rpartition(".")
    return f"python.{name.lstrip('_')}" if module in ("_operator", "math", "torch") else target
