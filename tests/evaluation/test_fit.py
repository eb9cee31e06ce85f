import json

import pytest

import symshape

# Its memory falls each time that the length reaches a multiple of 16.
JAGGED = """g (float[n] x) => (float[?] y) <int64[1] block = {16}, int64[1] wide = {50}> {
    n = Shape(x) rest = Mod(n, block) size = Mul(rest, wide)
    filler = ConstantOfShape(size) y = ReduceSum(filler) }"""


def need(model, **sizes):
    found = symshape.evaluate_model(model, sizes=sizes)
    if found["violations"]:
        return float("inf")
    peak = found["memory"]["peak"]
    return (peak["max"] if isinstance(peak, dict) else peak) + found["memory"]["weights"]


def fit(model, budget, **choices):
    return symshape.evaluate_model(model, fit=budget, **choices)["fit"]


def test_the_fit_is_valid_and_the_next_valid_size_is_too_large(unet):
    exact = need(unet, batch=1, w=64, h=320)
    for budget, h in (exact, 320), (exact - 1, 304):
        found = symshape.evaluate_model(unet, sizes={"batch": 1, "w": 64}, fit=budget)
        assert (found["fit"], found["inputs"]["image"]["shape"]) == ({"h": h}, [1, 3, h, 64])


def test_a_larger_size_may_fit_where_a_smaller_does_not(graph):
    model = graph(JAGGED)
    needs = [need(model, n=n) for n in range(70)]
    for budget in 100, 200, 300:
        assert fit(model, budget) == {"n": max(n for n in range(70) if needs[n] <= budget)}


def test_the_fit_stops_at_the_contract(decoder, unet):
    assert fit(decoder, "1GiB", sizes={"batch": 1, "seq": 3}) == {"past": 13}
    assert fit(unet, "1GiB", sizes={"batch": 1, "w": 16}, assume="h <= 100") == {"h": 96}


def test_numbers_settle_a_branch_that_the_formulas_only_bound(graph):
    model = graph("""g (float[n] x) => (float[?] y) <int64 five = {5}> {
        count = Size(x) c = Less(count, five)
        y = If(c) <
            then_branch = t () => (float[?] a) { h = Concat<axis = 0>(x, x, x) a = ReduceSum(h) },
            else_branch = e () => (float[?] b) { b = ReduceSum(x) }> }""")
    assert fit(model, need(model, n=1234)) == {"n": 1234}


def test_the_open_size_may_be_an_element_of_an_input(graph):
    model = graph("g (int64[1] k) => (float[?] y) { y = ConstantOfShape(k) }")
    assert fit(model, 408) == {"k_0": 100}


@pytest.mark.parametrize(
    ("text", "count"), [("2KiB", 2048), ("1.5 mib", 3 << 19), ("2GB", 2 * 10**9), ("800", 800)]
)
def test_a_budget_has_a_unit(graph, text, count):
    assert fit(graph("g (float[n] x) => (float[?] y) { y = Neg(x) }"), text) == {"n": count // 8}


def test_the_command_names_the_size_and_what_the_next_needs(unet, command):
    status, out, _ = command("eval", unet, "--shape", "image=1,3,h,64", "--fit", "1MiB")
    assert (
        status == 0
        and "h = 304" in out
        and f"h = 320 needs {need(unet, batch=1, h=320, w=64)}" in out
    )


def test_if_nothing_fits_it_says_why(unet, command, graph):
    words = "eval", unet, "--shape", "image=1,3,h,64", "--fit", "6KiB"
    status, out, err = command(*words)
    assert (status, out) == (1, "") and "no value of h fits" in err and "peak at h = 16" in err
    status, out, _ = command(*words, "--format", "json")
    assert (status, json.loads(out)["fit"]) == (1, {"h": None})
    unknown = graph("g (float[n] x) => (float[?] y) { y = mine.Thing(x) }")
    assert "mine.Thing has no rule" in symshape.evaluate_model(unknown, fit="1GiB")._repr_html_()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--fit", "1GiB"], "batch, h, w are open"),
        (["--fit", "1GiB", "--shape", "image=1,3,16,16"], "none is open"),
        (["--fit", "lots"], "such as 512MiB"),
        (["--fit", "2 parsecs"], "such as 512MiB"),
        (["--plot", "costs.pdf"], ".svg or .png"),
        (["--plot", "no/such/costs.svg", "--shape", "image=1,3,h,16"], "cannot write"),
    ],
)
def test_a_bad_request_gets_a_message(unet, command, words, message):
    status, _, err = command("eval", unet, *words)
    assert status == 2 and message in err
