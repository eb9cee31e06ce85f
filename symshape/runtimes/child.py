"""Calling a runtime in a child process, so that a crash or a hang is only a refusal."""

from __future__ import annotations

import atexit
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from multiprocessing import Pipe
from os import environ
from typing import Any

from infer_rules import SymshapeError
from symshape.runtimes.results import Refusal

OP_SECONDS = 10
OP_BYTES = 2 << 30  # address space that one op may take, on top of the runtime's own

_DISTRIBUTIONS = {"onnxruntime": "onnxruntime", "paddle": "paddlepaddle"}
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Child:
    """A process that has imported a runtime."""

    def __init__(self, runtime: str) -> None:
        if find_spec(runtime) is None:
            package = _DISTRIBUTIONS[runtime]
            raise SymshapeError(f"{package} is not installed. Run: pip install {package}")
        self._runtime = runtime
        self._count = 0
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "symshape.runtimes.serving", runtime, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=environ | _ONE_THREAD,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        atexit.register(self._close)

    def call(
        self, function: str, *arguments: object, seconds: int = OP_SECONDS, memory: int = OP_BYTES
    ) -> Any:
        """What `.module:function` returns, or a Refusal. A limit of 0 is none."""
        reply = self._exchange(function, arguments, seconds, memory)
        if isinstance(reply, Refusal) and reply.crashed:
            # An earlier call may have corrupted the heap, so only a new process can tell.
            reply = self._exchange(function, arguments, seconds, memory)
        return reply

    def restart(self) -> None:
        """Forget whatever earlier calls did to the runtime."""
        self._exchange("", (), 0, 0)

    def _exchange(self, *request: object) -> Any:
        self._count += 1
        try:
            self._pipe.send((self._count, *request))
            while True:
                number, reply = self._pipe.recv()
                if number == self._count:
                    return reply
        except (EOFError, ConnectionError):
            hint = f'python -c "import {self._runtime}"'
            raise SymshapeError(f"{self._runtime} does not start. See why with: {hint}") from None

    def _close(self) -> None:
        self._pipe.close()
        self._process.kill()
        self._process.wait()


child = cache(Child)
