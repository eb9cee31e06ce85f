from infer_rules.core.call import Call
from symshape.testing import REFERENCE, shapes
from tests.rules.fused.cases import one_of, tensor
from tests.rules.harness import checks, documented, ones

TRAINING = "ai.onnx.preview.training"


@checks(f"{TRAINING}.Adagrad", f"{TRAINING}.Adam", f"{TRAINING}.Momentum", oracle=REFERENCE)
def test_steps(draw, op):
    # For a single tensor, the reference implementation of Adam widens float32.
    count = one_of(draw, 2, 3 if op.name.endswith("Adam") else 1)
    trained = [ones(*draw(shapes(rank=(1, 2)))) for _ in range(count)]
    results = 3 if op.name.endswith("Adam") else 2
    arguments = dict(r=ones(), t=ones(dtype="int64"), inputs=trained * (results + 1))
    if op.name.endswith("Momentum"):
        arguments |= dict(alpha=0.9, beta=0.1, mode="standard", norm_coefficient=0.0)
    return dict(**arguments, result_count=results * len(trained))


@documented(f"{TRAINING}.Gradient")
def test_gradient():
    operands = [tensor("8, 4"), tensor("4"), tensor("n, 8")]
    call = Call(f"{TRAINING}.Gradient", dict(xs=["w", "b"], zs=["x"], y="loss"), 2)
    assert list(call.apply(operands).results) == operands[:2]
