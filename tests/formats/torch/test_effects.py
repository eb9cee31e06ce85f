"""A decomposed program passes a token through the ops that only check or print."""

import pytest

import symshape
from tests.formats.torch.archives import entries, node, tensor, tensor_type, zipped
from tests.rules.harness import checked_in_programs

INT32 = 4


def checked():
    check = node(
        "higher_order.with_effects",
        "next_token",
        token="token",
        op={"as_operator": "torch.ops.aten._linalg_check_errors.default"},
        info="info",
        api_name={"as_string": "inv"},
        is_matrix={"as_bool": False},
    )
    for argument in check["inputs"][:-1]:
        argument["name"] = ""
    check["outputs"].append({"as_none": True})
    zeros = node("aten.zeros_like.default", "info", self="x", dtype={"as_scalar_type": INT32})
    files = entries(dict(x=tensor_type(["s0"])), [zeros, check], "info")
    module = files["models/model.json"]["graph_module"]
    module["graph"]["inputs"].insert(0, tensor("token"))
    module["graph"]["tensor_values"]["token"] = tensor_type([0])
    module["signature"]["input_specs"].insert(0, {"token": {"arg": {"name": "token"}}})
    return zipped(files)


def test_a_token_is_an_empty_vector():
    assert symshape.infer(checked()).to_dict()["values"]["next_token"]["shape"] == [0]


@pytest.mark.needs("torch")
@checked_in_programs("higher_order.with_effects")
def test_pytorch_passes_the_token_on(command, tmp_path):
    (path := tmp_path / "model.pt2").write_bytes(checked())
    status, output, error = command("check", str(path))
    assert status == 0 and "2 values agree" in output, output + error
