"""Compare the peak that `eval` gives with the memory that onnxruntime takes, on Linux.

    python benchmarks/memory.py model.onnx:batch=8,seq=512 ...

Each run has a process of its own, with one thread. The figure is how far the resident memory rises
above that of the loaded session, as the inputs are made and the model runs once.
"""

import multiprocessing
import os
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

import symshape

MIB = 1 << 20
LEVELS = onnxruntime.GraphOptimizationLevel
# The level of optimisation, whether a freed buffer is kept for a later value, and the arena.
SETTINGS = {
    "as written": (LEVELS.ORT_DISABLE_ALL, False, False),
    "optimised": (LEVELS.ORT_ENABLE_ALL, True, False),
    "defaults": (LEVELS.ORT_ENABLE_ALL, True, True),
}


def with_weights(path):
    """Weights in other files are replaced by zeros, so those files need not be there."""
    model = onnx.load(path, load_external_data=False)
    for tensor in model.graph.initializer:
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            zeros = np.zeros(tensor.dims, onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type))
            tensor.CopyFrom(onnx.numpy_helper.from_array(zeros, tensor.name))
    return model.SerializeToString()


def resident(key):
    return 1024 * int(re.search(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def rise(path, inputs, setting):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level, *switches = SETTINGS[setting]
    options.enable_mem_reuse, options.enable_cpu_mem_arena = switches
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(with_weights(path), options)
    Path("/proc/self/clear_refs").write_text("5")  # This resets the highest mark.
    before = resident("VmRSS")
    session.run(None, {name: np.ones(x["shape"], x["dtype"]) for name, x in inputs.items()})
    return resident("VmHWM") - before


def main():
    os.environ["MALLOC_MMAP_THRESHOLD_"] = "65536"  # Freed memory then goes back to the system.
    print(f"{'MiB':52}{'eval':>8}", *[f"{name:>16}" for name in SETTINGS])
    for case in sys.argv[1:]:
        path, _, given = case.rpartition(":")
        sizes = {name: int(size) for name, size in re.findall(r"(\w+)=(\d+)", given)}
        found = symshape.evaluate_model(path, sizes=sizes)
        peak = found["memory"]["peak"]
        peak = peak["max"] if isinstance(peak, dict) else peak
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            real = [pool.apply(rise, (path, found["inputs"], name)) for name in SETTINGS]
        cells = [f"{size / MIB:9.1f} {size / peak:5.2f}x" for size in real]
        print(f"{f'{Path(path).parent.name} {given}':52}{peak / MIB:8.1f}", *cells, flush=True)


if __name__ == "__main__":
    main()
