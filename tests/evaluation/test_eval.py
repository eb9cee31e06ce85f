import json

import pytest

import symshape

CHAIN = """g (float[n, m] x) => (float[?, ?] y) {
    a = Relu(x)
    [wide] b = Concat<axis = 0>(a, a, a)
    [sum] c = ReduceSum(b)
    y = Add(x, c) }"""


def peak(model, **choices):
    return symshape.evaluate_model(model, **choices)["memory"]["peak"]


def test_shapes_are_numbers(unet):
    found = symshape.evaluate_model(unet, shapes={"image": [1, 3, 256, 240]})
    assert found["outputs"]["tokens"]["shape"] == [1, 240, 4]
    assert found == symshape.evaluate_model(unet, sizes={"batch": 1, "h": 256, "w": 240})


def test_a_value_lives_until_its_last_reader(graph):
    memory = symshape.evaluate_model(graph(CHAIN), shapes={"x": "10,10"})["memory"]
    assert memory["peak"] == (1 + 1 + 3) * 400
    assert [op["at"] for op in memory["ops"]] == ["wide"]


def test_the_formula_for_memory_gives_the_numbers(graph, unet):
    for model, names, numbers in (
        (graph(CHAIN), "nm", (0, 1, 5)),
        (unet, ("batch", *"hw"), (16, 48)),
    ):
        formula = symshape.parse_dim(peak(model))
        for number in numbers:
            sizes = dict.fromkeys(names, number)
            assert symshape.evaluate(formula, sizes) == peak(model, sizes=sizes)


def test_sizes_from_contents_are_ranges(graph):
    model = graph("g (float[n] x) => (int64[?, ?] y) { y = NonZero(x) }")
    found = symshape.evaluate_model(model, sizes={"n": 10})
    assert found["outputs"]["y"]["shape"] == [1, {"min": 0, "max": 10}]
    assert found["memory"]["peak"] == {"min": 40, "max": 120}


def test_an_unknown_shape_leaves_the_peak_open(graph):
    model = graph("g (float[3] x) => (float[?] y) { y = mine.Thing(x) }")
    assert peak(model) == {"min": 12, "max": None}


def test_the_inside_of_a_region_counts_toward_the_upper_end(graph):
    model = graph("""g (float[4] x, bool c) => (float[?] y) {
        y = If(c) <
            then_branch = t () => (float[?] a) { big = Concat<axis = 0>(x, x) a = ReduceSum(big) },
            else_branch = e () => (float[?] b) { b = ReduceSum(x) }> }""")
    assert peak(model) == {"min": 16 + 1 + 4, "max": 16 + 1 + 4 + 32 + 4}


def test_a_broken_condition_comes_with_the_nearest_sizes(unet, command):
    status, out, err = command("eval", unet, "--shape", "image=1,3,250,240")
    assert (status, out) == (1, "")
    assert all(words in err for words in ("h % 16 == 0", "Concat skip", "240 and 256"))


def test_a_declared_sum_settles_the_last_size(decoder):
    found = symshape.evaluate_model(decoder, shapes={"x": "1,3", "mask": "1,10"})
    assert found["inputs"]["cache"]["shape"] == [1, 7]
    (violation,) = symshape.evaluate_model(decoder, shapes={"x": "1,3", "mask": "1,20"})[
        "violations"
    ]
    assert violation["sizes"]["past"] == {"given": 17, "below": 13, "above": None}


@pytest.mark.parametrize(
    ("shapes", "broken"),
    [
        ({"x": "1,3", "cache": "2,3"}, "cache_0 == x_0"),
        ({"x": "1,3", "cache": "1,3", "mask": "1,7"}, "mask.shape[1] == past + seq"),
        ({"x": "1,3", "mask": "1,2"}, "mask.shape[1] == past + seq"),
        ({"x": "1,3,1"}, "x.ndim == 2"),
    ],
)
def test_the_declared_shapes_are_part_of_the_contract(decoder, shapes, broken):
    violations = symshape.evaluate_model(decoder, shapes=shapes)["violations"]
    assert [violation["expr"] for violation in violations] == [broken]


