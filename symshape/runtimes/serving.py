"""The child's side. It imports a runtime once, and forks a new worker whenever one dies."""

from __future__ import annotations

import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from ctypes import c_int64
from importlib import import_module
from io import BytesIO
from mmap import mmap
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from symshape.runtimes.results import Refusal

_RUNTIME_BYTES = 2 << 30  # address space for the runtime's libraries and threads
_HUNG_UP, _RESTART = 100, 101  # exit codes


def _work(
    pipe: Connection[Any, Any], replies: Connection[Any, Any], current: c_int64, folder: str
) -> NoReturn:
    usual, hard = resource.getrlimit(resource.RLIMIT_AS)
    while True:
        try:
            message = BytesIO(pipe.recv_bytes())
        except (EOFError, ConnectionError):
            os._exit(_HUNG_UP)
        with message:
            # The number comes first, since a heap that a kernel has corrupted may fail on the rest.
            current.value = pickle.load(message)
            function, arguments, seconds, memory = pickle.load(message)
        if not function:
            os._exit(_RESTART)
        cap = memory + _RUNTIME_BYTES
        fits = memory and (usual == resource.RLIM_INFINITY or cap < usual)
        with suppress(ValueError, OSError):  # macOS refuses such a limit, so the call has none
            resource.setrlimit(resource.RLIMIT_AS, (cap if fits else usual, hard))
        module, name = function.split(":")
        run = getattr(import_module(module, folder), name)
        signal.alarm(seconds)
        try:
            reply = run(*arguments)
        except Exception as error:  # noqa: BLE001  (runtimes refuse with every kind of error)
            # A kernel that reads a stray size runs out of memory on one run, and not the next.
            is_stray = isinstance(error, MemoryError)
            reply = Refusal(f"{type(error).__name__}: {error}", crashed=is_stray)
        signal.alarm(0)
        replies.send((current.value, reply))


def serve(module: str, runtime: str, pipe: Connection[Any, Any]) -> None:
    import_module(module)
    sys.tracebacklimit = 0  # Paddle stores a stack trace with each op that it builds, slowly
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for fatal in (signal.SIGSEGV, signal.SIGFPE, signal.SIGABRT, signal.SIGBUS, signal.SIGINT):
        signal.signal(fatal, signal.SIG_DFL)  # Paddle's own handlers print a slow stack trace
    current = c_int64.from_buffer(mmap(-1, 8))  # the request in hand, shared with the worker
    while True:
        replies, its_end = Pipe(duplex=False)
        if not (worker := os.fork()):
            try:
                replies.close()
                _work(pipe, its_end, current, module.rpartition(".")[0])
            finally:
                os._exit(1)  # a normal exit would wait for threads that the fork did not copy
        its_end.close()
        # Only whole replies are passed on. The caller would wait for ever for the rest of a part.
        with replies, suppress(EOFError, OSError):
            while True:
                pipe.send_bytes(replies.recv_bytes())
        code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        if code == _HUNG_UP:
            return
        if code == -signal.SIGALRM:
            pipe.send((current.value, Refusal(f"{runtime} ran out of time")))
        else:
            pipe.send((current.value, Refusal(f"{runtime} crashed ({code})", crashed=True)))


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2], Connection(int(sys.argv[3])))
