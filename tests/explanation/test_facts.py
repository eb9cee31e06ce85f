"""Why two sizes are equal, and why no input fits."""

import pytest

import symshape
from tests.explanation.models import UNET, chain, conditions, parsed


def squares(count):
    """Square matrices that a chain of products makes equal, and a vector that stays apart."""
    build = symshape.Builder()
    matrices = [build.input(f"m{i}", [f"s{i}", f"s{i}"]) for i in range(count)]
    build.input("other", ["t"])
    for i in range(1, count):
        build.op("onnx.MatMul", matrices[i - 1], matrices[i], results=[f"p{i}"])
    return build.program


def equality(model, a, b, **choices):
    return symshape.explain(model, equal=(a, b), **choices).to_dict()["equal"]


def test_the_chain_of_facts_runs_from_one_size_to_the_other():
    found = equality(squares(9), "s6", "m2[-1]")
    assert found["verdict"] is True
    assert [fact["at"] for fact in found["facts"]] == ["p6", "p5", "p4", "p3"]


@pytest.mark.parametrize(
    ("declared", "count"), [(["s0 == s7"], 2), (["s0 == 4", "s8 == 4"], 2), (["s0 >= 2"], 8)]
)
def test_the_shortest_chain_is_taken(declared, count):
    assert len(equality(squares(9), "s0", "s8", assume=declared)["facts"]) == count


def test_inequalities_can_make_sizes_equal():
    found = equality(squares(3), "s0", "t", assume=["t <= s2", "t >= s2"])
    assert found["verdict"] is True
    assert len(found["facts"]) == 4


def test_sizes_that_are_not_equal():
    assert equality(squares(3), "s0", "t")["verdict"] is None
    apart = equality(squares(3), "s0", "t", assume="t == s1 + 1")
    assert (apart["verdict"], len(apart["facts"])) == (False, 2)
    same = equality(UNET, "full[2]", "h")
    assert (same["verdict"], same["facts"]) == (True, [])


def test_a_long_proof_shows_its_ends():
    found = equality(squares(60), "s0", "s59")
    assert (len(found["facts"]), found["omitted_facts"]) == (20, 39)
    assert [found["facts"][i]["at"] for i in (0, -1)] == ["p1", "p59"]


@pytest.mark.parametrize("size", ["image[4]", "imag[0]", "height", "h +", "h > 1"])
def test_a_size_that_is_none_is_refused(size):
    with pytest.raises(symshape.ModelError):
        equality(UNET, size, "h")


def test_constants_that_clash_show_both_chains():
    data = symshape.explain(UNET, "mask", shapes={"image": "1,3,250,256"}).to_dict()
    [clash] = data["contradiction"]["clashes"]
    chains = [[size for _, size in chain(data, each)] for each in clash["sizes"]]
    assert (clash["at"], chains) == ("skip", [[250], [256, 16, 32, 63, 125, 250]])


def test_facts_that_clash_show_the_chains_of_each():
    model = parsed("""g (float[2, n] x, float[3, 5] a, float[8, 5] b) => (float[?, ?] p) {
        p = MatMul(x, a)
        twice = Concat<axis = 1>(x, x)
        q = MatMul(twice, b) }""")
    data = symshape.explain(model).to_dict()
    clashes = data["contradiction"]["clashes"]
    assert conditions({"facts": clashes}) == ["n == 3", "n == 4"]
    assert [[chain(data, size) for size in clash["sizes"]] for clash in clashes] == [
        [[("x", "n")], [("a", 3)]],
        [[("twice", "2*n"), ("x", "n")], [("b", 8)]],
    ]


def test_a_clash_inside_a_function_is_traced_out_of_it():
    model = parsed("""g (float[2, 3] x, float[4, 5] w) => (float[?, ?] y) { y = my.F(x, w) }
        <domain: "my", opset_import: ["": 18]>
        F (a, b) => (c) { r = Relu(a)\n c = MatMul(r, b) }""")
    data = symshape.explain(model).to_dict()
    [clash] = data["contradiction"]["clashes"]
    assert [chain(data, size) for size in clash["sizes"]] == [[("x", 3)], [("w", 4)]]


def test_a_branch_with_no_arm_that_runs_shows_the_clash_in_each():
    model = parsed("""g (float[3] x, float[4] u, float[5] v, bool flag) => (float[?] y) {
        y = If<then_branch = a () => (float[?] p) { p = Add(x, u) },
               else_branch = b () => (float[?] q) { q = Add(x, v) }>(flag) }""")
    clashes = symshape.explain(model).to_dict()["contradiction"]["clashes"]
    found = [(clash["at"], [each["size"] for each in clash["sizes"]]) for clash in clashes]
    assert found == [("p", [3, 4]), ("q", [3, 5])]


def test_only_the_clashing_axes_of_a_known_table_are_shown():
    build = symshape.Builder()
    table = build.constant([[1, 2, 3], [4, 5, 6]], "int64")
    build.op("onnx.Add", table, build.input("x", ["n", 4], "int64"))
    [clash] = symshape.explain(build.program).to_dict()["contradiction"]["clashes"]
    assert [each["size"] for each in clash["sizes"]] == [3, 4]
