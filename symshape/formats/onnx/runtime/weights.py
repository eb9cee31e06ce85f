"""A model's external weights, for a run. This runs in the child."""

from __future__ import annotations

from pathlib import Path

import onnx
from onnx import helper, numpy_helper
from onnx.external_data_helper import ExternalDataInfo, uses_external_data

from symshape.formats.onnx.parts import tensors
from symshape.runtimes.weights import random_weight


def with_stand_ins(saved: bytes, folder: Path | None) -> onnx.ModelProto:
    """The model, with random numbers for each weight whose file is missing."""
    model = onnx.load_model_from_string(saved)
    for tensor in filter(uses_external_data, tensors(model)):
        if folder is None or not (folder / ExternalDataInfo(tensor).location).is_file():
            array = random_weight(tensor.dims, helper.tensor_dtype_to_np_dtype(tensor.data_type))
            tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))
    return model


def with_all_weights(saved: bytes, folder: Path | None) -> onnx.ModelProto:
    model = with_stand_ins(saved, folder)
    onnx.load_external_data_for_model(model, str(folder or ""))
    return model
