from contextlib import suppress
from random import Random

import pytest

import symshape
from symshape.formats.torch import archive
from symshape.ir.pickling import parts_of
from tests.formats.torch.archives import entries, graph, halves, node, tensor_type, zipped

MODEL = "models/model.json"
ODD = [None, -1, 2**70, 1.5, "", "x", [], {}, [[]], {"as_int": "x"}, {"as_none": True}, True]


def nested(depth):
    nodes = []
    for _ in range(depth):
        body = {"as_graph": {"graph": graph(["x"], nodes, ["x"])}}
        nodes = [node("higher_order.wrap_with_set_grad_enabled", "y", body=body, operand="x")]
    return entries(dict(x=tensor_type([1])), nodes, "y")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"data.pkl": b"\x80\x02"}, "pickle from `torch.save`"),
        ({"serialized_exported_program.json": {}}, "PyTorch 2.7 or older"),
        ({"archive_format": b"pt2"}, "holds no exported program"),
        (halves() | {MODEL: {"schema_version": dict(major=9, minor=1)}}, "version 9.1"),
        (halves() | {MODEL: b'{"graph_module": {'}, "cut short"),
        (entries({}, [node("aten.sum.default", "y", self="x")], "y"), "reads x, which no earlier"),
        (nested(33), "deeper than the limit of 32"),
    ],
)
def test_the_message_names_the_cause(files, message):
    with pytest.raises(symshape.ModelError, match=message):
        symshape.load(zipped(files))


def test_an_archive_that_is_cut_short_is_named_as_one():
    with pytest.raises(symshape.ModelError, match="damaged or cut short"):
        symshape.load(zipped(dict(reversed(halves().items())))[:-40])


def test_the_size_of_the_json_is_limited(monkeypatch):
    monkeypatch.setattr(archive, "MAX_JSON_BYTES", 100)
    with pytest.raises(symshape.ModelError, match="larger than the limit"):
        symshape.load(zipped(halves()))


def test_damage_gives_only_the_packages_own_errors():
    random, survivors = Random(0), 0
    for trial in range(400):
        files = halves()
        if trial % 4:
            part = random.choice([part for part in parts_of(files)[1:] if part])
            part[random.choice(list(part if type(part) is dict else range(len(part))))] = (
                random.choice(ODD)
            )
        content = bytearray(zipped(files))
        if not trial % 4:
            content[random.randrange(len(content))] = random.randrange(256)
        with suppress(symshape.SymshapeError):
            survivors += bool(symshape.infer(bytes(content)).to_dict())
            assert trial % 3 or symshape.contract(bytes(content))
    assert 0 < survivors < 400
