"""Work follows the size of the model. It is counted in calls, which no other load can change."""

import cProfile
from itertools import count

import onnx.parser
import pytest

import symshape
from constraints.queries import minimal_facts
from infer_rules.core.call import Call
from symshape.passes import facts_so_far

_tags = count()


def model(inputs, own_inputs, layer, layers):
    """In a layer, # is its number and $ the next one's. No cache has met these sizes before."""
    own, body = (
        "".join(text.replace("#", str(n)).replace("$", str(n + 1)) for n in range(layers))
        for text in (own_inputs, layer)
    )
    text = f"""<ir_version: 9, opset_import: ["": 18]>
    layers ({inputs} {own}) => (float[] x{layers})
    <int64[4] pads = {{0, 1, 0, 0}}, float[3] scales = {{1, 1, 2}}> {{{body}}}"""
    return onnx.parser.parse_model(text.replace("@", str(next(_tags))))


def calls(source):
    with cProfile.Profile() as profile:
        symshape.infer(source)
    return sum(entry.callcount for entry in profile.getstats())


CACHES = (
    "float[b@, n@] x0",
    ", float[b#_@, n@] cache#",
    "joined# = Concat <axis = 1> (cache#, x#)"
    " mean# = ReduceMean (joined#) row# = Mul (cache#, mean#) x$ = Add (x#, row#) ",
)
FLAGS = (
    "float[b@, n@] x0",
    ", bool flag#_@",
    """x$ = If (flag#_@) <then_branch = grow () => (float[?, ?] more#) { more# = Pad (x#, pads) },
    else_branch = keep () => (float[?, ?] same#) { same# = Relu (x#) }> """,
)


@pytest.mark.parametrize(("parts", "layers"), [(CACHES, 16), (FLAGS, 18)])
def test_four_times_the_layers_take_about_four_times_the_work(parts, layers):
    symshape.infer(model(*parts, 2))  # for the imports
    assert calls(model(*parts, 4 * layers)) < 6.5 * calls(model(*parts, layers))


def test_a_line_that_must_stay_costs_no_proof(monkeypatch):
    verdicts, refutes = [], minimal_facts.refutes

    def noted(*arguments):
        verdicts.append(refutes(*arguments))
        return verdicts[-1]

    monkeypatch.setattr(minimal_facts, "refutes", noted)
    source = model("float[b@, 4] x0", ", float[b#_@, 4] term#", "x$ = Add (x0, term#) ", 8)
    assert len(symshape.contract(source)["requirements"]) == 8
    assert False not in verdicts


def test_simplify_stops_running_rules_for_each_layer(monkeypatch):
    applied, apply = [], Call.apply

    def noted(call, *arguments, **options):
        applied.append(call)
        return apply(call, *arguments, **options)

    monkeypatch.setattr(Call, "apply", noted)
    monkeypatch.setattr(facts_so_far, "_MAX_MADE", 8)
    layer = (
        "half# = MaxPool <kernel_shape = [3], strides = [2], pads = [1, 1]> (x#)"
        ' back# = Resize (half#, "", scales) x$ = Add (x#, back#) '
    )
    source = model("float[1, 1, n@] x0", "", layer, 100)
    symshape.simplify(source)
    assert len(applied) < 100
