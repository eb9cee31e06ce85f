"""Symbols for the inputs' sizes and contents."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf, prod

from constraints import Dim, DimExpr, FormulaError, identifier, is_symbol, parse_dim, symbol
from infer_rules import DType, ModelError, Tensor
from infer_rules.core.call import MAX_NAMED_ITEMS, MAX_RANK

Label = Dim | str | None  # a size as a file or a person writes it; None or -1 where it has no name

_CONTENT_RANGES = {DType.INT32: (-inf, inf), DType.INT64: (-inf, inf), DType.BOOL: (0, 1)}
_MAX_NAME_LENGTH = 200
_NUMBER = re.compile(r" *-?[0-9]{1,18} *")
_ARITHMETIC = re.compile(r"[+*]|//| - ")  # a lone / or - is more often part of a name
# What converters and export scripts write on every axis whose size they do not know.
_PLACEHOLDERS = frozenset({"", "?", "*", "_", "-1", "none", "null", "unk", "unknown", "dynamic"})


def is_placeholder(label: str) -> bool:
    return label.strip().lower() in _PLACEHOLDERS


class InputSymbols:
    """Gives one label one symbol, and distinct labels distinct ones."""

    # Whether the file's labels also give the shapes of results that no rule gives.
    trust_declared = False

    def __init__(self) -> None:
        self.by_name: dict[str, DimExpr] = {}  # in the order in which they were made
        self.labels: dict[str, str] = {}  # the original spelling, where the name differs
        # Of a file's labels such as `past + 1`, what each says. The axis has a symbol of its own.
        self.claimed: dict[str, Dim] = {}
        # On how many axes the file has each symbol.
        self.axis_counts: dict[str, int] = defaultdict(int)
        self.trusted: set[str] = set()  # the file's labels that symshape wrote
        self._by_label: dict[str, Dim] = {}

    def copy(self) -> InputSymbols:
        twin = InputSymbols()
        for name, field in vars(self).items():
            setattr(twin, name, field.copy() if isinstance(field, dict | set) else field)
        return twin

    def forget(self, name: str) -> None:
        """Drop a symbol that no input has any more."""
        del self.by_name[name]
        self._by_label.pop(self.labels.pop(name, name), None)
        self.claimed.pop(name, None)

    def is_unnamed(self, label: Label) -> bool:
        """Whether a file's label says nothing of the size."""
        if isinstance(label, str):
            return is_placeholder(label) and label not in self.trusted
        return label is None or (isinstance(label, int) and label < 0)

    def file_size(self, label: Label, unnamed: str) -> Dim:
        """The size for a label in a file. No runtime checks its arithmetic: it is only a name."""
        if self.is_unnamed(label):
            return self.new(unnamed)
        is_new = label not in self._by_label and label not in self.trusted
        if isinstance(label, str) and is_new and (claim := self.formula(label)) is not None:
            self._by_label[label] = made = self.new(unnamed)
            self.labels[str(made)], self.claimed[str(made)] = label, claim
        size = self.size(label, unnamed)
        if is_symbol(size):
            self.axis_counts[str(size)] += 1
        return size

    def reserve(self, labels: Iterable[Label]) -> None:
        """Hear all of a file's labels first, so that a clean name is never lost to a mended one."""
        texts = [label for label in labels if isinstance(label, str)]
        for label in texts:
            if label not in self._by_label and _is_clean(label) and not self.is_unnamed(label):
                self._by_label[label] = self.new(label)

    def new(self, wish: str, lo: float = 0, hi: float = inf) -> DimExpr:
        base = name = identifier(wish[:_MAX_NAME_LENGTH])
        number = 1
        while name in self.by_name:
            number += 1
            name = f"{base}_{number}"
        self.by_name[name] = made = symbol(name, lo, hi)
        return made

    def size(self, label: Label, unnamed: str) -> Dim:
        if isinstance(label, DimExpr):
            for atom in sorted(label.symbols, key=lambda atom: atom.name):
                self._by_label[atom.name] = self.by_name.setdefault(atom.name, atom.expr)
            return label
        if isinstance(label, str) and _NUMBER.fullmatch(label):
            label = int(label)
        if isinstance(label, int) and label >= 0:
            return label
        if not isinstance(label, str) or label.strip() in ("", "?", "*"):
            return self.new(unnamed)
        if label not in self._by_label:
            size = self.formula(label)
            if size is None:
                size = self.new(label)
                if str(size) != label:
                    self.labels[str(size)] = label
            self._by_label[label] = size
        return self._by_label[label]

    def tensor(self, name: str, labels: Sequence[Label], dtype: DType) -> Tensor:
        if len(labels) > MAX_RANK:
            raise ModelError(f"input {name} has rank {len(labels)}, and the limit is {MAX_RANK}")
        shape = [self.size(label, f"{name}_{axis}") for axis, label in enumerate(labels)]
        return self.with_contents(name, Tensor(shape, dtype))

    def with_contents(self, name: str, x: Tensor) -> Tensor:
        """A small input of indices or flags gets symbols for its contents too."""
        sizes = [size for size in x.shape if isinstance(size, int)]
        if x.dtype not in _CONTENT_RANGES or len(sizes) < x.rank or prod(sizes) > MAX_NAMED_ITEMS:
            return x
        data = [self.new(f"{name}_{i}", *_CONTENT_RANGES[x.dtype]) for i in range(prod(sizes))]
        return Tensor(x.shape, x.dtype, data)

    def name_for(self, label: str) -> str:
        """The symbol's name, for a size that the file spells in this way."""
        return next((name for name, spelled in self.labels.items() if spelled == label), label)

    def shared(self) -> list[str]:
        """The symbols that the file has on several axes."""
        return [name for name, count in self.axis_counts.items() if count > 1]

    def formula(self, label: str) -> Dim | None:
        """What a label such as `past + seq` means, if it is arithmetic on sizes already named."""
        if not _ARITHMETIC.search(label):
            return None
        try:
            return parse_dim(label, self._by_label.__getitem__)
        except (FormulaError, KeyError):
            return None


def _is_clean(label: str) -> bool:
    return label.isidentifier() and identifier(label[:_MAX_NAME_LENGTH]) == label
