"""Whatever a runtime does to its process, the caller gets a refusal and can go on."""

import os
from multiprocessing.connection import Connection

import pytest

from infer_rules import SymshapeError
from symshape.formats.onnx.runtime import ONNXRUNTIME
from symshape.formats.paddle.runtime import PADDLE
from symshape.runtimes import child as children


@pytest.mark.parametrize(
    ("call", "limits", "message"),
    [
        (["os:abort"], {}, "crashed"),
        (["time:sleep", 60], {"seconds": 1}, "ran out of time"),
        (["builtins:bytearray", 64 << 30], {}, "MemoryError"),
        (["no_such_module:run"], {}, "crashed (1)"),
    ],
)
def test_a_failure_is_a_refusal(call, limits, message):
    runtime = ONNXRUNTIME
    assert message in runtime.call(*call, **limits).message
    assert runtime.call("math:isqrt", 49) == 7


class Fatal:
    def __reduce__(self):
        return os.abort, ()


def test_a_crash_while_reading_a_call_does_not_import_the_runtime_again():
    server = ONNXRUNTIME.call("os:getppid")
    assert ONNXRUNTIME.call("builtins:id", Fatal()).crashed
    assert ONNXRUNTIME.call("os:getppid") == server


def die_after_the_first_write():
    """A long reply takes two writes, and a corrupted heap may fail between them."""
    write = Connection._send
    Connection._send = lambda *arguments: (write(*arguments), os.abort())
    return bytes(1 << 20)


def test_a_crash_in_the_middle_of_a_reply_is_a_refusal():
    assert ONNXRUNTIME.call(f"{__name__}:die_after_the_first_write").message.endswith("(-6)")
    assert ONNXRUNTIME.call("math:isqrt", 49) == 7


def test_a_restart_gives_a_new_process():
    runtime = ONNXRUNTIME
    before = runtime.call("os:getpid")
    assert runtime.call("os:getpid") == before
    runtime.restart()
    assert runtime.call("os:getpid") != before


def test_a_restart_can_import_the_runtime_again():
    server = ONNXRUNTIME.call("os:getppid")
    ONNXRUNTIME.restart(anew=True)
    assert ONNXRUNTIME.call("os:getppid") != server


def test_a_missing_runtime_gets_the_install_command(monkeypatch):
    monkeypatch.setattr(children, "find_spec", lambda name: None)
    with pytest.raises(SymshapeError, match="pip install paddlepaddle"):
        PADDLE.check_installed()


def test_calls_run_where_memory_cannot_be_limited(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("""
import resource

def refuse(which, limits):
    if which == resource.RLIMIT_AS:
        raise ValueError("not on this system")

resource.setrlimit = refuse
""")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert children.Child("math", "math", "").call("math:isqrt", 49) == 7
