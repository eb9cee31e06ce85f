import pytest

from tests.rules.harness import ones, refuses

PRODUCT = dict(a=ones(2, 3), b=ones(3, 4))


def test_refuses_passes_on_a_broken_requirement():
    refuses("onnx.MatMul", PRODUCT, b=ones(2, 4))


def test_refuses_fails_on_a_harmless_change():
    with pytest.raises(AssertionError, match="takes"):
        refuses("onnx.MatMul", PRODUCT, b=ones(3, 5))


def test_refuses_fails_on_arguments_that_were_not_valid():
    with pytest.raises(AssertionError, match="refuses the valid"):
        refuses("onnx.MatMul", PRODUCT | dict(a=ones(2, 2)), b=ones(5, 4))
