"""An oracle for Paddle ops that Python cannot build: it runs a saved program of the one op.

An array may stand for selected rows, of which it holds the stored ones.
"""

from functools import cache
from itertools import count

import numpy as np
import pytest

from infer_rules.core.registry import find_rule
from infer_rules.core.signature import Role
from tests.rules.harness import (
    agrees_with,
    calls_the_runtime,
    checked_in_programs,
    needs_paddle,
    ones,
    refuses,
)
from tests.rules.onednn.oracles import arrays
from tests.rules.test_paddle_signatures import op_classes
from tests.rules.training.backward import saved_run
from tests.rules.training.bare_ops import (
    attribute,
    described_input,
    layout,
    saved_op,
    saved_program,
    zero,
)

HEIGHT = 6  # of the tensor from which the rows are selected
_ANY = ones(1, 1)


@cache
def _registered():
    return dict(op_classes()).keys()


class _Program:
    """Saved ops, whose results are numbered from 1 on."""

    def __init__(self):
        self.ops, self.feeds, self._ids = [], {}, count(1)

    def add(self, kind, attributes, operands, results):
        """`results` has an array of the type to declare for each, or None for a null one."""
        declared = {next(self._ids): x for x in results}
        self.ops.append(saved_op(kind, attributes, operands, declared))
        return list(declared)

    def input(self, x):
        if isinstance(x, list):
            return self.add("0.combine", {}, [*map(self.input, x)], [x])[0]
        self.feeds[label := f"x{len(self.feeds)}"] = x
        return self.add("1.data", described_input(label, x), [], [x])[0]

    def rows(self, x):
        """The gradient of an embedding is selected rows. The contents choose which they are."""
        ids = np.arange(len(x), dtype="int64") % HEIGHT * bool(x.any())
        operands = [*map(self.input, (ids, ones(HEIGHT, x.shape[1]), x))]
        options = dict(padding_idx=attribute("int64_t", -1))
        (made,) = self.add("1.embedding_sparse_grad", options, operands, [x])
        self.declare_rows(0)
        return made

    def array(self, items):
        (made,) = self.add(
            "1.create_array", dict(dtype=attribute("DataType", "float32")), [], [_ANY]
        )
        self.declare_array()
        for place, item in enumerate(items):
            self.add("1.array_write_", {}, [made, self.input(item), self._index(place)], [_ANY])
            self.declare_array()
        return made

    def read(self, array, length):
        numbers = self.add("1.array_length", {}, [array], [ones(1, dtype="int64")])
        for place in range(length):
            numbers += self.add("1.array_read", {}, [array, self._index(place)], [_ANY])
        return numbers

    def _index(self, place):
        return self.input(np.array([place], "int64"))

    def declare_array(self):
        declared = self.ops[-1]["O"][0]["TT"]
        declared.update({"#": "1.t_dense_tensor_array", "D": declared["D"][:3]})

    def declare_rows(self, place):
        self.ops[-1]["O"][place]["TT"]["#"] = "1.t_selected_rows"


def _operand(program, param, value, is_rows):
    if value is None:
        return 0
    if param.type == "TensorArray":
        return program.array(value)
    if not isinstance(value, np.ndarray | list):
        value = np.array([value], "float32" if isinstance(value, float) else "int64")
    return program.rows(value) if is_rows else program.input(value)


def _program(name, rows, given):
    """The program, and the numbers of the values that stand for the op's results."""
    info, program = find_rule(name).info, _Program()
    params = {param.name: param for param in info.params}
    given = {key: given.get(key, param.default) for key, param in params.items()}
    takers = [param.name for param in info.having(Role.OPERAND)]
    kinds = {param.name: param.type for param in info.having(Role.ATTRIBUTE)}
    if {name, f"{name}_"} & _registered():
        takers, _, kinds = layout(name.removeprefix("paddle."))
        name += "" if name in _registered() else "_"
    operands = [_operand(program, params[key], given[key], key in rows) for key in takers]
    literals = {
        key: attribute(kind, zero(kind) if given.get(key) is None else given[key])
        for key, kind in kinds.items()
        if key not in takers
    }
    # The executor works out each shape anew, and a kernel sets the element type.
    first = given[takers[0]] if takers else ones(1)
    declared = [given.get(result.name.removesuffix("_out"), first) for result in info.results]
    gives_array = info.results[0].type == "TensorArray"
    made = program.add(
        name.replace("paddle", "1"), literals, operands, [_ANY] if gives_array else declared
    )
    if gives_array:
        program.declare_array()
        return program, [program.read(made[0], len(first))]
    sparse = [place for place, result in enumerate(info.results) if result.name in rows]
    for place in sparse:
        program.declare_rows(place)
    for place in sparse:
        (made[place],) = program.add("1.get_tensor_from_selected_rows", {}, [made[place]], [first])
    return program, made


def _gathered(seen, numbers):
    """A tensor, or the items of a tensor array, whose length is read first."""
    if isinstance(numbers, int):
        return seen[numbers]
    length, *items = (seen[number] for number in numbers)
    assert length == len(items)
    return items


def alone(name, *rows):
    """`rows` names the operands and results that are selected rows."""

    def paddle(**given):
        program, made = _program(name, rows, given)
        reply = saved_run(saved_program(program.ops), program.feeds)
        seen = (None, *arrays(reply))
        return tuple(_gathered(seen, numbers) for numbers in made)

    return calls_the_runtime(paddle)


def runs_alone(cases, rows=()):
    """A test of each op, from valid arguments followed by changes to them.

    Paddle says whether a change is valid. The rule must then agree with the run, or refuse too.
    """

    @needs_paddle
    @checked_in_programs(*[f"paddle.{name}" for name in cases])
    @pytest.mark.parametrize("op", cases)
    def test(op):
        name, (valid, *changes) = f"paddle.{op}", cases[op]
        run = alone(name, *rows)
        assert agrees_with(run(**valid), name, **valid)
        for change in changes:
            try:
                results = run(**valid | change)
            except RuntimeError:
                refuses(name, valid, **change)
            else:
                assert agrees_with(results, name, **valid | change)

    return test
