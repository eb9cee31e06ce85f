"""The inputs that a TensorRT profile gives numbers for, and what those numbers stand for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from constraints import Atom, Dim, DimExpr
from infer_rules import DType, ModelError, ShapeOrData, Tensor
from symshape.contracts.contract import Contract
from symshape.ir.graph import Op


class ProfileInputs:
    """A profile gives the shape of each dynamic input, and the contents of each shape tensor.

    A shape tensor is an input whose contents set the size of some value.
    """

    def __init__(self, contract: Contract) -> None:
        program = contract.analysis.program
        tensors: dict[str, Tensor] = {}
        for name, x in contract.inputs.items():
            if not isinstance(x, Tensor):
                raise ModelError(f"a profile needs the rank of input {name}: give it with --shape")
            if program.inputs[name] not in program.defaults:  # TensorRT takes those as weights
                tensors[name] = x
        contents = {name: atoms_of(x.data or ()) for name, x in tensors.items()}
        integers = [a for n, x in tensors.items() if x.dtype is not DType.BOOL for a in contents[n]]
        sizing = _sizing(contract, set(integers)) if integers else set()
        self.shape_tensors = [name for name in tensors if not sizing.isdisjoint(contents[name])]
        self.formulas: dict[str, list[Dim]] = {}  # what each of the profile's numbers stands for
        self.defaults: dict[str, list[int]] = {}  # what trtexec takes for an input that is left out
        self.free: list[Atom] = []  # the contents that a profile leaves open, such as a flag's
        for name, x in tensors.items():
            # TensorRT reads the file, so a size that --shape fixes is still open there.
            declared = getattr(program.inputs[name].declared, "shape", None)
            in_file = [None] * x.rank if declared is None else declared
            if name in self.shape_tensors:
                self.formulas[name] = [i for i in x.data or () if isinstance(i, int | DimExpr)]
                self.defaults[name] = [1] * len(self.formulas[name])
                continue
            self.free += contents[name]
            if not all(isinstance(size, int) for size in in_file):
                self.formulas[name] = list(x.shape)
                self.defaults[name] = [size if isinstance(size, int) else 1 for size in in_file]


def atoms_of(items: Iterable[object]) -> list[Atom]:
    """The symbols of all the formulas among the items."""
    return [atom for item in items if isinstance(item, DimExpr) for atom in item.symbols]


def _sizing(contract: Contract, contents: set[Atom]) -> set[Atom]:
    """Those symbols that some op reads from an operand's contents to set a size."""
    answers = contract.analysis.refinement().inference.answers
    found: set[Atom] = set()
    for op in contract.analysis.program.walk():
        operands = [answers.get(value) if value else None for value in op.operands]
        if not op.regions and (read := contents.intersection(_contents(operands))):
            shapes = [getattr(answers.get(value), "shape", None) or () for value in op.results]
            found |= read.intersection(atoms_of(size for shape in shapes for size in shape))
            found |= read.intersection(_contents(_size_lists(op, operands)))
    return found


def _contents(answers: Iterable[ShapeOrData | None]) -> list[Atom]:
    return atoms_of(item for x in answers if isinstance(x, Tensor) for item in x.data or ())


def _size_lists(op: Op, operands: list[ShapeOrData | None]) -> Iterator[ShapeOrData | None]:
    """The operands that are lists of sizes, which count even if the result does not show them."""
    if rule := op.call.rule:
        for name, place in rule.info.positions(op.attributes, len(operands)).items():
            if (
                isinstance(place, int)
                and rule.info.params[rule.info.index[name]].type == "IntArray"
            ):
                yield operands[place]
