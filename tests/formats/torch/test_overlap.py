"""A write to memory that overlaps leaves contents that depend on the order of PyTorch's kernel."""

import pytest

import symshape
from tests.formats.torch.archives import INT64, entries, node, sizes, zipped

EVEN = node("aten.slice.Tensor", "even", self="base", dim=0, start=0, end=6, step=2)
WRITES = {
    "expanded": [
        node("aten.expand.default", "wide", self="base", size=sizes(2, 6)),
        node("aten.t.default", "tall", self="wide"),
        node("aten.arange.default", "count", end=12),
        node("aten.view.default", "places", self="count", size=sizes(6, 2)),
        node("aten.eq.Scalar", "first", self="places", other=0),
        node("aten.masked_fill_.Scalar", "y", self="tall", mask="first", value=7),
    ],
    "windows": [
        node("aten.unfold.default", "windows", self="base", dimension=0, size=2, step=1),
        node("aten.add_.Tensor", "y", self="windows", other=1),
    ],
    "shifted": [
        EVEN,
        node("aten.slice.Tensor", "later", self="even", dim=0, start=1, end=3),
        node("aten.slice.Tensor", "earlier", self="even", dim=0, start=0, end=2),
        node("aten.copy_.default", "y", self="later", src="earlier"),
    ],
    "strided": [
        node(
            "aten.empty_strided.default",
            "empty",
            size=sizes(3, 2),
            stride=sizes(1, 1),
            dtype={"as_scalar_type": INT64},
        ),
        node("aten.view.default", "pairs", self="base", size=sizes(3, 2)),
        node("aten.copy_.default", "y", self="empty", src="pairs"),
    ],
}


def archive(nodes):
    return zipped(entries({}, [node("aten.arange.default", "base", end=6), *nodes], "y"))


def known(nodes):
    data = symshape.infer(archive(nodes)).to_dict()["outputs"]["y"].get("data", [])
    return [item for item in data if isinstance(item, int)]


@pytest.mark.parametrize("kind", WRITES)
def test_the_contents_are_forgotten(kind):
    assert known(WRITES[kind]) == []


def test_a_write_to_the_base_of_an_expanded_tensor_is_followed():
    doubled = node("aten.add_.Tensor", "y", self="base", other="base")
    assert known([WRITES["expanded"][0], doubled]) == [0, 2, 4, 6, 8, 10]


def test_forgetting_takes_no_memory():
    assert symshape.evaluate_model(archive(WRITES["windows"]))["memory"]["peak"] == 6 * 8


@pytest.mark.needs("torch")
@pytest.mark.filterwarnings("ignore")
def test_pytorch_agrees(command, tmp_path):
    (path := tmp_path / "model.pt2").write_bytes(archive(WRITES["windows"]))
    status, output, error = command("check", str(path))
    assert status == 0, output + error
