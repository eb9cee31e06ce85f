from xml.etree import ElementTree

import numpy as np
import onnx
import pytest

import symshape
from symshape.evaluation import plot, request


@pytest.fixture
def drawn(monkeypatch):
    """drawn(model, **choices) gives the curves, without drawing them."""

    def run(model, **choices):
        found = []
        monkeypatch.setattr(request, "write_plot", lambda path, curves, *rest: found.append(curves))
        symshape.evaluate_model(model, plot="unwritten.svg", **choices)
        return found[0]

    return run


def test_the_points_are_the_valid_sizes_and_agree_with_an_evaluation(unet, drawn):
    sizes = {"batch": 1, "w": 16}
    curves = drawn(unet, sizes=sizes, assume="h <= 100")
    assert curves.has_all and [point.size for point in curves.points] == [*range(16, 100, 16)]
    found = symshape.evaluate_model(unet, sizes=sizes | {"h": 96})
    memory, macs = found["memory"], found["compute"]["macs"]
    assert curves.points[-1] == (96, memory["peak"] + memory["weights"], macs, macs)


def test_a_long_range_is_sampled_to_a_little_past_the_fit(unet, drawn):
    curves = drawn(unet, sizes={"batch": 1, "w": 16}, fit="1GiB")
    assert not curves.has_all and all(point.size % 16 == 0 for point in curves.points)
    assert 1.2 * 2**30 < curves.points[-1].memory < 1.3 * 2**30


def test_a_name_is_drawn_as_text(graph, tmp_path, monkeypatch):
    """A symbol's name is an identifier, but the drawing does not rely on that."""
    name, write = r"$\frac{$ <b>长</b>", plot.write_plot
    monkeypatch.setattr(
        request, "write_plot", lambda path, c, *rest: write(path, c._replace(name=name), *rest)
    )
    model = graph("g (float[n] x) => (float[?] y) { y = Neg(x) }")
    symshape.evaluate_model(model, fit=800, plot=tmp_path / "costs.svg")
    assert f"fits up to {name} = 100" in "".join(
        ElementTree.parse(tmp_path / "costs.svg").getroot().itertext()
    )


def test_an_unknown_peak_still_gives_a_picture(graph, tmp_path):
    model = graph("g (float[n] x) => (float[?] y) { y = mine.Thing(x) }")
    symshape.evaluate_model(model, plot=tmp_path / "costs.PNG")
    assert (tmp_path / "costs.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_missing_library_is_named(unet, monkeypatch):
    monkeypatch.setattr(plot, "find_spec", lambda name: None)
    with pytest.raises(symshape.ModelError, match="pip install matplotlib"):
        symshape.evaluate_model(unet, plot="costs.svg")


def test_a_plot_does_not_replace_the_weights(graph, tmp_path):
    model = graph("g (float[n, 1] x) => (float[?, ?] y) { y = Add(x, w) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(512, "float32"), "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="w.png")
    with pytest.raises(symshape.ModelError, match="holds the model's weights"):
        symshape.evaluate_model(tmp_path / "m.onnx", plot=tmp_path / "w.png")
