"""Time symshape beside whichever other tools are installed: python benchmarks/speed.py [MODEL...]

Each figure is the processor time to read one file and infer all of it. It is the least of three
runs, each in a new process that has done its imports and has every cache cold.
"""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import models
import onnx

READ = "onnx.load(path, load_external_data=False)"
# For each tool: the package that it needs, its imports, and what is timed.
ONNX_TOOLS = {
    "symshape": (
        "symshape",
        "import symshape.reporting.report, symshape.formats.onnx.reader; "
        "import symshape.formats.paddle.reader; "
        "import infer_rules.core.registry as registry; registry.all_rules()",
        "symshape.infer(path).to_dict()",
    ),
    "onnxruntime's script": (
        "onnxruntime",
        "import onnx, onnxruntime.tools.symbolic_shape_infer as script",
        f"script.SymbolicShapeInference.infer_shapes({READ}, auto_merge=True)",
    ),
    "onnx-shape-inference": (
        "onnx_shape_inference",
        "import onnx, onnx_ir, onnx_shape_inference as osi",
        f"osi.infer_symbolic_shapes(onnx_ir.from_proto({READ}))",
    ),
    "ONNX's pass": (
        "onnx",
        "import onnx",
        f"onnx.shape_inference.infer_shapes({READ}, data_prop=True)",
    ),
}
PADDLE_TOOLS = {
    "symshape": ONNX_TOOLS["symshape"],
    "Paddle's pass": (
        "paddle",
        "import paddle; paddle.enable_static(); p, m = paddle.static.Program(), paddle.pir.PassManager()",  # noqa: E501
        "paddle.base.core.deserialize_pir_program(path, p); "
        "paddle.base.libpaddle.pir.infer_symbolic_shape_pass(m, p); m.run(p)",
    ),
}


def milliseconds(imports: str, work: str, path: Path, folder: str) -> str:
    clock = "time.process_time()"
    code = (
        f"import sys, time; {imports}; path = sys.argv[1]; t = {clock}; {work}; print({clock} - t)"
    )
    command = [sys.executable, "-c", code, path.resolve()]
    runs = [subprocess.run(command, capture_output=True, cwd=folder) for _ in range(3)]
    if any(run.returncode for run in runs):
        return "raises"
    return f"{1000 * min(json.loads(run.stdout.splitlines()[-1]) for run in runs):.0f} ms"


def main() -> None:
    with TemporaryDirectory() as folder:
        paths = list(map(Path, sys.argv[1:]))
        for make, size in (
            () if paths else ((models.decoder, 8), (models.decoder, 400), (models.pyramid, 50))
        ):
            paths.append(Path(folder, f"{make.__name__}-{size}.onnx"))
            onnx.save(make(size), paths[-1])
        for path in paths:
            print(path.name if path.stem != "model" else path.parent.name)
            tools = PADDLE_TOOLS if path.suffix == ".json" else ONNX_TOOLS
            for name, (package, imports, work) in tools.items():
                if find_spec(package):
                    print(f"  {name:24}{milliseconds(imports, work, path, folder):>10}", flush=True)


if __name__ == "__main__":
    main()
