"""How each tool is called, and how its answer is read.

A tool is a generator. It does its imports and yields; reads the file, infers, and yields whether it
finished; then yields its answer. Only the middle step is timed.
"""

import ast
import ctypes
import gc
import json
import os
import pkgutil
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from io import BytesIO
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryFile
from time import process_time
from typing import Any, NamedTuple

from .scoring import Answer

Steps = Iterator[Any]


def with_symshape(path: Path) -> Steps:
    import symshape

    for package in "constraints", "infer_rules", "symshape":
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            if not re.search(r"\.(__main__|compat|runtime|testing)\b", module.name):
                import_module(module.name)
    yield
    report = symshape.infer(path).to_dict()
    yield True
    entries = report["values"] | report["inputs"]
    yield Answer(
        {name: entry.get("shape") for name, entry in entries.items()},
        [fact["expr"] for fact in report["constraints"] + report["assumptions"]],
        list(report["definitions"].items()),
    )


def stored_in(model: Any) -> Answer:
    infos = [*model.graph.input, *model.graph.output, *model.graph.value_info]
    types = [(info.name, info.type.tensor_type) for info in infos]
    return Answer(
        {
            name: [
                d.dim_value if d.HasField("dim_value") else d.dim_param or None for d in t.shape.dim
            ]
            for name, t in types
            if t.HasField("shape")
        }
    )


def import_sympy() -> None:
    """With the modules that it would otherwise import while it is timed."""
    for module in "assumptions.wrapper", "physics.units", "tensor.tensor":
        import_module(f"sympy.{module}")


def with_onnx(path: Path) -> Steps:
    import onnx

    onnx.defs.get_schema("Add")  # The schemas are registered at their first use.
    yield
    model = onnx.shape_inference.infer_shapes(onnx.load(path), data_prop=True)
    yield True
    yield stored_in(model)


def with_onnxruntime(path: Path) -> Steps:
    import onnx
    from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

    onnx.defs.get_schema("Add")
    import_sympy()
    yield
    # Its `infer_shapes` does the same, but drops what it has found if it cannot finish.
    script = SymbolicShapeInference(2**31 - 1, auto_merge=True, guess_output_rank=False, verbose=0)
    finished = False
    script._preprocess(onnx.load(path))
    with suppress(Exception):
        while script.run_:
            finished = script._infer_impl()
    yield finished
    script._update_output_from_vi()
    yield stored_in(script.out_mp_)


def with_onnx_shape_inference(path: Path) -> Steps:
    import onnx
    import onnx_ir
    import onnx_shape_inference

    onnx.defs.get_schema("Add")
    import_sympy()
    onnx_shape_inference.registry.collect()
    yield
    model, finished = onnx_ir.load(path), False
    with suppress(Exception):
        finished = bool(onnx_shape_inference.infer_symbolic_shapes(model, warn_on_missing=False))
    yield finished
    values = [*model.graph.inputs, *(value for node in model.graph for value in node.outputs)]
    shaped = [value for value in values if value.shape is not None]
    yield Answer({x.name: [getattr(dim, "value", dim) for dim in x.shape] for x in shaped})


def printed_by_paddle(cpp_class: str, owner: object, offset: int = 0) -> str:
    """Paddle gives Python neither formulas nor constraints, so its C++ printers are called."""
    from paddle.base import libpaddle

    library = ctypes.CDLL(libpaddle.__file__)
    stream = ctypes.byref(ctypes.c_char.in_dll(library, "_ZSt4cout"))
    wrapped = ctypes.c_size_t.from_address(id(owner) + object.__basicsize__).value  # by pybind11
    with TemporaryFile("w+") as file:
        os.dup2(file.fileno(), 1)
        printer = library[f"_ZN6symbollsERSoRKNS_{len(cpp_class)}{cpp_class}E"]
        printer(stream, ctypes.c_void_p(wrapped + offset))
        library._ZNSo5flushEv(stream)
        file.seek(0)
        return file.read()


def paddle_answer(shapes: dict[str, Any], inputs: list[str], analysis: object) -> Answer:
    """A new symbol that Paddle's constraints equate with a formula counts as that formula."""
    text = printed_by_paddle("ConstraintsManager", analysis, offset=88)  # so in Paddle 3.3.1
    equal, broadcastable, above_one, _ = re.split(r"(?m)^.* Constraints.*:$", text)[1:]
    classes = [re.findall(r"\S.*", members) for members in re.findall(r"\{([^}]*)\}", equal)]
    pairs = [pair for members in classes for pair in permutations(members, 2)]
    conditions = [f"{one} == {other}" for one, other in pairs]
    conditions += [f"Broadcast({pair}) >= 0" for pair in re.findall(r"\[(.*)\]", broadcastable)]
    conditions += [f"{size} > 1" for size in re.findall(r"\S.*", above_one)]
    given = {size for name in inputs for size in shapes[name]}
    return Answer(
        shapes, conditions, [x for x in pairs if x[0].isidentifier() and x[0] not in given]
    )


