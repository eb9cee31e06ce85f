"""Generated code in either language, behind the Python one's interface."""

import ctypes
import re
import subprocess

import symshape


class RefusedError(Exception):
    pass


def in_python(model, folder, **choices):
    namespace = {}
    exec(symshape.codegen(model, "python", **choices), namespace)

    def shapes(inputs, contents=None):
        try:
            found = namespace["shapes"](inputs, contents)
        except namespace["ContractError"] as error:
            raise RefusedError(str(error)) from None
        # An upper bound becomes a range, so that tests can tell it from a size.
        return {
            name: shape and tuple(s if type(s) is int or s is None else range(s + 1) for s in shape)
            for name, shape in found.items()
        }

    return shapes


def in_c(model, folder, **choices):
    source = symshape.codegen(model, "c", **choices)
    name = folder / f"shapes{len(list(folder.iterdir()))}"
    name.with_suffix(".c").write_text(source)
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-ftrapv", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "-o", name, name.with_suffix(".c")], check=True)
    library = ctypes.CDLL(name)
    input_count, result_count, max_rank = map(int, re.findall(r"= (\d+)", source)[:3])
    integers = ctypes.POINTER(ctypes.c_int64)

    class Input(ctypes.Structure):
        _fields_ = (("rank", ctypes.c_int), ("shape", integers), ("contents", integers))

    class Shape(ctypes.Structure):
        _fields_ = (
            ("rank", ctypes.c_int),
            ("sizes", ctypes.c_int64 * max_rank),
            ("exact", ctypes.c_ubyte * max_rank),
        )

    def names(table, count):
        return [text.decode() for text in (ctypes.c_char_p * count).in_dll(library, table)]

    def array(items):
        return None if items is None else (ctypes.c_int64 * len(items))(*items)

    def size(result, axis):
        number = result.sizes[axis]
        return number if result.exact[axis] else None if number < 0 else range(number + 1)

    def shapes(inputs, contents=None):
        given = [
            Input(
                len(inputs[n]) if n in inputs else -1,
                array(inputs.get(n)),
                array((contents or {}).get(n)),
            )
            for n in names("model_input_names", input_count)
        ]
        results, why = (Shape * result_count)(), ctypes.c_char_p()
        if status := library.model_shapes(
            (Input * input_count)(*given), results, ctypes.byref(why)
        ):
            raise RefusedError(f"{why.value.decode()} (status {status})")
        return {
            name: None if r.rank < 0 else tuple(size(r, axis) for axis in range(r.rank))
            for name, r in zip(names("model_result_names", result_count), results, strict=True)
        }

    return shapes
