"""The decorators that register rules, and finding the rule for an op."""

from __future__ import annotations

import json
import keyword
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

from infer_rules.core.errors import ModelError
from infer_rules.core.signature import OpInfo

_F = TypeVar("_F", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parents[1]
_TAKES_ANY_KEYWORD = 0x08  # CO_VARKEYWORDS, without the cost of importing inspect
INDEX_FILE = _PACKAGE / "core" / "modules.json"


class Rule:
    """A shape function, bound to one op from one version on."""

    __slots__ = (
        "arguments",
        "defaults",
        "function",
        "info",
        "name",
        "needed",
        "random",
        "since",
        "takes_unknown",
    )

    def __init__(
        self,
        name: str,
        info: OpInfo,
        function: Callable[..., Any],
        *,
        since: int = 0,
        random: bool = False,
        takes_unknown: bool = False,
    ) -> None:
        self.name, self.info, self.function, self.since = name, info, function, since
        self.random, self.takes_unknown = random, takes_unknown
        code = function.__code__
        wanted = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
        # The function gets only the parameters that it names; `from` is spelled `from_`.
        self.arguments = {
            param.name: spelled
            for param in info.params
            if (spelled := param.name + "_" * keyword.iskeyword(param.name)) in wanted
            or code.co_flags & _TAKES_ANY_KEYWORD
        }
        # What a call starts from: the defaults, and the parameters that it must give.
        self.defaults = {
            self.arguments[p.name]: p.default for p in info.params if p.name in self.arguments
        }
        self.needed = [
            p
            for p in info.params
            if p.required and (p.name in self.arguments or not p.is_attribute)
        ]

    def __repr__(self) -> str:
        return f"{self.name}-{self.since}" if self.since else self.name


_rules: dict[str, dict[int, Rule]] = {}
_loading = RLock()  # or another thread could see only the first of an op's versions
duplicates: list[Rule] = []  # built-in rules for an op that had one already; a test keeps it empty


def _is_builtin(rule: Rule) -> bool:
    return rule.function.__module__.startswith("infer_rules.")


def _registering(name: str, info: OpInfo, **traits: Any) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        rule = Rule(name, info, function, **traits)
        if not _is_builtin(rule):
            _load(name)  # so that a user's rule replaces ours, and never the reverse
        versions = _rules.setdefault(name, {})
        if rule.since in versions and _is_builtin(rule):
            duplicates.append(rule)
        else:
            versions[rule.since] = rule
        return function

    return register


def paddle(
    name: str, signature: str, *, random: bool = False, takes_unknown: bool = False
) -> Callable[[_F], _F]:
    """Register the rule for a Paddle op and its in-place variant.

    A name with a dot, such as `builtin.combine` or `custom_op.mine`, names its own dialect.
    `random` marks an op whose results differ from call to call. With `takes_unknown` the rule
    also runs on operands that are `Unknown`.
    """
    qualified = name if "." in name else f"paddle.{name}"
    info = OpInfo(signature, variadic=name.startswith("builtin."))  # these pack and unpack lists
    return _registering(qualified, info, random=random, takes_unknown=takes_unknown)


def onnx(
    name: str,
    signature: str,
    *,
    since: int = 1,
    domain: str = "",
    random: bool = False,
    takes_unknown: bool = False,
) -> Callable[[_F], _F]:
    """Register the rule for an ONNX op, from opset `since` until the op's next rule."""
    info = OpInfo(signature, variadic=True)
    return _registering(
        onnx_name(domain, name), info, since=since, random=random, takes_unknown=takes_unknown
    )


microsoft = partial(onnx, domain="com.microsoft")


def onnx_name(domain: str, op_type: str) -> str:
    return f"onnx.{op_type}" if domain in ("", "ai.onnx") else f"{domain}.{op_type}"


@cache
def _index() -> dict[str, str]:
    """Op name to module. It only saves time: an op that it lacks loads every module."""
    modules: dict[str, list[str]] = json.loads(INDEX_FILE.read_bytes())
    return {name: module for module, names in modules.items() for name in names}


@cache
def _load_all() -> None:
    for path in sorted(_PACKAGE.glob("*/*.py")):
        if path.parent.name != "core" and path.stem != "__init__":
            import_module(f"infer_rules.{path.parent.name}.{path.stem}")


@cache
def _load_plugins() -> None:
    """Installed packages name their rule modules under the entry point `symshape.rules`."""
    from importlib.metadata import entry_points

    for entry in entry_points(group="symshape.rules"):
        try:
            entry.load()
        except Exception as error:  # noqa: BLE001  (a user's code may raise anything)
            raise ModelError(f"cannot load the rules of {entry.value}: {error!r}") from None


def _load(name: str) -> None:
    if module := _index().get(name):
        import_module(module)
    else:
        _load_all()


def find_rule(name: str, version: int | None = None) -> Rule | None:
    """The rule for an op such as `paddle.relu_` or `onnx.Relu`, by default at its last version."""
    with _loading:
        versions = _rules.get(name) or _loaded(name)  # one module holds all of an op's versions
    for since in sorted(versions, reverse=True):
        if version is None or since <= version:
            return versions[since]
    return None


def _loaded(name: str) -> dict[int, Rule]:
    plain = name.removesuffix("_") if name.startswith("paddle.") else name
    if plain not in _rules:  # an op's in-place variant is in the op's module
        _load(name if name in _index() else plain)
    if name not in _rules and plain not in _rules:
        _load_plugins()  # only now, since listing the installed packages is slow
    return _rules.get(name) or _rules.get(plain, {})


def all_rules() -> list[Rule]:
    """Every rule, by name and version."""
    with _loading:
        _load_all()
        _load_plugins()
    return [_rules[name][since] for name in sorted(_rules) for since in sorted(_rules[name])]


def index_text() -> str:
    """What the index file should hold."""
    modules: dict[str, dict[str, None]] = {}
    for rule in filter(_is_builtin, all_rules()):
        modules.setdefault(rule.function.__module__, {})[rule.name] = None
    rows = [f"{json.dumps(name)}: {json.dumps([*modules[name]])}" for name in sorted(modules)]
    return "{\n" + ",\n".join(rows) + "\n}\n"
