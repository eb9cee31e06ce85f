"""Names for fresh symbols: a noun, and a number from the second op with that noun on.

The third `NonZero` of a program makes `nonzero_count_3`. Ops are counted whether or not they make a
symbol, and erased ones too. So a name depends on no query, declaration or later edit.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container
from string import ascii_lowercase

from infer_rules.core.call import Call
from infer_rules.core.nouns import noun_of
from symshape.ir.program import Program

# Earlier versions wrote a hint, the op's id, the symbol's slot and the round: `value_54x1r1`.
_OLDER_NAME = re.compile(r"(\w+)_([1-9][0-9]{0,9})(?:x([0-9]{1,9}))?(r[0-9])?_*")


class _Numbering:
    """For one hint: each op's noun, and how many ops up to it have that noun."""

    def __init__(self) -> None:
        self.by_id: list[tuple[str, int]] = []
        self.counts: Counter[str] = Counter()
        self.nouns: dict[Call, str] = {}


class FreshNames:
    def __init__(self, program: Program, taken: Container[str]) -> None:
        self._program, self._taken = program, taken
        self._numberings: defaultdict[str, _Numbering] = defaultdict(_Numbering)
        self._owners: dict[str, tuple[int, str, int, str]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._owners

    def name(self, op_id: int, suffix: str, hint: str, slot: int) -> str:
        """The name of the symbol in a slot of an op. The suffix tells a later run of the op."""
        noun, number = self._numbered(op_id, hint)
        parts = noun, str(number) * (number > 1), _letters(slot) * (slot > 0), suffix
        found, owner = "_".join(filter(None, parts)), (op_id, hint, slot, suffix)
        # An input may have the name, and the hints of users' rules may spell it in another way.
        while found in self._taken or self._owners.setdefault(found, owner) != owner:
            found += "_"
        return found

    def modernized(self, name: str) -> str:
        """Today's name for one that an earlier version printed. Any other name is returned."""
        older = _OLDER_NAME.fullmatch(name)
        if not older or int(older[2]) > len(self._program.calls_by_id):
            return name
        return self.name(int(older[2]), older[4] or "", older[1], int(older[3] or 0))

    def _numbered(self, op_id: int, hint: str) -> tuple[str, int]:
        numbering = self._numberings[hint]
        by_id, counts, nouns = numbering.by_id, numbering.counts, numbering.nouns
        for call in self._program.calls_by_id[len(by_id) : op_id]:
            if call not in nouns:
                nouns[call] = noun_of(call, hint)
            counts[noun := nouns[call]] += 1
            by_id.append((noun, counts[noun]))
        return by_id[op_id - 1]


def _letters(slot: int) -> str:
    """An op's second symbol ends in `b`, and its third in `c`."""
    found = ""
    while slot:
        slot, digit = divmod(slot, len(ascii_lowercase))
        found = ascii_lowercase[digit] + found
    return found
