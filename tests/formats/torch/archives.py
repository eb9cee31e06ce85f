"""Writing small archives by hand, so that the reader's tests need no PyTorch."""

import io
import json
import re
import struct
import zipfile

FLOAT, INT64 = 7, 5


def tensor(name):
    return {"as_tensor": {"name": name}}


def sym_int(name):
    return {"as_sym_int": {"as_name": name}}


def sizes(*items):
    return {"as_sym_ints": [{"as_name" if type(x) is str else "as_int": x} for x in items]}


def tensor_type(shape, dtype=FLOAT, strides=(), offset=0):
    def size(x):
        """A name in a formula becomes a symbol, as `srepr` writes it."""
        text = re.sub(r"\b[su][0-9]+", r"Symbol('\g<0>', integer=True)", str(x))
        return {"as_int": x} if type(x) is int else {"as_expr": {"expr_str": text}}

    layout = dict(strides=[*map(size, strides)], storage_offset=size(offset))
    return dict(dtype=dtype, sizes=[*map(size, shape)], **layout)


def spelled(x):
    """A string is a tensor's name, and an int a literal."""
    return tensor(x) if type(x) is str else {"as_int": x} if type(x) is int else x


def node(target, output, /, metadata=None, **arguments):
    return dict(
        target=target if target.startswith("_operator") else f"torch.ops.{target}",
        inputs=[dict(name=key, arg=spelled(x), kind=1) for key, x in arguments.items()],
        outputs=[spelled(output)] if output else [],
        metadata=metadata or {},
        name=output if type(output) is str else None,
    )


def graph(inputs, nodes, outputs, types=None):
    ends = dict(inputs=[*map(spelled, inputs)], outputs=[*map(spelled, outputs)])
    return dict(**ends, nodes=nodes, tensor_values=types or {})


def branch(kind, *children, context="null"):
    """A container among the arguments, or with no kind an input."""
    return dict(type=kind, context=context, children_spec=[*children])


def entries(inputs, nodes, output, buffers=None, claims=None, guards=(), ranges=None):
    """`buffers` holds lists of integers. Each is stored as a view of every other element."""
    buffers = buffers or {}
    stored = {name: tensor_type([len(x)], INT64, [2], 1) for name, x in buffers.items()}
    specs = [{"buffer": dict(arg={"name": name}, buffer_name=name)} for name in buffers]
    specs += [{"user_input": {"arg": tensor(name)}} for name in inputs]
    module = dict(
        graph=graph([*buffers, *inputs], nodes, [output], stored | inputs | (claims or {})),
        signature=dict(input_specs=specs, output_specs=[{"user_output": {"arg": tensor(output)}}]),
    )
    leaves = [branch(None) for _ in inputs]
    tree = branch("builtins.tuple", branch("builtins.tuple", *leaves), branch("builtins.dict"))
    call = dict(in_spec=json.dumps([1, tree]), forward_arg_names=[*inputs])
    module["module_call_graph"] = [dict(fqn="", signature=call)]
    document = dict(
        graph_module=module,
        guards_code=[*guards],
        range_constraints={k: dict(min_val=a, max_val=b) for k, (a, b) in (ranges or {}).items()},
        schema_version=dict(major=8, minor=20),
    )
    config = {n: dict(path_name=n, use_pickle=False, tensor_meta=stored[n]) for n in buffers}
    return {
        "archive_format": b"pt2",
        "models/model.json": document,
        "data/weights/model_weights_config.json": {"config": config},
        **{
            f"data/weights/{name}": b"".join(struct.pack("<qq", 99, item) for item in items)
            for name, items in buffers.items()
        },
    }


def zipped(files, top="model/"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(top + name, content if type(content) is bytes else json.dumps(content))
    return file.getvalue()


def halves():
    """Folds a batch of signals into pairs, and reads a stored size."""
    origin = dict(
        nn_module_stack="L__self__,,Net;L__self__fold,fold,Fold",
        stack_trace='File "/src/net.py", line 7, in forward\n'
        '  File "/lib/site-packages/torch/_tensor.py", line 9, in view\n'
        '  File "<eval_with_key>.3", line 5, in forward\n',
    )
    nodes = [
        node("aten.sym_size.int", sym_int("batch"), self="x", dim=0),
        node("aten.view.default", "pairs", origin, self="x", size=sizes("batch", -1, 2)),
        node("aten.add.Tensor", "shifted", self="table", other=sym_int("batch")),
        node("aten.cat.default", "y", tensors={"as_tensors": [{"name": "pairs"}] * 2}),
    ]
    inputs = dict(x=tensor_type(["s7", "s3"]), mask=tensor_type(["s7", 4]))
    guards = ["(L['x'].size()[1] % 4) == 0", "L['mask'].size()[0] == L['x'].size()[0]"]
    ranges = dict(s7=(2, 8), s3=(2, None))
    claims = dict(pairs=tensor_type(["s7", "FloorDiv(s3, Integer(2))", 2]))
    return entries(inputs, nodes, "y", dict(table=[3, 5]), claims, guards, ranges)


def tensors(*names):
    return {"as_tensors": [{"name": name} for name in names]}


def region(inputs, nodes, outputs, types=None, single=False):
    found = graph(inputs, nodes, outputs, types) | dict(is_single_tensor_return=single)
    return {"as_graph": {"graph": found}}


def higher_order(kind, outputs, *arguments):
    found = node(
        f"higher_order.{kind}", outputs[0], **{f"a{i}": x for i, x in enumerate(arguments)}
    )
    return found | dict(outputs=[*map(tensor, outputs)])
