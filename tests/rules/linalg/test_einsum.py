import pytest
from hypothesis import strategies as st

from infer_rules import ModelError, ShapeError
from tests.rules.harness import checks, needs_paddle, ones, refuses_at_run_time
from tests.rules.linalg.operands import Operands, inferred, tensor

_RARELY = st.sampled_from([False] * 7 + [True])


def drawn_equation(draw, letters, count, *, ellipses, implicit):
    new, terms, operands = Operands(draw), [], []
    spare = new.batch() if ellipses and draw(st.booleans()) else None
    for _ in range(count):
        names = draw(st.lists(st.sampled_from(letters), max_size=3))
        term = list(names)
        if spare is not None and not draw(_RARELY):
            place = draw(st.integers(0, len(names)))
            term.insert(place, "...")
            names[place:place] = spare
        terms.append("".join(term))
        operands.append(new(*[1 if draw(_RARELY) else name for name in names]))
    left = ",".join(terms)
    if implicit and draw(st.booleans()):
        return left, operands
    kept = draw(st.permutations(sorted(set(left) - set(".,")) + ["..."] * (spare is not None)))
    return f"{left}->{''.join(k for k in kept if k == '...' or draw(st.booleans()))}", operands


def keeps_a_capital_implicitly(given):
    """ONNX allows such an equation, and onnxruntime fails to make its result's labels."""
    return given["equation"].count("D") == 1 and "->" not in given["equation"]


def takes_a_diagonal(given):
    """Paddle's kernel may lose count of the axes after it takes a diagonal."""
    terms = given["equation"].partition("->")[0].split(",")
    return any(len(set(term)) < len(term) for term in terms)


@checks("onnx.Einsum", excused=keeps_a_capital_implicitly)
def test_onnx_einsum(draw, op):
    count = draw(st.integers(1, 3))
    equation, inputs = drawn_equation(draw, "abcD", count, ellipses=True, implicit=True)
    return dict(inputs=inputs, equation=equation.replace(",", draw(st.sampled_from([",", " , "]))))


@checks("paddle.einsum", unchecked=("inner_cache", "xshape"), excused=takes_a_diagonal)
def test_paddle_einsum(draw, op):
    count = draw(st.integers(1, 2))
    equation, x = drawn_equation(draw, "abcd", count, ellipses=False, implicit=False)
    return dict(x=x, equation=equation)


def test_implicit_results_put_capitals_first():
    assert inferred("onnx.Einsum", tensor("n", "m"), equation="aB")[0] == ["float32[m, n]"]


@pytest.mark.parametrize("equation", ["i.j", "i->j", "ij->ii", "i,j", "ij->i->j", "...i...", "1j"])
def test_a_malformed_equation_is_refused(equation):
    with pytest.raises((ModelError, ShapeError)):
        inferred("onnx.Einsum", tensor(2, 2), equation=equation)


@needs_paddle
def test_paddle_refuses_sizes_of_one_label_that_do_not_broadcast():
    refuses_at_run_time("paddle.einsum", x=[ones(2, 3), ones(4, 5)], equation="ab,bc->ac")
