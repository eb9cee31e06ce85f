"""Op signatures, in the grammar of Paddle's op YAML. Nothing else reads one or counts operands.

(Tensor x, Tensor bias = none, IntArray axis = {}, bool keepdim = false)
    -> Tensor(out), Tensor(index)  inplace: (x -> out)
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Mapping
from copy import copy
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Any, NamedTuple

from infer_rules.core.dtypes import NUMBERED_DTYPES, DType
from infer_rules.core.errors import ModelError
from infer_rules.core.values import Number, Tensor


class Role(Enum):
    OPERAND = auto()
    MUTABLE = auto()  # an attribute that may be an operand instead
    ATTRIBUTE = auto()


class Param(NamedTuple):
    name: str
    type: str  # with the width of numbers dropped: int, not int64_t
    role: Role
    required: bool
    default: object
    is_list: bool
    is_attribute: bool
    convert: Callable[[Any], Any] | None = None  # in place of the usual reading of a literal

    def literal(self, value: object) -> object:
        """An attribute's value in the form that rules get."""
        if type(value) is _AS_THEY_ARE.get(self.type):
            return value
        try:
            return (self.convert or _LITERALS[self.type])(value)
        except (TypeError, ValueError, KeyError, OverflowError):
            shown = repr(value)[:40]
            raise ModelError(f"attribute {self.name} must be {self.type}, not {shown}") from None


class Result(NamedTuple):
    name: str
    type: str


def _exactly(*types: type) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if not isinstance(value, types):
            raise TypeError
        return value

    return check


_number = _exactly(int, float)
_sequence = _exactly(list, tuple)


def _integer(value: Any) -> int:
    if type(value) is int:
        return value
    if _number(value) != int(value):
        raise ValueError
    return int(value)


def _any_number(value: Any) -> Any:
    return None if isinstance(value, complex) else _number(value)  # no size comes from a complex


def _float(value: Any) -> float:
    return float(_number(value))


def _boolean(value: Any) -> bool:
    return bool(_integer(value))


def _dtype(value: Any, numbered: Mapping[int, DType] = NUMBERED_DTYPES) -> DType | None:
    if isinstance(value, int) and value in numbered:
        return numbered[value]
    return None if value in (0, "undefined", "Undefined(ALL_DTYPE)") else DType(value)


