import pytest

import symshape
from infer_rules.core.registry import all_rules
from symshape.formats.torch.aliasing import UPDATED, Effect, effect_of
from symshape.formats.torch.runtime import oracle
from tests.formats.torch.archives import halves, node, zipped
from tests.rules.harness import agrees, checked_in_programs, ones

pytestmark = pytest.mark.needs("torch")


@checked_in_programs("reader.number", "reader.reread")
def test_check_runs_an_archive_in_pytorch(command, tmp_path):
    files = halves()
    files["models/model.json"]["graph_module"]["graph"]["nodes"] += [
        node("aten.add_.Tensor", "written", self="pairs", other=1),
        node("aten.sum.default", "total", self="x"),
    ]
    (path := tmp_path / "model.pt2").write_bytes(zipped(files))
    status, output, _ = command("check", str(path))
    assert status == 0 and "PyTorch" in output


def test_a_live_program_is_read():
    import torch

    class Twice(torch.nn.Module):
        def forward(self, x):
            return torch.cat([x, x + 1]).reshape(x.shape[1] * 2, -1)

    sizes = {"x": dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)}
    program = torch.export.export(Twice(), (torch.ones(3, 4),), dynamic_shapes=sizes)
    (output,) = symshape.infer(program).to_dict()["outputs"].values()
    assert output["shape"] == ["2*x_1", "x_0"]


def test_the_reader_knows_each_view_and_write_that_a_schema_declares():
    import torch

    missed = []
    for rule in [rule for rule in all_rules() if rule.name.startswith("aten.") and rule.is_builtin]:
        _, stem, overload, *_ = *rule.name.split("."), "default"
        arguments = getattr(getattr(torch.ops.aten, stem), overload)._schema.arguments
        effect = effect_of(rule.name, rule)
        for place, argument in enumerate(arguments):
            if (alias := argument.alias_info) is None or argument.name in UPDATED:
                continue
            writes = effect in (Effect.WRITE, Effect.RESHAPE)
            is_known = place == 0 and effect is not Effect.NONE and writes == alias.is_write
            if not is_known and effect is not Effect.ANY:
                missed.append((rule.name, argument.name))
    assert not missed


def test_a_rule_that_hides_a_view_fails_its_test(monkeypatch):
    monkeypatch.setattr(oracle, "effect_of", lambda name, rule: Effect.NONE)
    with pytest.raises(symshape.ModelError, match="shares the memory of self"):
        agrees("aten.view", self=ones(2, 3), size=[6])
