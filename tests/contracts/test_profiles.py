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
    assert command("contract", unet, "--profile", line) == (0, GOOD + "\n", "")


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
        ("x --minShapes=image:1x3x16x16", 2, "lacks --optShapes"),
        (GOOD.replace("1x3x16x16", "1x3x"), 2, "is no shape"),
        (GOOD.replace("image", "img"), 2, "no input 'img'"),
    ],
)
def test_a_bad_profile_gets_a_message(unet, command, text, status, message):
    found, out, err = command("contract", unet, "--profile", text)
    assert (found, out) == (status, "")
    assert message in err
