import shlex

import pytest

import symshape

GOOD = "--minShapes=image:1x3x16x16 --optShapes=image:2x3x32x32 --maxShapes=image:4x3x64x64"


def profile(model, text):
    return symshape.contract(model, profile=text)["profile"]


def test_a_proposal_is_valid_and_as_wide_as_the_ranges_allow(unet):
    found = profile(unet, "batch=0..8, h=200..600 w=200..250..600")
    assert [found[point]["image"] for point in ("min", "opt", "max")] == [
        [1, 3, 208, 208],
        [4, 3, 400, 256],
        [8, 3, 592, 592],
    ]
    assert profile(unet, found["trtexec"]) == found
    assert not found["violations"]


def test_sizes_without_a_range_follow_the_contract(decoder):
    found = profile(decoder, "batch=2 seq=1..4")
    assert found["max"] == {"x": [2, 4], "cache": [2, 12], "mask": [2, 16]}
    assert not found["violations"]


def test_a_check_names_the_point_and_the_nearest_sizes(unet):
    (violation,) = profile(unet, GOOD.replace("64x64", "250x64"))["violations"]
    assert (violation["point"], violation["expr"]) == ("max", "h % 16 == 0")
    assert violation["sizes"] == {"h": {"given": 250, "below": 240, "above": 256}}


def test_points_must_not_fall(unet):
    (violation,) = profile(unet, GOOD.replace("4x3", "1x3"))["violations"]
    assert violation["expr"] == "opt <= max"


def test_a_whole_command_line_may_be_pasted(unet, command):
    line = f"trtexec --onnx=m.onnx {GOOD.replace('--optShapes=', '--optShapes ')} --fp16"
    warning = "warning: trtexec reads no value after a space: write --optShapes=VALUE\n"
    assert command("contract", unet, "--profile", line) == (0, GOOD + "\n", warning)


def test_a_size_may_be_named_like_an_option():
    build = symshape.Builder()
    build.input("x", ["numShapes"])
    assert symshape.contract(build.program, profile="numShapes=1..3")["profile"]["max"] == {
        "x": [3]
    }


def test_a_name_with_a_colon_is_quoted():
    build = symshape.Builder()
    build.output(build.op("onnx.Relu", build.input("in:0", ["n"], "float32")))
    found = profile(build.program, "n=1..3")
    assert shlex.split(found["trtexec"])[0] == "--minShapes='in:0':1"
    assert profile(build.program, found["trtexec"]) == found


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("batch=1 h=17..31 w=16", 1, "no sizes within these ranges"),
        (GOOD.replace("16x16", "17x16"), 1, "16 and 32"),
        ("batch=1 h=16", 2, "w has no upper limit"),
        ("hh=1..2", 2, "the nearest is 'h'"),
        ("h=9..3", 2, "must not fall"),
        ("h=a..b", 2, "is no range"),
        ("h=-1..16", 2, "h cannot be -1"),
        (f"{GOOD} --minShapes=image:1x3x16x16", 2, "--minShapes is given twice"),
        (f"--profile=0 {GOOD} --profile=0", 2, "--profile=0 is given twice"),
        (f"--profile=1 {GOOD}", 2, "--profile=0 is missing"),
        (f"--profile=0 --fp16 {GOOD}", 2, "must directly follow"),
        (f"{GOOD} --useProfile=1", 2, "names no profile"),
        (f"--profile=1 --shapes=image:1x3x8x16 --profile=0 {GOOD}", 1, "profile 1, min: h >= 16"),
        (f"{GOOD} --shapes=image:1x3x40x32", 1, "run: h % 16 == 0"),
        (f"{GOOD} --shapes=image:1x3x80x32", 1, "is 80 in run and 64 in max"),
        ("--shapes=i*:1x3x16x16,*e:2x3x16x16", 2, "give it by its name"),
        ("--shapes=*m*:1x3x16x16", 2, "no input '*m*'"),
        ("--shapes=image:-1x3x16x16", 2, "cannot have the size -1"),
        ("--minshapes=image:1x3x16x16", 2, "no option '--minshapes'"),
        ("--fp16 \u2013minShapes=image:1x3x16x16", 2, "has no option"),
        ("trtexec --fp16", 1, "so trtexec takes [1, 3, 1, 1]"),
        (GOOD.replace("1x3x16x16", "1x3x"), 2, "is no shape"),
        (GOOD.replace("image", "img"), 2, "no input 'img'"),
    ],
)
def test_a_bad_profile_gets_a_message(unet, command, text, status, message):
    found, out, err = command("contract", unet, "--profile", text)
    assert (found, out) == (status, "")
    assert message in err


