"""Names for fresh symbols: a noun, and a number from the second op with that noun on.

The third `NonZero` of a program makes `nonzero_count_3`. Ops are counted whether or not they make a
symbol, and erased ones too. So a name depends on no query, declaration or later edit.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container
from itertools import compress, count
from string import ascii_lowercase

from infer_rules.core.call import Call
from infer_rules.core.nouns import noun_of
from symshape.ir.program import Program

# Earlier versions wrote a hint, the op's id, the symbol's slot and the round: `value_54x1r1`.
_OLDER_NAME = re.compile(r"(\w+)_([1-9][0-9]{0,9})(?:x([0-9]{1,9}))?(r[0-9])?_*")


class _Numbering:
    """The ids of the ops that have one noun for one hint, among the first `seen` ops."""

    def __init__(self) -> None:
        self.ids: list[int] = []
        self.seen = 0


class FreshNames:
    def __init__(self, program: Program, taken: Container[str]) -> None:
        self._program, self._taken = program, taken
        self._numberings: defaultdict[tuple[str, str], _Numbering] = defaultdict(_Numbering)
        self._nouns: dict[tuple[Call, str], str] = {}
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
        """The op's noun, and how many ops up to it have that noun."""
        calls = self._program.calls_by_id
        noun = self._noun_of(calls[op_id - 1], hint)
        numbering = self._numberings[hint, noun]
        if later := calls[numbering.seen : op_id]:
            alike = {call for call in set(later) if self._noun_of(call, hint) == noun}
            numbering.ids += compress(count(numbering.seen + 1), map(alike.__contains__, later))
            numbering.seen = op_id
        return noun, bisect_right(numbering.ids, op_id)

    def _noun_of(self, call: Call, hint: str) -> str:
        key = call, hint
        return self._nouns.get(key) or self._nouns.setdefault(key, noun_of(call, hint))


def _letters(slot: int) -> str:
    """An op's second symbol ends in `b`, and its third in `c`."""
    found = ""
    while slot:
        slot, digit = divmod(slot, len(ascii_lowercase))
        found = ascii_lowercase[digit] + found
    return found
