"""What a local edit and the next query cost, beside a full inference: python benchmarks/edits.py"""

from statistics import median
from time import process_time

import models

import symshape

program = symshape.load(models.decoder(6667))
analysis = symshape.ShapeConstraintIRAnalysis(program)
(output,) = program.outputs.values()

start = process_time()
analysis.get_shape_or_data(output)
full = process_time() - start
print(f"full inference of {len(program.ops):,} ops: {1000 * full:.0f} ms")

costs = []
for shares in [program.value(f"shares{layer}") for layer in range(0, 6667, 100)]:
    start = process_time()
    program.replace_all_uses(shares, symshape.Builder(program).op("onnx.Tanh", shares))
    analysis.get_shape_or_data(output)
    costs.append(process_time() - start)
first = costs.pop(0)  # it also imports the new op's rule
for name, cost in ("first", first), ("median", median(costs)), ("worst after it", max(costs)):
    print(f"an edit and a query, {name}: {1000 * cost:.2f} ms, {cost / full:.3%}")
