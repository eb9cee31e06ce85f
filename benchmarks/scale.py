"""Time and memory of the whole command, at several sizes: python benchmarks/scale.py [OPS...]"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

MAKE = "import models, onnx, sys; onnx.save(models.decoder(int(sys.argv[1]) // 15), sys.argv[2])"

with TemporaryDirectory() as folder:
    path = Path(folder, "model.onnx")
    for count in sys.argv[1:] or ["10000", "100000", "1000000"]:
        # Another process makes the model, since a child's peak memory starts at its parent's.
        subprocess.run(
            [sys.executable, "-c", MAKE, count, path], cwd=Path(__file__).parent, check=True
        )
        command = [sys.executable, "-m", "symshape", "infer", path, "--format", "json"]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        seconds, mebibytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        print(
            f"{int(count):>10,} ops {seconds:6.1f} s {mebibytes:6.0f} MiB"
            + " failed" * bool(status)
        )