def inputs(**shapes):
    build = symshape.Builder()
    for name, shape in shapes.items():
        build.input(name, shape, "float32")
    return build.program


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("--minShapes=a:2", [2, 2, 2]),
        ("--minShapes=a:2 --maxShapes=a:9", [2, 9, 9]),
        ("--optShapes=a:4 --maxShapes=a:9", [4, 4, 9]),
        ("--minShapes=a:2 \\\r\n --optShapes=a:4", [2, 4, 4]),
        ("--minShapes=ab:2 --shapes=a:5", [5, 5, 5]),
        ("--minShapes=a:2 --maxShapes=a:9 --shapes=a:5", [2, 9, 9]),
        ("--optShapes=a*:3,s:scalar", [3, 3, 3]),
        ("--optShapes=a:7,*:3,s:", [7, 7, 7]),
        ("--optShapes=ab:3", [1, 1, 1]),
    ],
)
def test_missing_shapes_are_filled_in_as_trtexec_does(text, expected):
    found = profile(inputs(a=["n"], ab=["m"], s=[]), text)
    assert [found[point]["a"][0] for point in ("min", "opt", "max")] == expected
    assert not found["violations"]


def test_a_name_with_a_comma_is_reached_by_a_wildcard():
    model = inputs(**{"a,b": ["n"], "ab": ["m"]})
    found = profile(model, "n=2 m=3")
    assert shlex.split(found["trtexec"])[0] == "--minShapes=a*b:2,ab:3"
    assert profile(model, found["trtexec"]) == found


def test_what_is_dynamic_is_told_by_the_file():
    with pytest.raises(symshape.ModelError, match="takes no shapes"):
        profile(inputs(a=[2]), "--shapes=a:2")
    found = symshape.contract(inputs(a=["n"], b=["m"]), shapes={"a": "5"}, profile="m=2")
    assert found["profile"]["max"] == {"a": [5], "b": [2]}


def test_a_shape_tensor_is_given_by_its_contents(graph):
    model = graph("""g (float[n, 3] x, int64[2] to, int64 at) => (float[?] y) {
        folded = Reshape(x, to)
        y = Gather(folded, at)
    }""")
    found = profile(model, "n=2..8 to_0=-1 to_1=6")
    assert found["shape_tensors"] == ["to"]
    assert found["max"] == {"x": [8, 3], "to": [-1, 6]}
    assert profile(model, found["trtexec"]) == found
    assert not found["violations"]
    for contents in "2x4", "6":
        assert profile(model, f"--shapes=x:2x3,to:{contents}")["violations"]


def test_a_profile_serves_the_arms_behind_a_flag(graph):
    model = graph("""g (float[n] x, bool fine) => (float[?, ?] y)
        <int64[2] two = {-1, 2}, int64[2] three = {-1, 3}> {
        y = If(fine) <
            then_branch = a () => (float[?, ?] p) { p = Reshape(x, two) },
            else_branch = b () => (float[?, ?] q) { q = Reshape(x, three) }
        >
    }""")

    def outcome(text, **choices):
        found = symshape.contract(model, profile=text, **choices)
        entry = found["profile"]
        return entry["max"]["x"], bool(entry["violations"]), " ".join(found["warnings"])

    assert outcome("n=1..22") == ([18], False, "")
    assert outcome("n=1..22", assume="fine_0 == 1") == ([22], False, "")
    assert outcome("--shapes=x:5") == ([5], True, "")
    assert outcome("--shapes=x:4", assume="fine_0 == 0") == ([4], True, "")
    for text in "n=4", "--shapes=x:4":
        assert outcome(text)[:2] == ([4], False)
        assert "run only if fine_0" in outcome(text)[2]
