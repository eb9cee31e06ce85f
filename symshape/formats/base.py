"""The interface of a model format. All other code reaches a format through it.

A subclass needs only a name. With `recognises` and `read` it gets `infer`, `contract`, `eval`,
`explain` and `codegen`. Each further part serves one more command, and a part that is missing
raises ModelError.
"""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, TypeAlias

from infer_rules import ModelError, ShapeOrData
from symshape.ir.graph import Op, Region, Value
from symshape.ir.program import Program

if TYPE_CHECKING:
    from constraints import Printer
    from symshape.analysis.analysis import ShapeConstraintIRAnalysis
    from symshape.formats.size_ops import SizeOps
    from symshape.runtimes.oracle import OpOracle
    from symshape.runtimes.runtime import Runtime
    from symshape.support.files import FileName

# What a format wants stored with the contract, to find again when it reads the file.
Notes: TypeAlias = Mapping[str, Sequence[str]]


class Inputs(NamedTuple):
    """How a rewritten model declares its inputs."""

    types: Mapping[Value, ShapeOrData]
    frozen: Container[Value]  # these become their defaults, and are inputs no longer
    labels: Mapping[str, str]  # the file's own spelling of each symbol
    names_every_size: bool  # whether each size bears the name of its symbol


class Encoded(NamedTuple):
    """A model that is ready to be written."""

    content: bytes
    copies: Mapping[Path, Path] = MappingProxyType({})  # each weights file to write, and its source
    warnings: Sequence[str] = ()


class Format:
    """A kind of model file. Pass an instance of a subclass to `register_format`."""

    name = ""  # `Program.dialect` holds it
    checks_fixed_sizes = True  # whether the runtime refuses an input that breaks a declared size
    takes_numbers = False  # whether a Python number may stand for a tensor operand
    keeps_labels = True  # whether a file can name the sizes of its inputs
    uncounted_ops: Container[str] = ()  # left out when `simplify` counts ops
    # For files that are often passed by mistake: a pattern for their start, and what to say.
    mistakes: Mapping[bytes, str] = MappingProxyType({})

    def check_writable(self, program: Program, method: str) -> None:
        """Refuse before any work is done, if the format lacks the method or there is no source."""
        if self.name and getattr(type(self), method) is getattr(Format, method):
            raise self.missing(method)
        if program.source is None:
            raise ModelError("only a model that was loaded can be written, and this one was built")

    def missing(self, verb: str) -> ModelError:
        return ModelError(f"symshape cannot {verb} a program in the format {self.name!r}")

    # ---- reading

    def recognises(self, file: BinaryIO) -> bool:
        """Whether the file is surely of this format. It is at its start, and can seek."""
        return False

    def resembles(self, file: BinaryIO) -> bool:
        """Whether to try a file that no format recognises, and that is no known mistake."""
        return False

    def read(self, file: BinaryIO, path: Path | None, writable: bool) -> Program:
        """Read a file, or raise ModelError. There is no `path` if the model came as bytes.

        Unless the program must be `writable`, it need keep only the metadata as its source.
        """
        raise self.missing("read")

    def recognises_object(self, model: object) -> bool:
        """Whether this is a model in memory. It should not import the library that makes them."""
        return False

    def read_object(self, model: Any, copy: bool) -> Program:
        """With `copy`, writing the program must leave the caller's model as it is."""
        raise self.missing("read")

    def get_metadata(self, source: Any) -> object:
        """The JSON data that `set_metadata` stored in a program's source, or None."""
        return None

    # ---- writing; these change `program.source` in place

    def set_metadata(self, source: Any, stored: Mapping[str, object] | None) -> None:
        """Store JSON data. None removes what is there."""
        raise self.missing("store a contract with")

    def annotate(self, analysis: ShapeConstraintIRAnalysis, printer: Printer) -> Notes:
        """Give each value its inferred type. The printer collects the names of long formulas."""
        raise self.missing("annotate")

    def prepare_rewrite(self, analysis: ShapeConstraintIRAnalysis) -> None:
        """Do what needs the program as it was read, before the passes edit it."""

    def write(self, program: Program, inputs: Inputs) -> Notes:
        """Make the source show the edits that the program has had."""
        raise self.missing("write")

    def weight_files(self, program: Program, output: FileName) -> Sequence[Path]:
        """The files that hold the program's weights, which `output` must not replace."""
        return ()

    def encode(self, program: Program, output: FileName) -> Encoded:
        """The source as the content of the file `output`."""
        raise self.missing("save")

    # ---- what the passes need to know

    def size_ops(self, program: Program) -> SizeOps:
        """What adds the ops that compute sizes to this program."""
        raise self.missing("rewrite")

    def ops_to_keep(self, analysis: ShapeConstraintIRAnalysis) -> set[Op]:
        """The ops without which the runtime would act otherwise, though no value would change."""
        return set()

    def is_handed_over(self, value: Value) -> bool:
        """Whether the runtime gives the value's memory to the caller, or to an enclosing op."""
        return False

    def can_alias(self, source: Value, result: Value) -> bool:
        """Whether all that reads `result` may read `source`, of which it is a copy."""
        return not self.is_handed_over(result)

    def can_inline(self, branch: Op, arm: Region) -> bool:
        """Whether the file and the runtime allow the arm's ops to take the place of the branch."""
        return True

    # ---- the real runtime

    def runtime(self) -> Runtime:
        """What runs a whole model, for `check`."""
        raise self.missing("run")

    def oracle(self) -> OpOracle:
        """What runs a single op, for the test kit."""
        raise self.missing("run the ops of")
