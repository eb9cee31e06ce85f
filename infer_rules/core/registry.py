"""The table of all rules, and finding the rule for an op."""

from __future__ import annotations

import json
import keyword
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from threading import RLock
from typing import Any, TypeAlias, TypeVar

from constraints import Dim
from infer_rules.core.errors import ModelError
from infer_rules.core.installed import may_have_entry_point
from infer_rules.core.signature import OpInfo
from infer_rules.core.traits import Trait
from infer_rules.core.user_rules import check_parameters

_F = TypeVar("_F", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parents[1]
_TAKES_ANY_KEYWORD = 0x08  # CO_VARKEYWORDS, without the cost of importing inspect
_ENTRY_POINT = "symshape.rules"
INDEX_FILE = _PACKAGE / "core" / "modules.json"

Cost: TypeAlias = int | Callable[..., Dim | None] | None  # see `costs`


class Rule:
    """A shape function, bound to one op from one version on.

    `reads` names the parameters to give to a function that would take any keyword. `stem` is
    the op's own word, if its name does not end in that, as `aten.sum.dim_IntList` does not.
    """

    __slots__ = (
        "arguments",
        "defaults",
        "format",
        "function",
        "info",
        "is_builtin",
        "macs",
        "name",
        "needed",
        "random",
        "scratch",
        "since",
        "stem",
        "takes_unknown",
        "traits",
    )

    def __init__(
        self,
        name: str,
        info: OpInfo,
        function: Callable[..., Any],
        *,
        format: str = "",
        since: int = 0,
        random: bool = False,
        takes_unknown: bool = False,
        traits: Trait = Trait.NONE,
        macs: Cost = None,
        scratch: Cost = 0,
        reads: Collection[str] | None = None,
        stem: str = "",
    ) -> None:
        self.name, self.info, self.function, self.since = name, info, function, since
        self.random, self.takes_unknown, self.traits = random, takes_unknown, traits
        self.macs, self.scratch, self.stem = macs, scratch, stem
        self.format = format  # the format of the programs that have this op
        self.is_builtin = function.__module__.startswith("infer_rules.")
        code = function.__code__
        named = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
        wanted = named if reads is None else reads
        takes_any = reads is None and code.co_flags & _TAKES_ANY_KEYWORD
        # The function gets only the parameters that it names; `from` is spelled `from_`.
        self.arguments = {
            param.name: spelled
            for param in info.params
            if (spelled := param.name + "_" * keyword.iskeyword(param.name)) in wanted or takes_any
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


_Table: TypeAlias = dict[str, dict[int, Rule]]  # by the op's name, then by the first version

# A rule that the user registers comes before an installed package's, and that before our own.
_user_rules: _Table = {}
_plugin_rules: _Table = {}
_rules: _Table = {}
_deferred: dict[str, Callable[[], object]] = {}  # what registers an op's rule once it is needed
# By dialect: from the name of an op that works in place to the name of the plain op.
plain_names: dict[str, Callable[[str], str]] = {}
_loading = RLock()  # or another thread could see only the first of an op's versions
duplicates: list[Rule] = []  # built-in rules for an op that had one already; a test keeps it empty


class _State:
    generation = 0  # counts the user's registrations, each of which may outdate earlier answers
    is_loading_plugins = False


state = _State()


def registering(name: str, info: OpInfo, **options: Any) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        if not hasattr(function, "__code__"):
            raise ModelError(f"the rule for {name} must be a plain function, not {function!r}")
        rule = Rule(name, info, function, **options)
        if rule.is_builtin:
            if _rules.setdefault(name, {}).setdefault(rule.since, rule) is not rule:
                duplicates.append(rule)
            return function
        check_parameters(rule)
        if not isinstance(rule.traits, Trait):
            raise ModelError(f"the traits of {name} must be a Trait, not {rule.traits!r}")
        for cost in rule.macs, rule.scratch:
            if not (cost is None or callable(cost) or (isinstance(cost, int) and cost >= 0)):
                raise ModelError(f"a cost of {name} must be a count or a function, not {cost!r}")
        table = _plugin_rules if state.is_loading_plugins else _user_rules
        table.setdefault(name, {})[rule.since] = rule
        state.generation += not state.is_loading_plugins
        return function

    return register


def defer(name: str, register: Callable[[], object]) -> None:
    """Put off registering a built-in rule until its op is met.

    This is for a rule that is derived from another op's, whose module should not load before then,
    and for the many overloads of PyTorch's ops.
    """
    if earlier := _deferred.get(name):  # so that the later one is found among the duplicates
        earlier()
    _deferred[name] = register


@cache
def _index() -> bytes:
    """A line for each module, with its ops. A test keeps it whole."""
    return INDEX_FILE.read_bytes()


@lru_cache(1024)
def _module_of(name: str) -> str | None:
    """None if the op has no built-in rule. Finding a few names is quicker than parsing them all."""
    index = _index()
    if (place := index.rfind(json.dumps(name).encode())) < 0:
        return None
    module, colon, _ = index[index.rfind(b"\n", 0, place) : place].partition(b":")
    return json.loads(module) if colon else None


@cache
def _indexed_names() -> list[str]:
    return [name for names in json.loads(_index()).values() for name in names]


@cache
def _load_all() -> None:
    for path in sorted(_PACKAGE.glob("*/*.py")):
        if path.parent.name != "core" and path.stem != "__init__":
            import_module(f"infer_rules.{path.parent.name}.{path.stem}")


def load_plugins() -> None:
    with _loading:
        if not state.is_loading_plugins:
            _load_plugins()


@cache
def _load_plugins() -> None:
    """Installed packages name their rule modules under the entry point `symshape.rules`."""
    if not may_have_entry_point(_ENTRY_POINT):
        return
    from importlib.metadata import entry_points

    state.is_loading_plugins = True
    try:
        for entry in sorted(entry_points(group=_ENTRY_POINT), key=lambda entry: entry.value):
            try:
                entry.load()
            except Exception as error:  # noqa: BLE001  (a user's code may raise anything)
                raise ModelError(f"cannot load the rules of {entry.value}: {error!r}") from None
    finally:
        state.is_loading_plugins = False


def _load(name: str) -> None:
    if name not in _deferred and (module := _module_of(name)):
        import_module(module)
    if register := _deferred.pop(name, None):
        register()


def _register_all() -> None:
    _load_all()
    while _deferred:
        _deferred.popitem()[1]()


def builtin_rule(name: str) -> Rule | None:
    """The newest built-in rule for an op. It loads no module if the index lacks the op."""
    with _loading:
        if not _module_of(name):
            return None
        _load(name)
        versions = _rules.get(name)
        return versions[max(versions)] if versions else None


def _tables() -> tuple[_Table, ...]:
    load_plugins()
    return _user_rules, _plugin_rules, _rules


def plain_name(name: str) -> str:
    """The op's own name, or for an in-place variant the name of the op whose rule it shares."""
    convert = plain_names.get(name.partition(".")[0])
    return convert(name) if convert else name


def find_rule(name: str, version: int | None = None) -> Rule | None:
    """The rule for an op such as `paddle.relu_` or `onnx.Relu`, by default at its last version."""
    with _loading:
        tables = _tables()
        if name not in _rules:  # one module holds an op's versions and its in-place variant
            plain = plain_name(name)
            _load(name if name == plain or _module_of(name) else plain)
            if not any(name in table for table in tables):
                name = plain
    for table in tables:
        for since in sorted(table[name], reverse=True) if name in table else ():
            if version is None or since <= version:
                return table[name][since]
    return None


def overloads_of(name: str) -> list[Rule]:
    """The rules of an op such as `aten.add`, and of `aten.add.Tensor` and its other overloads."""
    with _loading:
        known = {*_indexed_names(), *[each for table in _tables() for each in table]}
    names = sorted(each for each in known if name in (each, each.rpartition(".")[0]))
    return list(filter(None, map(find_rule, names)))


def traits_of(rule: Rule) -> Trait:
    """A rule that replaces a built-in one still has the traits that hold a pass back."""
    traits = rule.traits
    for replaced in () if rule.is_builtin else _rules.get(rule.name, {}).values():
        traits |= replaced.traits & (Trait.WRITES_OPERAND | Trait.OUTPUT | Trait.VARIABLE_RANK)
    return traits


def has_added_rule(name: str) -> bool:
    """Whether the user or an installed package has given the op a rule."""
    with _loading:
        return any(name in table for table in _tables() if table is not _rules)


def all_rules() -> list[Rule]:
    """Every rule that is in use, by name and version."""
    with _loading:
        _register_all()
        keys = {(name, since) for table in _tables() for name in table for since in table[name]}
    return list(dict.fromkeys(filter(None, [find_rule(*key) for key in sorted(keys)])))


def index_text() -> str:
    """What the index file should hold."""
    modules: dict[str, dict[str, None]] = {}
    _register_all()
    for rule in [_rules[name][since] for name in sorted(_rules) for since in sorted(_rules[name])]:
        modules.setdefault(rule.function.__module__, {})[rule.name] = None
    rows = [f"{json.dumps(name)}: {json.dumps([*modules[name]])}" for name in sorted(modules)]
    return "{\n" + ",\n".join(rows) + "\n}\n"