def with_paddle(path: Path) -> Steps:
    os.environ["GLOG_minloglevel"] = "2"  # noqa: SIM112  (The pass would spend time on warnings.)
    warnings.simplefilter("ignore")
    import paddle
    from paddle.base.libpaddle import pir

    paddle.enable_static()
    program, passes, finished = paddle.static.Program(), paddle.pir.PassManager(), False
    yield
    paddle.base.core.deserialize_pir_program(str(path), program)
    pir.infer_symbolic_shape_pass(passes, program)
    with suppress(Exception):
        passes.run(program)
        finished = True
    yield finished
    analysis, shapes, inputs = pir.get_shape_constraint_ir_analysis(program), {}, []
    saved_ops = json.loads(path.read_bytes())["program"]["regions"][0]["blocks"][0]["ops"]
    for op, saved in zip(program.global_block().ops, saved_ops, strict=True):
        names = [f"%{result['%']}" for result in saved["O"]] if saved["#"] != "p" else []
        if op.name() == "pd_op.data":
            names = [op.attrs()["name"]]
            inputs += names
        for name, value in zip(names, op.results(), strict=False):
            with suppress(Exception):  # It infers on demand what the pass did not reach.
                text = printed_by_paddle(
                    "ShapeOrDataDimExprs", analysis.get_shape_or_data_for_var(value)
                )
                dims = ast.parse(re.match(r"shape(\[.*?\])", text)[1], mode="eval").body.elts
                shapes[name] = list(map(ast.unparse, dims))
    yield paddle_answer(shapes, inputs, analysis)


def with_torch(path: Path) -> Steps:
    """PyTorch worked out the shapes during export and stored them, so it only has to load them."""
    import torch

    sample, dynamic = (torch.ones(2),), ([torch.export.Dim.DYNAMIC],)
    file = BytesIO()
    torch.export.save(torch.export.export(torch.nn.ReLU(), sample, dynamic_shapes=dynamic), file)
    torch.export.load(file)  # Much is imported at the first call.
    yield
    program = torch.export.load(path)
    yield True
    values = {node.name: node.meta.get("val") for node in program.graph.nodes}
    shapes = {
        name: list(map(str, value.shape)) if isinstance(value, torch.Tensor) else []
        for name, value in values.items()
    }
    size = r"L\['args'\]\[(\d+)\]\.size\(\)\[(\d+)\]"
    conditions = [
        re.sub(size, lambda found: f"({shapes[f'args_{found[1]}'][int(found[2])]})", guard)
        for guard in program._guards_code
    ]
    for formula, bounds in program.range_constraints.items():
        if bounds.lower > 2:  # PyTorch's own check skips the others.
            conditions.append(f"{formula} >= {bounds.lower}")
        if bounds.upper.is_Integer:
            conditions.append(f"{formula} <= {bounds.upper}")
    yield Answer(shapes, conditions)


class Tool(NamedTuple):
    package: str
    suffixes: tuple[str, ...]
    steps: Callable[[Path], Steps]


TOOLS = {
    "symshape": Tool("symshape", (".onnx", ".json", ".pt2"), with_symshape),
    "ONNX's pass (C++)": Tool("onnx", (".onnx",), with_onnx),
    "onnxruntime's script": Tool("onnxruntime", (".onnx",), with_onnxruntime),
    "onnx-shape-inference": Tool("onnx_shape_inference", (".onnx",), with_onnx_shape_inference),
    "Paddle's pass (C++)": Tool("paddle", (".json",), with_paddle),
    "PyTorch's stored shapes": Tool("torch", (".pt2",), with_torch),
}


def attempt(tool: str, path: Path) -> tuple[Answer, float | None]:
    """The time includes the collection of the tool's garbage."""
    steps = TOOLS[tool].steps(path)
    next(steps)
    gc.collect()
    gc.freeze()
    start = process_time()
    finished = next(steps)
    gc.collect()
    seconds = process_time() - start
    return next(steps), seconds if finished else None
