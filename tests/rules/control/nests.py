"""Random ONNX models in which branches, loops, scans and sequences hold each other.

Every tensor is a matrix. Most ops change only the number of rows, so that most runs succeed.
"""

from itertools import count

import numpy as np
from onnx import TensorProto, helper, numpy_helper

MATRIX, NUMBER, FLAG, SEQUENCE = KINDS = ("matrix", "number", "flag", "sequence")
_END = 2**63 - 1


def _typed(name, kind):
    if kind == SEQUENCE:
        return helper.make_tensor_sequence_value_info(name, TensorProto.FLOAT, None)
    if kind == MATRIX:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
    element = TensorProto.BOOL if kind == FLAG else TensorProto.INT64
    return helper.make_tensor_value_info(name, element, [2] if kind == "shape" else [])


class Graph:
    def __init__(self, random, outer=None):
        self.random, self.nodes, self.inputs = random, [], []
        self.depth = outer.depth + 1 if outer else 0
        self.numbers = outer.numbers if outer else count()
        self.pools = {kind: list(outer.pools[kind]) if outer else [] for kind in KINDS}

    def name(self):
        return f"v{next(self.numbers)}"

    def argument(self, kind):
        self.inputs.append(_typed(name := self.name(), kind))
        self.pools[kind].append(name)
        return name

    def op(self, kind, *inputs, **attributes):
        self.nodes.append(helper.make_node(kind, inputs, [name := self.name()], **attributes))
        return name

    def constant(self, value, dtype="int64"):
        return self.op("Constant", value=numpy_helper.from_array(np.array(value, dtype)))

    def pick(self, kind):
        """Mostly a recent value."""
        pool = self.pools[kind]
        return self.random.choice(pool[-2:] if self.random.random() < 0.6 else pool)

    def finished(self, results):
        outputs = [_typed(self.op("Identity", name), kind) for name, kind in results]
        return helper.make_graph(self.nodes, self.name(), self.inputs, outputs)

    def grow(self, steps):
        for _ in range(steps):
            if self.random.random() < (0.45, 0.3, 0.2, 0)[self.depth]:
                self.random.choice([self.branch, self.branch, self.loop, self.loop, self.other])()
            else:
                kind = self.random.choice([*KINDS, MATRIX])
                self.pools[kind].append(self.changed(self.pick(kind), kind))

    def changed(self, name, kind):
        return self.random.choice(getattr(self, f"{kind}_ops")(name))()

    # ---- plain ops

    def rows(self, x, start, end, step=1):
        bounds = [
            self.op("Unsqueeze", n, self.constant([0])) if type(n) is str else self.constant([n])
            for n in (start, end, 0, step)
        ]
        return self.op("Slice", x, *bounds)

    def small(self, lo=0, hi=3):
        return self.constant(self.random.randint(lo, hi))

    def matrix_ops(self, x):
        op, pick, number = self.op, self.pick, self.random.randint
        ops = [
            lambda: op("Concat", x, pick(MATRIX), axis=0),
            lambda: op("Concat", x, "y", axis=0),
            lambda: op("Pad", x, self.constant([number(1, 2), 0, 0, 0])),
            lambda: self.rows(op("Concat", x, "y", axis=0), -number(2, 5), _END),
            lambda: self.rows(x, number(1, 2), _END),
            lambda: self.rows(x, 0, pick(NUMBER)),
            lambda: self.rows(x, 0, _END, 2),
            lambda: op("Relu", x),
            lambda: op("Add", x, op("ReduceSum", pick(MATRIX), self.constant([0]))),
            lambda: op("Compress", x, self.over_half(x, [1]), axis=0),
            lambda: op("ConcatFromSequence", pick(SEQUENCE), axis=0),
            lambda: op("SequenceAt", pick(SEQUENCE), self.small(-1, 0)),
        ]
        risky = [
            lambda: op("Add", x, pick(MATRIX)),
            lambda: op("Transpose", x),
            lambda: op("Reshape", x, self.constant([2, -1])),
            lambda: op("Gather", x, op("Unsqueeze", pick(NUMBER), self.constant([0]))),
            lambda: op("SequenceAt", pick(SEQUENCE), pick(NUMBER)),
        ]
        return risky if self.random.random() < 0.12 else ops

    def over_half(self, x, axes):
        total = self.op("ReduceSum", x, self.constant(axes), keepdims=0)
        return self.op("Greater", self.op("Sin", total), self.constant(0.5, "float32"))

    def number_ops(self, n):
        op, pick = self.op, self.pick
        return [
            lambda: op("Add", n, self.small(1, 2)),
            lambda: op("Add", n, self.small(1, 2)),
            lambda: op("Sub", n, self.small(1, 2)),
            lambda: op("Add", n, pick(NUMBER)),
            lambda: op("Mul", n, self.constant(2)),
            lambda: op("Mod", n, self.small(2, 3)),
            lambda: op("Min", n, self.small(2, 5)),
            lambda: op("Gather", op("Shape", pick(MATRIX)), self.constant(0)),
            lambda: op("SequenceLength", pick(SEQUENCE)),
        ]

    def flag_ops(self, flag):
        op, pick = self.op, self.pick
        return [
            lambda: op("Less", pick(NUMBER), pick(NUMBER)),
            lambda: op("Less", pick(NUMBER), self.small(1, 6)),
            lambda: op("Equal", pick(NUMBER), self.small()),
            lambda: op("Not", op("Equal", pick(NUMBER), pick(NUMBER))),
            lambda: self.over_half(pick(MATRIX), [0, 1]),
            lambda: op("And", flag, pick(FLAG)),
            lambda: op("Not", flag),
        ]

    def sequence_ops(self, sequence):
        op, pick = self.op, self.pick

        def append():
            return op("SequenceInsert", sequence, pick(MATRIX))

        return [
            *[append] * 4,
            lambda: op("SequenceInsert", sequence, pick(MATRIX), self.small(-1, 1)),
            lambda: op("SequenceErase", append(), self.small(-1, 0)),
            lambda: op("SequenceErase", sequence),
            lambda: op("SequenceConstruct", pick(MATRIX), pick(MATRIX)),
            lambda: op("SplitToSequence", pick(MATRIX), self.small(1, 3)),
        ]

    # ---- ops with regions

    def add(self, kind, inputs, kinds, **attributes):
        names = [self.name() for _ in kinds]
        self.nodes.append(helper.make_node(kind, inputs, names, **attributes))
        for name, result in zip(names, kinds, strict=True):
            self.pools.get(result, []).append(name)

    def some_kinds(self):
        return self.random.choices([*KINDS, MATRIX, MATRIX], k=self.random.randint(1, 3))

    def branch(self):
        kinds, arms = self.some_kinds(), {}
        flag = self.changed(self.pick(FLAG), FLAG)
        for name in "then_branch", "else_branch":
            arm = Graph(self.random, self)
            arm.grow(self.random.randint(0, 3))
            arms[name] = arm.finished([(arm.changed(arm.pick(k), k), k) for k in kinds])
        self.add("If", [flag], kinds, **arms)

    def loop(self):
        random, kinds = self.random, self.some_kinds()
        initial = [self.pick(kind) for kind in kinds]
        if SEQUENCE in kinds and random.random() < 0.5:
            initial[kinds.index(SEQUENCE)] = self.op("SequenceEmpty")
        body = Graph(random, self)
        trip, going = body.argument(NUMBER), body.argument(FLAG)
        carried = [body.argument(kind) for kind in kinds]
        body.grow(random.randint(0, 3))
        results = []
        for name, kind in zip(carried, kinds, strict=True):
            name = name if random.random() < 0.75 else body.pick(kind)
            results.append((name if random.random() < 0.2 else body.changed(name, kind), kind))
        limit = self.op("Min", self.pick(NUMBER), self.constant(5))
        limit = random.choice(["n", "n", limit, self.small(0, 4)])
        enters = random.choice(["", "", self.pick(FLAG)])
        if (style := random.random()) < 0.35:
            going = body.changed(body.pick(FLAG), FLAG)
        elif style < 0.5:
            going = body.op("And", body.op("Less", trip, "n"), body.pick(FLAG))
            limit, enters = "", self.pick(FLAG)
        stacked = [(body.pick(NUMBER), NUMBER), (body.op("Shape", body.pick(MATRIX)), "shape")]
        stacked = random.sample(stacked, random.randint(0, 2))
        if random.random() < 0.1:  # with no trip, onnxruntime makes up the shape of these
            stacked.append((body.pick(MATRIX), MATRIX))
            limit, enters = self.op("Add", "n", self.constant(1)), ""
            limit = self.op("Max", limit, self.constant(1))
        graph = body.finished([(going, FLAG), *results, *stacked])
        self.add("Loop", [limit, enters, *initial], kinds + [None] * len(stacked), body=graph)

    def other(self):
        """A Scan over the rows of a matrix, or a SequenceMap."""
        body = Graph(self.random, self)
        first = body.argument(MATRIX)
        if self.random.random() < 0.5:
            body.grow(self.random.randint(0, 2))
            graph = body.finished([(body.changed(first, MATRIX), MATRIX)])
            self.add("SequenceMap", [self.pick(SEQUENCE)], [SEQUENCE], body=graph)
            return
        body.argument(MATRIX)
        body.grow(self.random.randint(0, 2))
        graph = body.finished([(body.op("Relu", first), MATRIX), (body.pick(MATRIX), MATRIX)])
        axes = [self.random.randint(-3, 2) for _ in range(2)]
        slices = self.op("Unsqueeze", self.pick(MATRIX), self.constant([self.random.randint(0, 1)]))
        self.add(
            "Scan",
            [self.pick(MATRIX), slices],
            [MATRIX, None],
            body=graph,
            num_scan_inputs=1,
            scan_input_axes=[axes[0] if self.random.random() < 0.3 else 0],
            scan_output_axes=axes[1:],
            scan_input_directions=[self.random.randint(0, 1)],
        )


def random_nest(random):
    """The inputs are x[a, c], y[b, c], the number n and the flag."""
    graph = Graph(random)
    graph.inputs = [
        helper.make_tensor_value_info("x", TensorProto.FLOAT, ["a", "c"]),
        helper.make_tensor_value_info("y", TensorProto.FLOAT, ["b", "c"]),
        _typed("n", NUMBER),
        _typed("flag", FLAG),
    ]
    graph.pools = {MATRIX: ["y", "x"], NUMBER: [graph.constant(0), "n"], FLAG: ["flag"]}
    graph.pools[SEQUENCE] = [graph.op("SequenceConstruct", "x")]
    graph.grow(random.randint(1, 2))
    random.choice([graph.branch, graph.loop, graph.loop])()
    graph.grow(random.randint(1, 3))
    return helper.make_model(
        graph.finished([(graph.pick(MATRIX), MATRIX)]),
        ir_version=9,
        opset_imports=[helper.make_opsetid("", 18)],
    )
