"""Mutated inputs end in an answer or in one of the package's own errors. Long runs stay tidy."""

import gc
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random
from threading import Event

import pytest
from hypothesis import settings

import symshape
from constraints.terms import interning
from symshape import FormulaError, OpInfo, SymshapeError
from symshape.support import progress
from tests.formats.models import onnx_model

EXAMPLES = Path(__file__).parents[1] / "examples"
TRIES = 25 * settings().max_examples
ODD = [
    None,
    True,
    -1,
    0,
    1,
    7,
    2**31,
    2**63,
    -(2**70),
    1.5,
    float("nan"),
    "",
    "x",
    [],
    {},
    [[]],
    [0],
]
CONTROL_FLOW = """(float[n, 4] x, int64 count, bool c) => (float[?, ?] y, float[?, ?, ?] all) {
    last, all = Loop(count, c, x) <body = b (int64 i, bool go, float[?, ?] v) => (bool on, float[?, ?] w, float[?, ?] s) {
        on = Identity(go)  w = Concat<axis = 0>(v, x)  s = Relu(x)
    }>
    parts = SplitToSequence<axis = 1>(last)
    y = If(c) <
        then_branch = t () => (float[?, ?] a) { a = ConcatFromSequence<axis = 0>(parts) },
        else_branch = e () => (float[?, ?] b) { b = Pad(x, pads) }>
}"""  # noqa: E501


def mutated_text(random, text, alphabet):
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(text) + 1)
        text = text[:at] + random.choice(["", *alphabet]) + text[at + random.randint(0, 3) :]
    return text


def test_formulas():
    random = Random(0)
    good = (
        "1 <= min(a, b//2) < 9 and (a % 32 in {0, 1} or not broadcast(a, b) == (a if b > 1 else 3))"
    )
    alphabet = [
        *"()[]{},.:=<>+-*/%01ab \0\n'\u00e9",
        "**",
        "//",
        "min",
        " if ",
        " in ",
        "9" * 30,
        "1e9",
    ]
    for _ in range(4 * TRIES):
        with suppress(FormulaError):
            assert str(symshape.parse_condition(mutated_text(random, good, alphabet)))


def test_signatures():
    random = Random(0)
    good = '(Tensor[] x, Scalar(int) k = -1, float[] a = {0, 1e3}, str s = "a") -> Tensor(y) inplace: (x -> y)'  # noqa: E501
    alphabet = [*'(){}[],="-> 1.', "none", "inf", "Tensor", "DataType", "Constant", "9" * 400]
    for _ in range(4 * TRIES):
        with suppress(SymshapeError):
            assert OpInfo(mutated_text(random, good, alphabet)).results is not None


def infer_or_refuse(content):
    with suppress(SymshapeError):
        report = symshape.infer(content)
        assert str(report) is not None and json.loads(report.to_json())
        assert symshape.annotate(content) and symshape.simplify(content)


def test_paddle_programs():
    random = Random(0)
    text = (EXAMPLES / "sampler.json").read_text()
    for _ in range(TRIES):
        document = json.loads(text)
        places = [(document, key) for key in document]
        for holder, key in places:
            if isinstance(inner := holder[key], dict | list):
                places += [
                    (inner, k) for k in (inner if type(inner) is dict else range(len(inner)))
                ]
        (holder, key), (other, other_key) = random.sample(places, 2)
        if random.random() < 0.2:
            del holder[key]
        else:
            holder[key] = random.choice([*ODD, *[json.loads(json.dumps(other[other_key]))] * 6])
        infer_or_refuse(json.dumps(document).encode())


def mutate_message(random, model):
    messages, places = [model], []
    for message in messages:
        for field, value in message.ListFields():
            places.append((message, field, value))
            if field.message_type:
                messages += value if field.is_repeated else [value]
    message, field, value = random.choice(places)
    similar = [
        v for _, f, v in places if f.type == field.type and f.is_repeated == field.is_repeated
    ]
    with suppress(TypeError, ValueError, AttributeError):  # protobuf itself refuses many
        if random.random() < 0.2:
            message.ClearField(field.name)
        elif not field.is_repeated:
            setattr(
                message, field.name, random.choice([random.choice(ODD), random.choice(similar)])
            )
        elif random.random() < 0.4:
            del value[random.randrange(len(value))]
        elif field.message_type:
            value.append(random.choice(value))
        else:
            value[random.randrange(len(value))] = random.choice([*ODD, *random.choice(similar)])


