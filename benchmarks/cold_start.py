"""The query function's cold start, against the bare import of the libraries that it needs.

    python -m benchmarks.cold_start [--rounds 5]

It runs run.sh from the built bundle, with the dev template's variables, against the tests' stand-ins for AWS and Claude
and their OpenSearch (scripts/install-opensearch.sh). Lambda's own time to fetch and start the bundle is not in it.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from tests.support.environment import drop_real_accounts

_TARGET = 1.5
# What the process has imported by each point.
_TO_SERVE = "aws_lambda_powertools, aws_xray_sdk.core, boto3, chardet, fastapi, numpy, pydantic_settings, uvicorn"
_TO_ANSWER = f"{_TO_SERVE}, anthropic, onnxruntime, opensearchpy, tokenizers"
_LIBRARY = "benchmark"
_QUESTIONS = "What causes the tides?", "When do spring tides happen?"

Seconds = tuple[float, float]
"""By the clock, and of the function's processor time."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    drop_real_accounts()
    from tests.functions.deployment import Deployment
    from tests.infra.templates import synthesised
    from tests.support.media import SAMPLE_SCRIPT
    from tests.support.opensearch import proxied, start_early

    if start_early() is None:
        parser.error("OpenSearch is not installed. Run scripts/install-opensearch.sh.")
    synthesised()
    with tempfile.TemporaryDirectory() as folder, proxied() as search, Deployment(search, Path(folder)) as deployment:
        deployment.put(f"uploads/{_LIBRARY}/tides.vtt", SAMPLE_SCRIPT.read_bytes())
        deployment.settle()
        _round(deployment)  # Fills the disk's cache, and warms the stand-ins.
        runs = [_round(deployment) for _ in range(rounds)]

    print(f"Median of {rounds} rounds, in seconds. The target is {_TARGET} times the import.\n")
    print(f"{'':38}{'clock':>7}{'import':>8}{'ratio':>7}{'CPU':>9}{'import':>8}{'ratio':>7}")
    for name in runs[0]:
        row = ""
        for measure in 0, 1:
            ours, bare = (median(run[name][which][measure] for run in runs) for which in (0, 1))
            row += f"{ours:7.2f}{bare:8.2f}{ours / bare:7.2f}  "
        print(f"{name:38}{row}")


def _round(deployment: Any) -> dict[str, tuple[Seconds, Seconds]]:
    from tests.support.sse import chat

    query = deployment.functions["query"]
    to_serve, to_answer = _import(query, _TO_SERVE), _import(query, _TO_ANSWER)
    deployment.core.cache.clear(_LIBRARY)
    started = time.perf_counter()

    def so_far() -> Seconds:
        return time.perf_counter() - started, sum(psutil.Process(query.pid).cpu_times()[:2])

    query.serve()
    ready = so_far()
    with deployment.client(_LIBRARY) as client:
        started = time.perf_counter() - ready[0]  # Making the key is no part of it.
        marks = []
        for question in _QUESTIONS:
            reply = chat(client, question)
            marks.append(so_far())
            assert reply.citations
            assert reply.meta["notice"] is None
    query.stop()
    first, second = marks
    overhead = 2 * first[0] - second[0], 2 * first[1] - second[1]
    return {
        "ready for requests": (ready, to_serve),
        "first answer, by Claude": (first, to_answer),
        "the same, less a warm answer's time": (overhead, to_answer),
    }


def _import(query: Any, libraries: str) -> Seconds:
    """By the function's own Python, from its own bundle. Shutting down is not counted."""
    path = os.pathsep.join([query.variables["LAMBDA_TASK_ROOT"], query.variables["PYTHONPATH"]])
    script = f"import os, time, {libraries}; print(time.process_time(), flush=True); os._exit(0)"
    started = time.perf_counter()
    output = subprocess.check_output(["python", "-c", script], env=query.variables | {"PYTHONPATH": path})
    return time.perf_counter() - started, float(output)


if __name__ == "__main__":
    main()
