"""Compile a model with dynamic sizes once in TVM, and run it at three sizes."""

from pathlib import Path

import numpy as np
import tvm
from tvm.relax.frontend.onnx import from_onnx

import symshape

model = symshape.simplify(Path(__file__).with_name("unet.onnx"), target="tvm")
module = tvm.relax.transform.DecomposeOpsForInference()(from_onnx(model))
machine = tvm.relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())

# The compiled model checks no sizes, so its caller does, with the contract that the model carries.
report = symshape.infer(model).to_dict()
contract = [symshape.parse_condition(line["expr"]) for line in report["constraints"]]

for batch, h, w in (1, 16, 16), (2, 32, 48), (3, 64, 16), (1, 20, 16):
    sizes = {"batch": batch, "h": h, "w": w}
    if broken := [line for line in contract if not symshape.evaluate(line, sizes)]:
        print(sizes, "breaks", broken[0])
        continue
    image = np.ones((batch, 3, h, w), np.float32)
    mask, tokens = machine["main"](tvm.runtime.tensor(image))
    print(sizes, "gives", mask.numpy().shape, tokens.numpy().shape)
