"""The live programs with which `to_static` trains: forward, backward, and the two as one."""

import pickle

import numpy as np
import pytest

import symshape
from symshape.runtimes.comparing import Comparison
from symshape.runtimes.results import observed
from tests.rules.harness import checked_in_programs, needs_paddle

pytestmark = needs_paddle
SHAPES = {"x": "batch,4"}


def plain(paddle, layer, x):
    return paddle.nn.functional.layer_norm(layer(x), 4)  # it leaves out optional operands


def branching(paddle, layer, x):
    y = paddle.tanh(layer(paddle.concat([x, x]))) if x.mean() > 0 else x * 2
    return y + x.sum()


def looping(paddle, layer, x):
    y = x
    for _ in range(x.shape[0]):
        y = paddle.sin(layer(y)) if y.mean() > 0 else y * 2
    return y


def growing(paddle, layer, x):
    y = x
    for _ in range(x.shape[0]):
        y = paddle.concat([paddle.sin(layer(y)), x])
    return y


def programs_for(step):
    import paddle

    class Net(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.layer = paddle.nn.Linear(4, 4)

        def forward(self, x):
            return step(paddle, self.layer, x)

    paddle.disable_static()
    spec = paddle.static.InputSpec([None, 4], "float32", "x", stop_gradient=False)
    net = paddle.jit.to_static(Net(), input_spec=[spec], full_graph=True)
    x = paddle.ones([2, 4])
    x.stop_gradient = False
    return net.forward.get_concrete_program(x, is_train=True)[1].train_program


@pytest.fixture(scope="module", params=[plain, branching, looping, growing])
def training(request):
    return programs_for(request.param)


def unknown_values(program):
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    answers = map(analysis.get_shape_or_data, program.values())
    return [answer for answer in answers if isinstance(answer, symshape.Unknown)]


@pytest.mark.parametrize("part", ["forward_program", "backward_program", "program"])
def test_every_value_is_known_and_the_program_stays_as_it_was(training, part):
    live = getattr(training, part)
    before = str(live)
    assert unknown_values(symshape.load(live)) == []
    assert str(live) == before


def test_keyword_arguments_are_the_inputs(training):
    backward = training.backward_program
    assert set(symshape.load(backward).inputs) == set(backward.global_block().kwargs())


def test_the_whole_program_gives_each_gradient_its_primals_shape(training):
    outputs = symshape.infer(training.program, shapes=SHAPES).to_dict()["outputs"]
    shapes = [entry["shape"] for name, entry in outputs.items() if name.startswith("grad_output")]
    assert sorted(shapes, key=str) == [["batch", 4], [4, 4], [4]]


def test_a_branch_and_its_gradient_take_the_same_arm():
    report = symshape.infer(programs_for(branching).program, shapes=SHAPES).to_dict()
    (flag,) = [name for name in report["symbols"] if name.startswith("flag")]
    assert report["outputs"]["output_0"]["shape"] == [f"2*batch if {flag} == 1 else batch", 4]
    assert report["assumptions"] == report["constraints"] == []


def test_a_saved_size_that_differs_from_trip_to_trip_is_not_taken_from_one_trip():
    program = symshape.load(programs_for(growing).program)
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    push, pop = [op for op in program.walk() if op.name.startswith("cf.tuple_")]
    pushed = [analysis.get_shape_or_data(value) for value in push.operands[1:]]
    popped = [analysis.get_shape_or_data(value) for value in pop.results]
    assert any("trip" in repr(value) for value in pushed)
    assert [("trip" in repr(x)) for x in pushed] == [("saved" in repr(x)) for x in popped]
    assert all(x == y for x, y in zip(pushed, popped, strict=True) if "trip" not in repr(x))


def test_a_backward_program_can_be_pickled_but_not_written(training):
    program = pickle.loads(pickle.dumps(symshape.load(training.backward_program)))
    assert unknown_values(program) == []
    with pytest.raises(symshape.ModelError, match="keyword arguments"):
        symshape.annotate(training.backward_program)


def differentiated_flow(paddle):
    """A branch that may double the rows, then a loop that adds rows. It gives what to fetch."""
    x = paddle.static.data("x", [-1, 4])
    x.stop_gradient = False
    y = paddle.static.nn.cond(x.mean() > 0, lambda: paddle.concat([x, x.sin()]), lambda: x * 2)
    _, z = paddle.static.nn.while_loop(
        lambda i, z: i < 3,
        lambda i, z: (i + 1, paddle.concat([z.tanh(), x])),
        [paddle.zeros([], "int64"), y],
    )
    wanted = [z, *paddle.static.gradients(z.sum(), [x])]
    for number, value in enumerate(wanted):
        paddle._C_ops.set_persistable_value(paddle.assign(value), f"wanted{number}")
    return wanted


@checked_in_programs(
    "cf.stack_create", "cf.tuple_push", "cf.tuple_pop", "cf.has_elements", "builtin.flag"
)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_gradients_of_a_branch_and_a_loop_agree_with_a_run(sign):
    import paddle

    from symshape.formats.paddle.runtime.ops import static_program

    with static_program(paddle.pir.Program()) as live:
        wanted = differentiated_flow(paddle)
        program = symshape.load(live)
        feed = {"x": np.full((5, 4), sign, "float32")}
        run = paddle.static.Executor(paddle.CPUPlace()).run(feed=feed, fetch_list=wanted)
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    flag = next(iter(analysis.refinement().fresh))
    comparison = Comparison({"x_0": 5, flag: int(sign > 0)})
    for value, real in zip(program.block.results, run, strict=True):
        comparison.check(value.name, analysis.refined(value), observed(real))
    assert (comparison.shapes_compared, comparison.skipped) == (2, 0)


def test_the_models_own_inputs_come_first_whatever_their_addresses(training):
    names = list(symshape.load(training.backward_program).inputs)
    own = [name for name in names if not name.startswith(("middle_", "output_"))]
    assert own and names[: len(own)] == sorted(own)
    assert names[-1] == "output_grad_0"
