import json
import math
import pickle
import re
from types import SimpleNamespace

import pytest

import symshape
from tests.formats.torch.archives import (
    branch,
    entries,
    halves,
    node,
    sizes,
    sym_int,
    tensor_type,
    zipped,
)

N = "L['x'].size()[0]"
MODEL = "models/model.json"


def guarded(*guards, ranges=None, size="s0", claims=None):
    """The graph needs an even length."""
    origin = dict(
        nn_module_stack="L__self__fold,fold,Fold", stack_trace='File "net.py", line 7, in forward'
    )
    nodes = [node("aten.view.default", "y", origin, self="x", size=sizes(-1, 2))]
    return entries(dict(x=tensor_type([size])), nodes, "y", None, claims, guards, ranges)


def guards_of(files, **choices):
    return symshape.contract(zipped(files), **choices)["guards"]


def lines_of(files, checked=True, **choices):
    return [x["expr"] for x in guards_of(files, **choices)["assumed"] if x["checked"] == checked]


def test_many_guards_become_few_lines():
    guards = [f"2*({N} // 8) == {N} // 4", f"({N} % 4) == 0", f"({N} // 8) != 1", f"{N} >= 4"]
    assert lines_of(guarded(*guards, ranges=dict(s0=(2, 64)))) == [
        "x_0 >= 16",
        "x_0 <= 64",
        "x_0 % 8 == 0",
    ]


def test_an_accepted_input_that_fails_comes_with_its_layer_and_line():
    (failure,) = guards_of(guarded(f"{N} > 5"))["failures"]
    assert (failure["expr"], failure["at"]) == ("x_0 % 2 == 0", "fold/y (net.py:7)")
    assert failure["example"] == {"x": [7]}
    assert not guards_of(guarded(f"{N} % 4 == 0"))["failures"]


def test_a_needless_guard_is_only_advice():
    found = symshape.contract(zipped(guarded(f"{N} % 2 == 0", f"{N} <= 10")))
    assert [line["expr"] for line in found["requirements"]] == ["x_0 % 2 == 0"]
    advice = {x["expr"]: (x["needed"], x.get("example")) for x in found["guards"]["assumed"]}
    assert (advice["x_0 <= 10"], advice["x_0 % 2 == 0"]) == ((False, {"x": [12]}), (True, None))


def test_no_guard_is_called_needless_beside_an_op_without_a_rule():
    files = guarded(f"{N} <= 10")
    files[MODEL]["graph_module"]["graph"]["nodes"].append(node("mine.f.default", "z", x="y"))
    assert {line["needed"] for line in guards_of(files)["assumed"] if line["checked"]} == {None}


def test_a_lower_bound_of_two_is_assumed_and_not_checked():
    files = guarded(ranges=dict(s0=(2, None)))
    assert (lines_of(files), lines_of(files, checked=False)) == ([], ["x_0 >= 2"])
    assert lines_of(guarded(ranges=dict(s0=(3, None)))) == ["x_0 >= 3"]


def test_a_derived_size_is_a_guard_and_no_requirement():
    files = guarded(size="Mul(Integer(4), s0)", ranges={"4*s0": (8, 40), "s0": (2, 10)})
    assert lines_of(files) == ["x_0 >= 8", "x_0 <= 40", "x_0 % 4 == 0"]
    assert symshape.evaluate_model(zipped(files), sizes={"x_0": 6})["outputs"]["y"]["shape"] == [
        3,
        2,
    ]


def test_an_integer_input_is_tied_to_a_size_by_a_guard():
    files = guarded("L['n'] <= 9")
    module = files[MODEL]["graph_module"]
    module["graph"]["inputs"].append(sym_int("n"))
    module["graph"]["sym_int_values"] = dict(n=tensor_type(["s0"])["sizes"][0])
    module["signature"]["input_specs"].append({"user_input": {"arg": sym_int("n")}})
    spell_arguments(files, ["x", "n"], [branch(None)] * 2)
    assert lines_of(files) == ["x_0 <= 9", "n_0 == x_0"]


def spell_arguments(files, names, positional, **named):
    by_name = branch("builtins.dict", *named.values(), context=json.dumps([*named]))
    tree = branch("builtins.tuple", branch("builtins.tuple", *positional), by_name)
    call = dict(in_spec=json.dumps([1, tree]), forward_arg_names=names)
    files[MODEL]["graph_module"]["module_call_graph"][0]["signature"] = call


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("['pair'].second", "b"),
        ("['pair'][1]", "b"),
        ("['table'][7][0]", "c"),
        ("['rest'][0]", "d"),
        ("['key']", "e"),
        ("['kwargs']['key']", "e"),
        ("['flat_args'][2]", "c"),
    ],
)
def test_a_path_into_the_arguments_finds_its_input(path, name):
    inputs = {name: tensor_type([f"s{number}"]) for number, name in enumerate("abcde")}
    files, leaf = entries(inputs, [], "a", guards=[f"L{path}.size()[0] <= 5"]), branch(None)
    pair = branch("collections.namedtuple", leaf, leaf, context="Pair")
    table = branch("builtins.dict", branch("builtins.list", leaf), context="[7]")
    spell_arguments(files, ["pair", "table", "rest_0", "key"], [pair, table, leaf], key=leaf)
    fields = dict(Pair=dict(field_names=["first", "second"]))
    files[MODEL]["graph_module"]["treespec_namedtuple_fields"] = fields
    assert lines_of(files) == [f"{name}_0 <= 5"]


