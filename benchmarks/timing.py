"""Side-by-side timing for the benchmarks."""

import resource
from collections.abc import Callable
from typing import Any

from threadpoolctl import threadpool_limits


def get_cpu_seconds() -> float:
    """Return the CPU time of this process and of its terminated children."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure_min_cpu_time(function: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """Return the minimum CPU time of `function()` with one BLAS thread, and its result."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start_time = get_cpu_seconds()
            result = function()
            times.append(get_cpu_seconds() - start_time)
    return min(times), result
