"""Export the example tagger.pt2: python examples/export_tagger.py [FOLDER]. It needs PyTorch."""

import re
import sys
from pathlib import Path

import torch
from torch import nn


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.frames = nn.Conv1d(1, 4, kernel_size=20, stride=10)
        self.positions = nn.Embedding(50, 4)

    def forward(self, audio):
        if audio.shape[1] % 10:
            audio = nn.functional.pad(audio, (0, -audio.shape[1] % 10))
        x = self.frames(audio[:, None]).transpose(1, 2)
        return x + self.positions(torch.arange(x.shape[1]))


torch.manual_seed(0)
sizes = {"audio": dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)}
program = torch.export.export(Tagger(), (torch.zeros(2, 80),), dynamic_shapes=sizes)
for node in program.graph.nodes:  # The file is shared, so its source lines should name no folders.
    frames = re.findall(r'export_tagger\.py", line \d+', node.meta.get("stack_trace") or "")
    node.meta["stack_trace"] = "".join(f'File "{frame}\n' for frame in frames)
folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
torch.export.save(program, folder / "tagger.pt2")
print(f"wrote {folder / 'tagger.pt2'}")
