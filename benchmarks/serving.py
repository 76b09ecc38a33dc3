"""How quickly `fourops serve` answers a player, and 20 clients alone or beside a hard puzzle.

python benchmarks/serving.py [SECONDS]    # with 0, only the player
"""

import asyncio
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from statistics import median, quantiles
from typing import Any

CLIENTS = 20
GOAL_MILLISECONDS = 200
ROUNDS = 100
GOAL_MILLISECONDS_IN_PLAY = 100
# The target is just under the product of all the numbers, and far above anything else they make.
# No bound of search sees that, so it keeps every core busy.
IMPOSSIBLE = {"numbers": [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31], "target": 199_999_999_949}
COUNTDOWN_TILES = [*range(1, 11), *range(1, 11), 25, 50, 75, 100]

Post = Callable[[str, dict[str, Any]], Awaitable[tuple[int, Any]]]


def ordinary_request(chance: random.Random) -> tuple[str, dict[str, Any]]:
    """A third each: a Countdown round to solve, and a 24 hand to solve or to count or rate."""
    kind = chance.randrange(3)
    if kind == 0:
        numbers, target = chance.sample(COUNTDOWN_TILES, 6), chance.randrange(100, 1000)
        return "solve", {"game": "countdown", "numbers": numbers, "target": target}
    command = "solve" if kind == 1 else chance.choice(["count", "rate"])
    return command, {"game": "24", "numbers": chance.choices(range(1, 14), k=4)}


@asynccontextmanager
async def connected(port: int) -> AsyncIterator[Post]:
    """Bare HTTP: the clients share the server's cores, and a full client costs more than it."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def post(command: str, keywords: dict[str, Any]) -> tuple[int, Any]:
        body = json.dumps(keywords)
        writer.write(
            f"POST /api/{command} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
            f"Content-Type: application/json\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
        length = int(head.partition("content-length:")[2].split()[0])
        return int(head.split()[1]), json.loads(await reader.readexactly(length))

    with closing(writer):
        yield post


async def ordinary_client(port: int, seed: int, until: float) -> list[tuple[float, bool]]:
    """Asks without a pause. For each request: milliseconds, and whether it got a verdict."""
    chance, timed = random.Random(seed), []
    async with connected(port) as post:
        while (started := time.perf_counter()) < until:
            status, reply = await post(*ordinary_request(chance))
            is_verdict = status == 200 and reply["status"] != "unknown"
            timed.append(((time.perf_counter() - started) * 1000, is_verdict))
    return timed


async def hard_client(port: int, outcomes: Counter[str]) -> None:
    async with connected(port) as post:
        while True:
            _, reply = await post("solve", IMPOSSIBLE | {"timeout": 60, "memory": "2G"})
            outcomes[reply.get("message") or reply["status"]] += 1


async def measure(port: int, seconds: float, *, with_hard_puzzle: bool) -> bool:
    outcomes = Counter[str]()
    hard = asyncio.create_task(hard_client(port, outcomes)) if with_hard_puzzle else None
    until = time.perf_counter() + seconds
    clients = await asyncio.gather(*(ordinary_client(port, n, until) for n in range(CLIENTS)))
    if hard is not None and not hard.cancel():
        hard.result()
    times = [milliseconds for client in clients for milliseconds, _ in client]
    errors = sum(not is_verdict for client in clients for _, is_verdict in client)
    slow = quantiles(times, n=20)[-1]
    beside = f"the impossible puzzle {dict(outcomes) or '(still running)'}" if hard else "nothing"
    figures = f"{len(times) / seconds:.0f} | {median(times):.0f} | {slow:.0f} | {max(times):.0f}"
    print(f"| {beside} | {figures} | {errors} |", flush=True)
    return not errors and slow < GOAL_MILLISECONDS


async def play_round(post: Post, puzzle: dict[str, Any], times: dict[str, list[float]]) -> None:
    """A first move at a guess, and then hints to the end, each asked for and played."""

    async def timed(kind: str, **keywords: Any) -> dict[str, Any]:
        started = time.perf_counter()
        status, board = await post("play", puzzle | keywords)
        times[kind].append((time.perf_counter() - started) * 1000)
        if status != 200:
            sys.exit(f"{puzzle | keywords}: {board['message']}")
        return board

    board = await timed("move", key="+", tiles=[0, 1])
    while not board["is_won"]:
        advice = (await timed("hint", moves=board["moves"], advise=True))["advice"]
        board = await timed("move", moves=advice["moves"])


async def measure_play(port: int, game: str) -> bool:
    times: dict[str, list[float]] = {"move": [], "hint": []}
    async with connected(port) as post:
        _, dealt = await post("generate", {"game": game, "n": ROUNDS, "seed": 1, "shuffle": True})
        for each in dealt:
            puzzle = {"game": game, "numbers": each["numbers"], "target": each["target"]}
            await play_round(post, puzzle, times)
    for kind, taken in times.items():
        figures = f"{len(taken)} | {median(taken):.1f} | {max(taken):.1f}"
        print(f"| a {kind} in {game} | {figures} |", flush=True)
    return max(map(max, times.values())) < GOAL_MILLISECONDS_IN_PLAY


def main() -> None:
    seconds = float(sys.argv[1]) if sys.argv[1:] else 15
    command = [sys.executable, "-P", "-m", "fourops", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])
            print("| one player asks for | requests | median ms | longest ms |")
            print("| --- " * 4 + "|")
            met = [asyncio.run(measure_play(port, game)) for game in ("24", "countdown")]
            if seconds:
                print("\n| beside | requests a second | median ms | 95% ms | longest ms | errors |")
                print("| --- " * 6 + "|")
                for is_hard in (False, True):
                    met.append(asyncio.run(measure(port, seconds, with_hard_puzzle=is_hard)))
        finally:
            server.terminate()
    if not all(met):
        sys.exit(
            f"missed: each move and hint within {GOAL_MILLISECONDS_IN_PLAY} ms; "
            f"under load no errors, and 95% of the replies within {GOAL_MILLISECONDS} ms"
        )


if __name__ == "__main__":
    main()
