"""What a format offers `check`: a real runtime that runs whole models in a child process."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping

from symshape.ir.program import Program
from symshape.runtimes.child import Child


class Runtime(Child, ABC):
    """The module `models`, beside the one that the child imports, has three functions.

    Each takes what `packed` gives. `prepare` loads the model. `run` also takes the inputs by name,
    and gives every top-level value by name, as `observed` makes it. `outputs` takes the same, and
    gives the outputs as arrays.
    """

    name: str  # as a person knows it
    models = ".models"
    # The compilers that take the same models, by their targets. Each offers only `outputs`.
    compilers: Mapping[str, Runtime] = {}

    @abstractmethod
    def packed(self, program: Program) -> tuple[object, ...]:
        """The model as the program's source has it now, in a form that can be pickled."""
