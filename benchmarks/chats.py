"""Whether 50 simultaneous chats on the laptop server all complete and are stored, and how long they take.

    python -m benchmarks.chats

`vidcite serve` runs in a process of its own, without its cache: once with the extractive answerer, and once with a
stand-in for Claude on loopback that takes two seconds to write.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice

import httpx2

from benchmarks.citations import QUESTIONS, add_sample
from tests.support import sse
from tests.support.claude import Block, ClaudeServer, Reply, pointer

CHATS = 50
WRITING_SECONDS = 2.0
WORDS = 40


@contextmanager
def serving(home: str, variables: Mapping[str, str]) -> Iterator[httpx2.Client]:
    settings = {"VIDCITE_HOME": home, "VIDCITE_CACHE_SECONDS": "0", "PYTHONUNBUFFERED": "1", **variables}
    command = [sys.executable, "-m", "vidcite", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            url = json.loads("".join(islice(server.stdout, 3)))["url"]
            with httpx2.Client(base_url=f"{url}v1/libraries/default/", timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def chat(client: httpx2.Client, question: str) -> sse.Streamed:
    return sse.read(client.post("chat", json={"question": question}).raise_for_status().text)


def is_stored(client: httpx2.Client, reply: sse.Streamed) -> bool:
    *_, answer = client.get(f"conversations/{reply.meta['conversation_id']}/messages").json()["messages"]
    ids = [[citation["id"] for citation in citations] for citations in (answer["citations"], reply.citations)]
    return bool(answer["content"] == reply.text and ids[0] == ids[1])


def measure(name: str, client: httpx2.Client) -> bool:
    chat(client, QUESTIONS[0])  # Loads the model and the SDK.
    start = time.perf_counter()
    for question in QUESTIONS:
        chat(client, question)
    alone = (time.perf_counter() - start) / len(QUESTIONS)

    start = time.perf_counter()
    with ThreadPoolExecutor(CHATS) as pool:
        replies = list(pool.map(partial(chat, client), islice(cycle(QUESTIONS), CHATS)))
    together = time.perf_counter() - start

    complete = sum(bool(each.citations) and not (each.meta["error"] or each.meta["notice"]) for each in replies)
    linked = sum(all(citation["source_urls"] for citation in each.citations) for each in replies)
    stored = sum(is_stored(client, reply) for reply in replies)
    print(
        f"{name}: {complete} of {CHATS} complete, {linked} with links, {stored} stored; one alone {alone:.2f} s, "
        f"all at once {together:.2f} s ({together / alone:.1f} times)"
    )
    return complete == stored == CHATS


def main() -> None:
    pause = partial(time.sleep, WRITING_SECONDS / WORDS)
    with tempfile.TemporaryDirectory() as home, ClaudeServer() as claude:
        add_sample(home)
        claude.script(Reply([Block((" word", pause) * WORDS, [pointer(0, 0, 1)])]))
        passed = []
        for answerer in ("extractive", "anthropic"):
            with serving(home, {**claude.environment, "VIDCITE_ANSWERER": answerer}) as client:
                passed.append(measure(answerer, client))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