@pytest.mark.parametrize(
    "guard",
    [
        "math.trunc(0.75*torch.sym_float(n)) != 3",
        "math.ceil(n / 3) % 2 == 0",
        "((-1)*n) % 16 > 3 and not n == 4",
        "n == 3 or 12 % (n - 3) == 0",
        "max(1, n // 2, 3)*min(n, 5) >= n**2 // 2",
        "(n if n > 6 else 2*n) < 11",
    ],
)
def test_a_guard_means_what_it_does_in_python(guard):
    files = guarded(re.sub(r"\bn\b", N, guard))
    assert not guards_of(files)["unread"]
    lines = [symshape.parse_condition(line) for line in lines_of(files)]
    for n in range(1, 40):
        expected = eval(guard, dict(n=n, math=math, torch=SimpleNamespace(sym_float=float)))
        assert all(symshape.evaluate(line, {"x_0": n}) for line in lines) == expected, n


@pytest.mark.parametrize(
    "guard",
    [
        "open('made', 'w').close() == 0",
        "L['x'].stride()[0] == 1",
        "L['other'].size()[0] == 1",
        "L['x'].size()[5] == 1",
        f"{N}**9**9**9 > 5",
        f"{N} == " + "9" * 5000,
        "-" * 50_000 + "1",
        "(",
        "\0",
    ],
    ids=lambda guard: repr(guard[:20]),
)
def test_other_text_is_listed_and_never_run(guard, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert guards_of(guarded(guard))["unread"] == [guard]
    assert not list(tmp_path.iterdir())


def test_only_a_contract_and_an_evaluation_decode_the_guards():
    files = guarded()
    files[MODEL]["guards_code"] = 5
    assert symshape.infer(zipped(files)).to_dict()["outputs"]["y"]["shape"] == ["x_0//2", 2]
    with pytest.raises(symshape.ModelError, match=r"damaged.*guards_code"):
        symshape.contract(zipped(files))


def test_the_guards_follow_the_users_names_and_survive_a_pickle():
    program = pickle.loads(pickle.dumps(symshape.load(zipped(halves()))))
    found = symshape.contract(program, rename={"x_0": "batch"})
    assert found["guards"]["assumed"][0]["expr"] == "batch <= 8" and not found["unchecked"]
    assert any("==" in line and "mask_0" in line for line in lines_of(halves(), untie="x_0"))


@pytest.mark.parametrize(
    ("x", "mask", "broken", "warns"),
    [
        ("2,4", "2,4", [], False),
        ("2,0", "2,4", ["x_1 >= 2"], False),
        ("1,4", "1,4", ["x_0 >= 2"], False),
        ("2,6", "2,4", ["x_1 % 4 == 0"], True),
        ("2,4", "3,4", ["mask.shape[0] == x.shape[0]"], True),
    ],
)
def test_an_evaluation_outside_the_guards_says_so(x, mask, broken, warns):
    found = symshape.evaluate_model(zipped(halves()), shapes=dict(x=x, mask=mask))
    assert [line["expr"] for line in found["guards"]["broken"]] == broken
    assert any("may differ from the model" in text for text in found["warnings"]) == warns


def test_a_profile_outside_the_guards_gets_a_warning():
    def warnings(most):
        return symshape.contract(zipped(guarded(f"{N} <= 10")), profile=f"x_0=2..{most}")[
            "warnings"
        ]

    assert not warnings(10) and "break the guard x_0 <= 10" in warnings(12)[0]


@pytest.mark.parametrize(
    ("stored", "guard", "is_stale"),
    [
        ("FloorDiv(s0, Integer(2))", f"{N} > 2", False),
        ("FloorDiv(s0, Integer(4))", f"{N} > 2", True),
        (3, f"{N} // 2 == 3", False),
        (3, f"{N} >= 6", True),
        ("u0", f"{N} > 2", False),
    ],
)
def test_a_stored_shape_is_checked_within_the_guards(stored, guard, is_stale):
    files = guarded(guard, claims=dict(y=tensor_type([stored, 2])))
    warnings = symshape.contract(zipped(files))["warnings"]
    assert any("stores the shape of y" in warning for warning in warnings) == is_stale


def test_guards_on_strides_and_remainders_read_plainly():
    assert lines_of(guarded(f"(1 % {N}) != 0")) == ["x_0 >= 2"]
    avoided = [f"{N} % 8 != {k}" for k in (0, 3, 5, 6)]
    assert lines_of(guarded(*avoided)) == ["x_0 % 8 in {1, 2, 4, 7}"]


def test_the_size_that_fits_meets_the_guards():
    def fit(*guards):
        return symshape.evaluate_model(zipped(guarded(*guards)), fit=1000)["fit"]["x_0"]

    assert fit() % 10 and fit(f"{N} % 5 == 0") == fit() // 10 * 10
    assert fit(f"{N} <= 11") == 10
