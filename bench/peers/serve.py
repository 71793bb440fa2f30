"""Times the peers for the Go program: one JSON request a line, one reply each."""

import importlib
import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

from timing import Solver, Timed

solvers: dict[str, Solver] = {}


def memory(field: str) -> int:
    """Return a figure of this process, such as VmRSS, in bytes."""
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def timed(solve: Solver) -> Timed:
    start = time.perf_counter()
    answer = solve()
    seconds = time.perf_counter() - start
    return answer if isinstance(answer, Timed) else Timed(answer, seconds)


def first(name: str, function: str, inputs: dict[str, Any]) -> dict[str, Any]:
    """Set a solver up and run it once. Its memory is how far that raises the resident size."""
    import numpy as np  # here, so that a Python without it reports its peers as absent

    for key, value in inputs.items():
        if isinstance(value, dict) and "array" in value:
            inputs[key] = np.fromfile(value["array"]).reshape(value["shape"])
    module, _, attribute = function.partition(".")
    solvers[name] = getattr(importlib.import_module(module), attribute)(**inputs)

    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = memory("VmRSS")
    answer, seconds = timed(solvers[name])
    grown = memory("VmHWM") - before
    return {"answer": np.asarray_chkfinite(answer, dtype=float).ravel().tolist(), "seconds": seconds, "bytes": grown}


def again(name: str, shortest: float) -> dict[str, Any]:
    """Repeat a solver for at least the shortest time, and give its mean."""
    end = time.perf_counter() + shortest
    times = [timed(solvers[name]).seconds]
    while time.perf_counter() < end:
        times.append(timed(solvers[name]).seconds)
    return {"seconds": sum(times) / len(times)}


def main() -> None:
    # What the peers print must not mix with the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = first(**request) if "function" in request else again(**request)
        except ImportError:
            reply = {"absent": True}
        except Exception as error:  # noqa: BLE001 - a peer's failure is a result
            reply = {"error": str(error)[:200] or type(error).__name__}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
