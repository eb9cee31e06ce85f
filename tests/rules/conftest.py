import pytest

from symshape.formats.paddle.runtime import PADDLE


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Some kernels spoil Paddle's later answers, so a failure must recur in a new process.

    One of oneDNN's leaves its layout behind, and others write or read out of bounds. The tests are
    seeded, so a fault of ours does recur.
    """
    try:
        return (yield)
    except Exception:
        if not any(mark.args == ("paddle",) for mark in item.iter_markers("needs")):
            raise
    # A new import takes seconds, which a run that has failed already need not spend.
    PADDLE.restart(anew=not item.session.testsfailed)
    return item.runtest()
