"""The results that Paddle gives an op while it builds a program. This runs in the child."""

from symshape.formats.paddle.runtime.ops import _arguments, _one_op


def run(name, fields):
    """The shape and type of each result, or None where Paddle leaves the shape open."""
    with _one_op(name, _arguments(name, fields)) as (op, _, _):
        return [_known(result) for result in op.results()]


def _known(result):
    if not result.initialized() or not result.is_dense_tensor_type() or -1 in result.shape:
        return None
    return tuple(result.shape), result.dtype.name.lower()