def test_numbers_decide_where_an_assumption_fails(graph):
    model = graph("""g (float[n, a, 2] x, float[n, b, 2] y) => (float[?, ?, ?] z) {
        z = Concat<axis = 2>(x, y) }""")
    assert symshape.evaluate_model(model, shapes={"x": "1,3,2", "y": "1,4,2"})["violations"]
    found = symshape.evaluate_model(model, shapes={"x": "1,3,2", "y": "1,0,2"})
    assert not found["violations"]


def test_a_declaration_binds_too(unet):
    found = symshape.evaluate_model(unet, sizes={"h": 48}, assume="h % 32 == 0")
    assert found["violations"][0]["sizes"]["h"] == {"given": 48, "below": 32, "above": 64}


def test_contents_of_an_input_are_sizes_too(sampler, command):
    words = "eval", sampler, "--shape", "logits=2,7,50", "--format", "json", "--size"
    status, out, _ = command(*words, "count_0=4")
    assert (status, json.loads(out)["outputs"]["fetch_name_0"]["shape"]) == (0, [2, 4])
    status, out, _ = command(*words, "count_0=51")
    assert (status, json.loads(out)["violations"][0]["sizes"]["count_0"]["below"]) == (1, 50)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--size", "hh=3"], "the nearest is 'h'"),
        (["--size", "h=-3"], "h cannot be -3"),
        (["--size", "h=big"], "needs a whole number"),
        (["--size", "h=1", "--size", "h=2"], "two numbers"),
        (["--shape", "img=1,3,16,16"], "no input 'img'"),
    ],
)
def test_a_bad_request_gets_a_message(unet, command, words, message):
    status, _, err = command("eval", unet, *words)
    assert status == 2
    assert message in err


def test_a_peak_with_many_candidates_lies_between_two_formulas():
    build = symshape.Builder()
    x, y = build.input("x", ["n"], "float32"), build.input("y", ["m"], "float32")
    for k in range(1, 25):
        joined = build.op("onnx.Concat", *[x] * k, *[y] * (25 - k), axis=0)
        build.output(build.op("onnx.ReduceSum", joined))
    ends = peak(build.program)
    for sizes in {"n": 1, "m": 90}, {"n": 90, "m": 1}, {"n": 7, "m": 7}:
        lo, hi = (symshape.evaluate(symshape.parse_dim(ends[end]), sizes) for end in ("min", "max"))
        assert lo <= peak(build.program, sizes=sizes) <= hi


def test_a_peak_over_very_many_sizes_is_still_a_formula():
    build = symshape.Builder()
    inputs = [build.input(f"x{i}", [f"d{i}"]) for i in range(600)]
    build.output(build.op("onnx.Neg", build.op("onnx.Concat", *inputs, axis=0)))
    sizes = {f"d{i}": i for i in range(600)}
    found, wanted = symshape.evaluate_model(build.program), 3 * 4 * sum(sizes.values())
    for name, text in found["definitions"].items():
        sizes[name] = symshape.evaluate(symshape.parse_dim(text), sizes)
    assert symshape.evaluate(symshape.parse_dim(found["memory"]["peak"]), sizes) == wanted


def test_a_shape_may_mix_names_and_numbers(unet):
    found = symshape.evaluate_model(unet, shapes={"image": "n,3,32,?"})
    assert found["outputs"]["tokens"]["shape"] == ["n", "w//8", 4]


@pytest.mark.parametrize("count", [1, 3, 200])
def test_a_declaration_follows_a_size_that_is_found_at_run_time(graph, count):
    model = graph("""g (float[n] x) => (float[?] y) {
        whole = Cast<to = 7>(x)
        most = ReduceMax(whole)
        y = ConstantOfShape(most)
    }""")
    [size] = symshape.infer(model).to_dict()["outputs"]["y"]["shape"]
    found = symshape.evaluate_model(model, sizes={"n": count}, assume=f"{size} <= 40")
    assert found["outputs"]["y"]["shape"] == [{"min": 0, "max": 40}]
