"""One Paddle op on ragged batches (tensors with a LoD). This runs in the runtime's process."""

import paddle

from symshape.formats.paddle.runtime.ops import _arguments, _eager_value, _one_op, _results, fetched

ONLY_EAGER = ("match_matrix_tensor",)


def run(name, fields, lengths):
    """`lengths` has the sequences' lengths for some of the operands."""
    arguments = _arguments(name, fields)
    if name in ONLY_EAGER:
        values = {argument.name: _eager_value(argument) for argument in arguments}
        for operand, counts in lengths.items():
            values[operand].get_tensor().set_recursive_sequence_lengths([counts])
        return _results(getattr(paddle._C_ops, name)(*values.values()))
    with _one_op(name, arguments) as (op, feeds, values):
        for operand, counts in lengths.items():
            label = values[operand].name
            feeds[label] = paddle.base.create_lod_tensor(feeds[label], [counts], paddle.CPUPlace())
        return fetched(op.results(), feeds)