@pytest.mark.parametrize("name", ["unet", "control flow"])
def test_onnx_models(name):
    random = Random(0)
    good = symshape.annotate(
        EXAMPLES / "unet.onnx" if name == "unet" else onnx_model(CONTROL_FLOW, pads=[0, 1, 0, 1])
    )
    for _ in range(TRIES):
        model = type(good).FromString(good.SerializeToString())
        for _ in range(random.randint(0, 2)):
            mutate_message(random, model)
        content = bytearray(model.SerializeToString())
        if content and random.random() < 0.4:
            content[random.randrange(len(content))] = random.randrange(256)
        infer_or_refuse(bytes(content))


def test_the_contract_in_metadata():
    random = Random(0)
    model = symshape.annotate(EXAMPLES / "unet.onnx", assume=["h % 32 == 0", "w <= 2*h"])
    good = model.metadata_props[0].value
    for _ in range(TRIES // 2):
        model.metadata_props[0].value = mutated_text(random, good, [*'{}[]",:hw01<=%', "null"])
        infer_or_refuse(model)


def variant(number):
    """A model whose symbols and formulas no other number has."""
    build = symshape.Builder()
    x = build.input("x", [1, 1, f"h{number}"])
    y = build.op("onnx.MaxPool", x, kernel_shape=[2], strides=[2], results=1)
    for start in range(4):
        y = build.op("onnx.Slice", y, starts=[start], ends=[number + 99], axes=[2])
    build.output(build.op("onnx.Add", x, y), "y")
    return symshape.infer(build.program).to_json()


def test_analyses_in_separate_threads_agree_with_those_in_one():
    with ThreadPoolExecutor(8) as pool:
        reports = list(pool.map(variant, [number // 4 for number in range(96)]))
    assert reports == [variant(number // 4) for number in range(96)]


def live_formulas():
    for _ in range(6):
        gc.collect()
        interning.sweep()
    return sum(type(item) is symshape.DimExpr for item in gc.get_objects())


def test_the_caches_are_full_after_a_few_hundred_models():
    counts = []
    for start in (2000, 2300):
        for number in range(start, start + 300):
            variant(number)
        counts.append(live_formulas())
    assert counts[1] <= 1.02 * counts[0]


def test_nothing_outlives_its_model_but_the_bounded_caches():
    def uncached_formulas():
        gc.collect()  # a finished analysis has caches of its own
        caches = [item for item in gc.get_objects() if type(item).__name__ == "_lru_cache_wrapper"]
        for cache in caches:
            if cache.__module__.startswith(("constraints", "infer_rules.core.corners")):
                assert cache.cache_info().maxsize or cache.cache_info().currsize <= 1
                cache.cache_clear()
        return live_formulas()

    variant(1000)
    before = uncached_formulas()
    for number in range(1001, 1021):
        variant(number)
    assert uncached_formulas() <= before


def test_long_work_shows_a_line_and_clears_it(monkeypatch, capsys):
    monkeypatch.setattr(progress, "enabled", True)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    asked = Event()
    with progress.stage(lambda: asked.set() or "working"):
        asked.wait()
    assert capsys.readouterr().err.startswith("\rworking (")


FINDING_AT_ONCE = """
import sys
from concurrent.futures import ThreadPoolExecutor
from infer_rules.core import registry

def found(name):
    return repr(registry.find_rule(name))

sys.setswitchinterval(1e-6)
names = [name for name in registry._indexed_names() if name.startswith("onnx.") for _ in range(4)]
with ThreadPoolExecutor(8) as pool:
    assert list(pool.map(found, names)) == list(map(found, names))
"""


def test_a_thread_never_takes_a_rule_from_a_module_that_is_still_loading():
    subprocess.run([sys.executable, "-c", FINDING_AT_ONCE], check=True)
