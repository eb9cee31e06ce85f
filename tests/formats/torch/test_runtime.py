import pytest

import symshape
from tests.formats.torch.archives import halves, node, zipped
from tests.rules.harness import checked_in_programs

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
