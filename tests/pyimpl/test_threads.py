import signal
import threading

import pytest

from pyimpl.threads import run_tasks


@pytest.fixture
def ctrl_c_interrupts():
    """A job started in the background ignores the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c_interrupts")
@pytest.mark.parametrize("n_threads", [1, 2])
def test_ctrl_c_does_not_wait_for_a_long_step_and_no_further_one_is_taken(n_threads):
    may_end, has_ended, steps = threading.Event(), threading.Event(), []

    def task():
        steps.append(threading.current_thread())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        steps.append(may_end.wait(30))
        try:
            yield
            steps.append("further")
        finally:
            has_ended.set()

    with pytest.raises(KeyboardInterrupt):
        run_tasks([task()], n_threads, has_long_steps=True)
    (worker,) = steps
    may_end.set()
    assert has_ended.wait(30)
    assert steps == [worker, True]


@pytest.mark.parametrize("n_threads", [1, 3])
def test_an_error_in_a_task_reaches_the_caller(n_threads):
    with pytest.raises(IndexError):
        run_tasks([([][place] for place in [0]) for _ in range(4)], n_threads)
