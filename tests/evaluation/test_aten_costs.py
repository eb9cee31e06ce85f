"""The multiply-accumulates of PyTorch's ops, against counts from their definitions."""

import pytest

from infer_rules import Tensor
from infer_rules.core.call import Call
from infer_rules.core.costs import macs_of

_SLIDING = dict(stride=[1], padding=[0], dilation=[1], output_padding=[0], groups=1)
_CASES = [
    ("matmul", [[2, 3, 5], [5, 7]], {}, 2 * 3 * 5 * 7),
    ("linear", [[2, 3, 5], [7, 5]], {}, 2 * 3 * 5 * 7),
    ("addmm", [[7], [3, 5], [5, 7]], {}, 3 * 5 * 7),
    ("addmv", [[3], [3, 5], [5]], {}, 3 * 5),
    ("baddbmm", [[7], [2, 3, 5], [2, 5, 7]], {}, 2 * 3 * 5 * 7),
    ("addbmm", [[7], [2, 3, 5], [2, 5, 7]], {}, 2 * 3 * 5 * 7),
    ("bilinear", [[2, 3], [2, 5], [7, 3, 5]], {}, 2 * 7 * (3 * 5 + 5)),
    ("inner", [[3, 5], [7, 5]], {}, 3 * 5 * 7),
    ("tensordot", [[3, 5, 2], [5, 7]], dict(dims_self=[1], dims_other=[0]), 2 * 3 * 5 * 7),
    ("linalg_vecdot", [[3, 5], [2, 1, 5]], {}, 2 * 3 * 5),
    ("cdist", [[2, 3, 5], [7, 5]], {}, 2 * 3 * 5 * 7),
    ("_grouped_mm", [[3, 5], [2, 5, 7], [2]], {}, 3 * 5 * 7),
    ("_grouped_mm", [[2, 3, 5], [5, 7], [2]], {}, 3 * 5 * 7),
    ("conv1d", [[2, 6, 9], [4, 3, 5]], dict(groups=2), 2 * 4 * 5 * 3 * 5),
    ("conv_transpose1d", [[2, 6, 9], [6, 4, 5]], {}, 2 * 6 * 9 * 4 * 5),
    ("convolution", [[2, 6, 9], [6, 4, 5]], _SLIDING | dict(transposed=True), 2 * 6 * 9 * 4 * 5),
    ("conv_tbc", [[9, 2, 6], [5, 6, 4], [4]], {}, 5 * 2 * 4 * 5 * 6),
    ("scaled_dot_product_attention", [[2, 3, 5], [2, 7, 5], [2, 7, 4]], {}, 2 * 3 * 7 * (5 + 4)),
    ("gru_cell", [[2, 5], [2, 4], [12, 5], [12, 4]], {}, 2 * 12 * (5 + 4)),
    ("max_pool1d", [[2, 6, 9]], dict(kernel_size=[2]), 0),
]


@pytest.mark.parametrize(("name", "shapes", "attributes", "count"), _CASES)
def test_macs(name, shapes, attributes, count):
    call = Call(f"aten.{name}", attributes, 1)
    operands = [Tensor(shape, "float32") for shape in shapes]
    assert macs_of(call, operands, call.apply(operands).results) == count
