"""Ask for single shapes, and compare them."""

from pathlib import Path

import symshape

program = symshape.load(Path(__file__).with_name("unet.onnx"))
analysis = symshape.ShapeConstraintIRAnalysis(program)
image, wide, tokens = map(program.value, ["image", "wide", "tokens"])

print("from its ancestors alone:", analysis.get_shape_or_data(wide))
print("under all the facts:     ", analysis.refined(wide))
print("as many pixels as the image:", analysis.is_product_equal(image, [2, 3], wide, [2, 3]))

count = analysis.refined(tokens).shape[1]
print(f"{count} tokens: {symshape.evaluate(count, {'h': 224, 'w': 224})} at 224 by 224")
