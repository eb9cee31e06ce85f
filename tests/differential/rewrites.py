"""Telling from a program before and after `simplify` which passes have changed it."""


class Rewrites:
    """Make it before the program is simplified in place."""

    def __init__(self, program):
        self._program, self.op_count = program, len(program.walk())
        self._values = set(program.values())
        self._operands = {op: list(op.operands) for op in program.walk()}
        self._inner = self._operands.keys() - set(program.ops)
        self._makers = {value: op for op in program.ops for value in op.results}
        outputs = set(program.outputs.values())
        self._unread = {
            op for op in program.ops if not any(x.users or x in outputs for x in op.results)
        }

    def found(self):
        ops = set(self._program.ops)
        swaps = [
            (old, new)
            for op in ops & self._operands.keys()
            for old, new in zip(self._operands[op], op.operands, strict=False)
            if old is not new and old in self._makers
        ]
        passes = {
            "programs with a branch resolved": ops & self._inner,
            "programs with a copy removed": [old for old, new in swaps if self._is_copy(old, new)],
            "programs with a size folded": [new for _, new in swaps if new not in self._values],
            "programs with a dead op removed": self._unread - ops,
        }
        return [name for name, changes in passes.items() if changes]

    def _is_copy(self, old, new):
        """Whether the reader of an op's result now reads that op's own first operand."""
        op = self._makers[old]
        return not op.regions and self._operands[op][:1] == [new]
