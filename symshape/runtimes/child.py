"""Calling a runtime in a child process, so that a crash or a hang is only a refusal."""

from __future__ import annotations

import atexit
import pickle
import subprocess
import sys
from functools import cached_property
from importlib.util import find_spec
from io import BytesIO
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from os import environ
from typing import Any

from infer_rules import SymshapeError
from symshape.runtimes.results import Refusal

OP_SECONDS = 10
OP_BYTES = 2 << 30  # address space that one op may take, on top of the runtime's own

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Child:
    """A process that starts at the first call, and imports `module` once for all its workers.

    `package` is the library that the module needs, and `distribution` its name for pip.
    """

    def __init__(self, module: str, package: str, distribution: str) -> None:
        self._module, self._package, self._distribution = module, package, distribution
        self._count = 0

    def is_installed(self) -> bool:
        return find_spec(self._package) is not None

    def check_installed(self) -> None:
        if not self.is_installed():
            name = self._distribution
            raise SymshapeError(f"{name} is not installed. Run: pip install {name}")

    @cached_property
    def _pipe(self) -> Connection[Any, Any]:
        self.check_installed()
        pipe, theirs = Pipe()
        with theirs:
            arguments = [self._module, self._package, str(theirs.fileno())]
            process = subprocess.Popen(
                [sys.executable, "-m", "symshape.runtimes.serving", *arguments],
                pass_fds=[theirs.fileno()],
                env=environ | _ONE_THREAD,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        atexit.register(_close, pipe, process)
        return pipe

    def call(
        self, function: str, *arguments: object, seconds: int = OP_SECONDS, memory: int = OP_BYTES
    ) -> Any:
        """What `module:function` returns, or a Refusal. A limit of 0 is none.

        A module that starts with a dot lies beside the one that the process has imported.
        """
        reply = self._exchange(function, arguments, seconds, memory)
        if isinstance(reply, Refusal) and reply.crashed:
            # An earlier call may have corrupted the heap, so only a new process can tell.
            reply = self._exchange(function, arguments, seconds, memory)
        return reply

    def restart(self, *, anew: bool = False) -> None:
        """Forget whatever earlier calls did to the runtime.

        With `anew` it is also imported again, which takes seconds and puts it at other addresses.
        """
        if anew and "_pipe" in vars(self):
            vars(self).pop("_pipe").close()
        self._exchange("", (), 0, 0)

    def _exchange(self, *request: object) -> Any:
        self._count += 1
        message = BytesIO()
        pickle.dump(self._count, message)
        pickle.dump(request, message)
        try:
            self._pipe.send_bytes(message.getbuffer())
            while True:
                number, reply = self._pipe.recv()
                if number == self._count:
                    return reply
                if isinstance(reply, Refusal) and reply.crashed:
                    # A worker died between two calls, perhaps having read a part of this one.
                    vars(self).pop("_pipe").close()
                    self._pipe.send_bytes(message.getbuffer())
        except (EOFError, ConnectionError):
            hint = f'python -c "import {self._package}"'
            raise SymshapeError(f"{self._package} does not start. See why with: {hint}") from None


def _close(pipe: Connection[Any, Any], process: subprocess.Popen[bytes]) -> None:
    pipe.close()
    process.kill()
    process.wait()
