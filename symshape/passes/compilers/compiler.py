"""What a target says about its compiler."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from symshape import ModelError, Op, Program
from symshape.passes.compilers.size_builder import CompilerSizeBuilder
from symshape.passes.compilers.weaknesses import Weakness
from symshape.passes.facts import Facts


@dataclass(frozen=True)
class Compiler:
    name: str
    size_builder: Callable[[Program], CompilerSizeBuilder]
    weaknesses: Sequence[Weakness]
    # These run after the shared passes, each with the words under which its count is reported.
    last_passes: Sequence[tuple[Callable[[Program, Facts, Any], int], str | None]] = ()
    # One that reads none takes its symbols from the inputs, so each of their sizes needs a name.
    reads_annotations: bool = False

    def warnings(
        self, found: Iterable[tuple[Weakness, list[Op]]], left: Container[Op]
    ) -> list[str]:
        """One line for each weakness and type of op, if no rewrite has taken those ops away."""
        groups: dict[tuple[str, str], list[Op]] = {}
        for weakness, ops in found:
            for op in filter(left.__contains__, ops):
                groups.setdefault((op.name, weakness.cause), []).append(op)
        lines = []
        for (_, cause), (first, *others) in groups.items():
            more = f" and {len(others)} more" if others else ""
            lines.append(f"{self.name} is known to fail on {first}{more}: {cause}")
        return lines

    def check_format(self, program: Program) -> None:
        if program.dialect != "onnx":
            target = f"the target {self.name.lower()}"
            raise ModelError(f"{target} takes an ONNX model; paddle2onnx converts a Paddle one")
