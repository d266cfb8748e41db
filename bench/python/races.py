"""Times contenders that take turns, on the host or on a GPU."""

import time
from collections.abc import Callable
from typing import Any

Contender = Callable[[], object]

HEAD_START_CYCLES = 400_000  # a GPU idles this long before each call, so that neither's Python code is timed


def on_host(
    *contenders: Contender,
    rounds: int,
    seconds: float = 0,
    wait: Contender = lambda: None,
    clock: Callable[[], float] = time.perf_counter,
) -> list[list[float]]:
    """Microseconds for one call of each, in each round. A round repeats a call for about `seconds`, or makes one."""

    def timed(run: Contender, calls: int) -> float:
        wait()
        start = clock()
        for _ in range(calls):
            run()
        wait()
        return (clock() - start) / calls

    counts = [max(1, int(seconds / min(timed(run, 1), timed(run, 1)))) if seconds else 1 for run in contenders]
    samples: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for run, calls, times in zip(contenders, counts, samples, strict=True):
            times.append(timed(run, calls) * 1e6)
    return samples


def on_gpu(torch: Any, *contenders: Contender, rounds: int, head_start: int = HEAD_START_CYCLES) -> list[list[float]]:
    """The same between events on PyTorch's stream, after two rounds to warm up."""
    samples: list[list[float]] = [[] for _ in contenders]
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(2 + rounds):
        for run, times in zip(contenders, samples, strict=True):
            torch.cuda._sleep(head_start)
            start.record()
            run()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) * 1e3)
    return [times[2:] for times in samples]