def _list_of(item: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: tuple(map(item, _sequence(value)))


def _integers(value: Any) -> tuple[int, ...]:
    if type(value) is tuple and {int}.issuperset(map(type, value)):
        return value
    return tuple(map(_integer, _sequence(value)))


_LITERALS: dict[str, Callable[[Any], Any]] = {
    "int": _integer,
    "float": _float,
    "bool": _boolean,
    "str": _exactly(str),
    "int[]": _integers,
    "float[]": _list_of(_float),
    "bool[]": _list_of(_boolean),
    "str[]": _list_of(_exactly(str)),
    "DataType": _dtype,
    "Constant": _exactly(Tensor),
    "Place": lambda value: value,
    "Type": lambda value: value,
    "Number": Number.of,
    "Scalar": _any_number,
    "Scalar(int)": _integer,
    "Scalar(float)": _float,
    "Scalar[]": _list_of(_any_number),
    "IntArray": lambda value: _integers([value] if isinstance(value, int) else value),
}
_AS_THEY_ARE = {"int": int, "float": float, "bool": bool, "str": str, "Scalar": float}
_LISTS = ("Tensor[]", "OptionalTensor[]", "Value[]")
_OPERANDS = ("Tensor", "TensorArray", "Value", *_LISTS)
_MUTABLE = ("Number", "Scalar", "Scalar(int)", "Scalar(float)", "Scalar[]", "IntArray")
_WORDS = {"true": True, "false": False, "none": None}

_SIGNATURE = re.compile(r"\s*\((.*?)\)\s*(?:->(.*?))?(?:inplace\s*:(.*))?", re.DOTALL)
_COMMA_FREE = re.compile(r'(?:"[^"]*"|\{[^{}]*\}|[^,])+')
_PARAM = re.compile(r"(\w+(?:\(\w+\))?(?:\[\])?)\s+(\w+)(?:\s*=\s*(.+))?", re.DOTALL)
_RESULT = re.compile(r"(\w+(?:\[\])?)(?:\((\w+)\))?")
_INTEGER = re.compile(r"-?[0-9]{1,20}")
_FLOAT = re.compile(r"-?(inf|[0-9]+(\.[0-9]*)?(e[-+]?[0-9]+)?)")
_PAIR = re.compile(r"\(\s*(\w+)\s*->\s*(\w+)\s*\)")


class OpInfo:
    """An op's parameters and results.

    Operands come in the signature's order. A mutable attribute takes the next operand, unless the
    op has an attribute of its name. With `variadic`, as in ONNX, a `Tensor[]` stands for any
    number of operands or results, and otherwise for one value that holds a list.
    """

    __slots__ = ("_takers", "index", "inplace", "params", "results", "variadic")

    def __init__(
        self,
        signature: str,
        *,
        variadic: bool = False,
        element_types: Mapping[int, DType] = NUMBERED_DTYPES,
    ) -> None:
        whole = _SIGNATURE.fullmatch(signature)
        if whole is None:
            raise ModelError(f"a signature has the form (Type name, ...), not {signature[:60]!r}")
        self.variadic = variadic
        self.params = tuple([_param(entry, element_types) for entry in _entries(whole[1])])
        results = _entries(whole[2] or "Tensor")
        self.results = () if results == ["()"] else tuple(map(_result, results))
        self.index = {param.name: position for position, param in enumerate(self.params)}
        self._takers = self.having(Role.OPERAND, Role.MUTABLE)
        self.inplace: dict[str, str] = {}
        if len(self.index) < len(self.params):
            raise ModelError(f"a name stands twice in the signature {signature[:60]!r}")
        for entry in _entries(whole[3] or ""):
            pair = _PAIR.fullmatch(entry)
            if not (pair and pair[1] in self.index and pair[2] in dict(self.results)):
                raise ModelError(f"{entry[:60]!r} is no pair of an operand and a result")
            self.inplace[pair[1]] = pair[2]

    def extended(self, attributes: str) -> OpInfo:
        """The same signature with further attributes, such as `bool exact = false`."""
        info = copy(self)
        info.params += OpInfo(f"({attributes})").params
        info.index = {param.name: position for position, param in enumerate(info.params)}
        return info

    def having(self, *roles: Role) -> list[Param]:
        return [param for param in self.params if param.role in roles]

    def positions(self, attributes: Container[str], operand_count: int) -> dict[str, int | slice]:
        """Where among an op's operands each parameter stands that is given as one."""
        takers = [p for p in self._takers if not (p.is_attribute and p.name in attributes)]
        found: dict[str, int | slice] = {}
        position = 0
        for number, param in enumerate(takers, 1):
            if self.variadic and param.is_list:
                stop = max(position, operand_count - (len(takers) - number))
                found[param.name], position = slice(position, stop), stop
            elif position < operand_count:
                found[param.name], position = position, position + 1
        if position < operand_count:
            raise ModelError(f"it takes at most {position} operands, and has {operand_count}")
        return found

    def operands(self, given: Mapping[str, Any], attributes: Container[str]) -> list[Any]:
        """The inverse of `positions`: operands by name in their order, None for one left out."""
        found: list[Any] = []
        for param in self._takers:
            if param.is_list and self.variadic:
                found += given.get(param.name, ())
            elif param.name not in attributes:
                found.append(given.get(param.name))
        while self.variadic and found and found[-1] is None:
            found.pop()
        return found


def _entries(text: str) -> list[str]:
    return [entry for found in _COMMA_FREE.findall(text) if (entry := found.strip())]


def _param(text: str, element_types: Mapping[int, DType]) -> Param:
    return _parsed_param(text, element_types) if "DataType" in text else _common_param(text)


@lru_cache(1024)
def _common_param(text: str) -> Param:
    """Many signatures share a parameter, such as `Tensor x`."""
    return _parsed_param(text, NUMBERED_DTYPES)


def _parsed_param(text: str, element_types: Mapping[int, DType]) -> Param:
    found = _PARAM.fullmatch(text)
    kind = found[1].replace("int64_t", "int").replace("double", "float") if found else ""
    if found is None or not (kind in _LITERALS or kind in _OPERANDS):
        raise ModelError(f"cannot read the parameter {text[:60]!r} of a signature")
    role = (
        Role.OPERAND if kind in _OPERANDS else Role.MUTABLE if kind in _MUTABLE else Role.ATTRIBUTE
    )
    is_list, is_attribute = kind in _LISTS, role is not Role.OPERAND
    convert = partial(_dtype, numbered=element_types) if kind == "DataType" else None
    param = Param(found[2], kind, role, found[3] is None, None, is_list, is_attribute, convert)
    default = None if found[3] is None else _default(found[3])
    return param if default is None else param._replace(default=param.literal(default))


def _default(text: str) -> object:
    if text.startswith("{") and text.endswith("}"):
        return [_word(entry) for entry in _entries(text[1:-1])]
    return _word(text)


def _word(text: str) -> object:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return text.strip('"')


def _result(text: str) -> Result:
    found = _RESULT.fullmatch(text)
    if found is None or found[1] not in _OPERANDS:
        raise ModelError(f"cannot read the result {text[:60]!r} of a signature")
    return Result(found[2] or "out", found[1])
