"""The `race` fixture: ours and its peers on the same data, each timed as a benchmark of its own."""

import resource
import time
import tracemalloc

import pytest
from numpy.testing import assert_allclose

SECONDS = 0.4  # spent on each contender, if one call takes less
_ours = {}


def cpu_time():
    """Of this process and its finished children. Unlike the clock, it ignores other programs."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@pytest.fixture
def race(benchmark, who):
    """Call with a group's name and its contenders, `overfit` among them; `who` is the one to time.

    `read` turns a contender's result into the figures that must agree with ours.
    """

    def run(group, contenders, read=lambda result: result, rtol=1e-6, atol=0.0, memory=True):
        call = contenders[who]
        for _ in range(2):  # a first call may be spent on imports
            start = cpu_time()
            result = call()
            if (once := cpu_time() - start) > 1:
                break
        if memory:
            tracemalloc.start()
            call()
            benchmark.extra_info["peak"] = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        benchmark.group, benchmark.extra_info["who"] = group, who
        benchmark.pedantic(
            call, rounds=max(int(SECONDS / once), 5 if once < 0.5 else 2 if once < 3 else 1)
        )
        if who == "overfit":
            _ours[group] = read(result)
        elif group not in _ours:
            _ours[group] = read(contenders["overfit"]())
        if who != "overfit":
            assert_allclose(read(result), _ours[group], rtol=rtol, atol=atol)
        return result

    return run
