"""What the server refuses, and what becomes of its processes."""

import asyncio
import json
import signal
import socket
from contextlib import ExitStack, closing, suppress

import psutil
import pytest
from serving import Server, reply_on
from support import ENDLESS, cli, is_gone, wait_until

from fourops.cli import run
from fourops.web import pool, requests
from fourops.web.pool import Job, Pool

EASY = {"numbers": "4 6 = 24"}
HARD = {"numbers": ENDLESS, "timeout": requests.MOST_SECONDS, "memory": requests.MOST_MEMORY}
# One core and little memory, for tests that run several at once.
SLOW = HARD | {"numbers": "2 3 5 7 9 10 11 13 = 999983/7", "backend": "z3:model=steps:lemmas=off"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000", "Origin": "http://[::1]:8000"}, 200),
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test"}, 403),
        ({"Host": "localhost:80@example.test"}, 403),
        ({"Host": "example.test", "Origin": "http://example.test"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8001"}, 403),
    ],
    ids=str,
)
def test_only_its_own_host_and_origin_are_served(server, headers, status):
    assert server.send("POST", "/api/solve", json.dumps(EASY), **headers).status == status
    assert server.send("GET", "/", **headers).status == status


@pytest.mark.slow
def test_behind_a_proxy_an_allowed_host_and_its_origin_are_served(tmp_path):
    with Server(tmp_path, "--allow-host", "Puzzles.test", "--allow-host", "b.test") as server:
        for headers, status in [
            ({"Host": "puzzles.test", "Origin": "https://puzzles.test"}, 200),
            ({"Host": "b.test:8443", "Origin": "https://b.test:8443"}, 200),
            ({"Origin": "https://puzzles.test"}, 200),
            ({"Host": "puzzles.test", "Origin": "https://example.test"}, 403),
            ({"Host": "puzzles.test", "Origin": "https://puzzles.test.example.test"}, 403),
            ({"Host": "example.test", "Origin": "https://puzzles.test"}, 403),
        ]:
            reply = server.send("POST", "/api/solve", json.dumps(EASY), **headers)
            assert reply.status == status, headers
        assert server.host == "127.0.0.1"


@pytest.mark.parametrize("name", ["https://puzzles.test", "puzzles.test:8443", "*", ""])
def test_an_allowed_host_is_a_bare_name(name, capsys):
    assert run(["serve", "--port", "0", "--allow-host", name]) == 2
    assert "--allow-host cannot be" in capsys.readouterr().err


@pytest.mark.slow
def test_the_address_that_is_printed_for_all_of_ipv6_answers(tmp_path):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    with Server(tmp_path, "--host", "::") as server:
        assert server.post("solve", **EASY).status == 200


@pytest.mark.slow
def test_a_client_that_stalls_in_its_headers_is_dropped(server):
    with closing(server.connect()) as fresh, closing(server.connect()) as reused:
        fresh.connect()
        reused.request("GET", "/api/load")
        assert reply_on(reused).status == 200
        for connection in (fresh, reused):
            connection.sock.sendall(b"GET / HTTP/1.1\r\nHost: local")
        with server.asking("solve", **SLOW):
            assert [connection.sock.recv(1) for connection in (fresh, reused)] == [b"", b""]
            assert server.send("GET", "/api/load").json["running"] == 1


def test_the_page_may_load_nothing_from_elsewhere(server):
    assert "default-src 'self'" in server.send("GET", "/").headers["Content-Security-Policy"]
    for path in ("/docs", "/redoc", "/static/../app.py", "/static/%2e%2e/app.py"):
        assert server.send("GET", path).status == 404


@pytest.mark.parametrize(
    ("command", "field", "value"),
    [
        ("prove", "certificate", "proof.json"),
        ("certificate", "certificate", "proof.json"),
        ("prove", "theorem", "proof.v"),
        ("theorem", "theorem", "proof.v"),
        *(("compare", field, "file.csv") for field in ("file", "output", "plot")),
        *(("generate", field, "file.csv") for field in ("output", "exclude", "scheduler")),
        ("sheet", "output", "sheet.html"),
        ("generate", "jobs", 99),
        ("solve", "programs", {"mine": "dimacs:cadical"}),
        ("solve", "backend", "plugin"),
        ("solve", "backend", "plugin:Backend"),
        ("compare", "backends", "search, plugin"),
        ("compare", "backends", ["search", "search,plugin"]),
        ("compare", "backends", [f"z3:seed={n}" for n in range(requests.MOST_BACKENDS + 1)]),
        ("solve", "timeout", 0),
        ("solve", "timeout", requests.MOST_SECONDS + 1),
        ("solve", "memory", requests.MOST_MEMORY + 1),
        ("solve", "memory", "1T"),
        ("generate", "n", requests.MOST_PUZZLES + 1),
    ],
)
def test_files_schedulers_plug_ins_and_excess_are_refused(server, command, field, value):
    reply = server.post(command, game="komachi", **{field: value})
    assert (reply.status, reply.json["field"]) == (422, field)
    assert not list(server.folder.iterdir())


def test_a_body_must_be_small_and_json(server):
    too_long = {"Content-Length": str(requests.MOST_BODY_BYTES + 1)}
    assert server.send("POST", "/api/solve", **too_long).status == 413
    with closing(server.connect()) as connection:
        connection.putrequest("POST", "/api/solve")
        connection.putheader("Transfer-Encoding", "chunked")
        size = requests.MOST_BODY_BYTES + 1
        connection.endheaders(b"%x\r\n%s" % (size, b" " * size))
        assert reply_on(connection).status == 413
    as_text = {"Content-Type": "text/plain"}
    assert server.send("POST", "/api/solve", json.dumps(EASY), **as_text).status == 415


def test_a_reply_has_a_cap(monkeypatch):
    monkeypatch.setattr(requests, "MOST_REPLY_BYTES", 1000)
    reply = pool.begin(Job("reach", {"numbers": "2 3 5 7"}, 60, requests.MOST_MEMORY))
    assert reply.status == 422
    assert b"ask for less" in reply.body


def test_work_stops_when_its_client_leaves(server):
    def solvers():
        # Not just any new process: a worker that an earlier test stopped may be starting.
        with suppress(psutil.NoSuchProcess):
            return [each for each in server.descendants() if each.ppid() != server.process.pid]

    server.wait_for(running=0)
    with server.asking("compare", **HARD, backends="search"):
        (solver,) = wait_until(solvers)
        worker = solver.parent()
        assert server.post("solve", **EASY).json["status"] == "solved"
    wait_until(lambda: is_gone(solver) and is_gone(worker), requests.MOST_SECONDS / 2)
    server.wait_for(running=0)
    wait_until(lambda: len(server.descendants()) == requests.WORKERS)


@pytest.mark.slow
def test_long_jobs_leave_room_for_quick_ones(server):
    with ExitStack() as stack:
        for _ in range(requests.MOST_LONG_JOBS):
            stack.enter_context(server.asking("solve", **SLOW))
        server.wait_for(long=requests.MOST_LONG_JOBS)
        assert server.post("solve", **EASY).json["status"] == "solved"
        refused = server.post("solve", **SLOW)
        assert (refused.status, "Retry-After" in refused.headers) == (503, True)
        assert "long jobs" in refused.json["message"]
    server.wait_for(running=0)


@pytest.mark.slow
def test_workers_that_die_are_replaced(server):
    server.wait_for(running=0)
    workers = server.descendants()
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.kill()
    wait_until(lambda: all(map(is_gone, workers)))
    # On a loaded machine the new ones may start too slowly for the first request.
    statuses = []
    wait_until(lambda: statuses.append(server.post("solve", **EASY).status) or 200 in statuses)
    assert set(statuses) <= {200, 503}


def on_one_worker(scenario):
    async def ignore(_):
        pass

    async def main():
        with closing(Pool(size=1)) as pool:
            await pool.start()
            return await scenario(lambda job: pool.run(job, ignore))

    return asyncio.run(main())


@pytest.mark.parametrize(
    ("seconds", "memory", "words"),
    [(-requests.GRACE_SECONDS, requests.MOST_MEMORY, b"out of time"), (60, -(1 << 40), b"memory")],
)
def test_work_that_overruns_a_cap_is_killed(seconds, memory, words):
    reply = on_one_worker(lambda run: run(Job("solve", HARD, seconds, memory)))
    assert reply.status == 504
    assert words in reply.body


def test_the_queue_is_short_in_length_and_in_time(monkeypatch):
    monkeypatch.setattr(requests, "MOST_WAITING", 1)
    monkeypatch.setattr(requests, "MOST_WAIT_SECONDS", 0.2)

    async def scenario(run):
        job = Job("solve", HARD, 60, requests.MOST_MEMORY)
        first, waiting, extra = (asyncio.create_task(run(job)) for _ in range(3))
        assert (await extra).status == 503
        assert not waiting.done()
        assert (await waiting).status == 503
        assert not first.done()
        first.cancel()

    on_one_worker(scenario)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
def test_no_process_outlives_the_server(tmp_path, stop):
    with Server(tmp_path) as server, server.asking("compare", **HARD, backends="search") as asked:
        assert server.host == "127.0.0.1"
        wait_until(lambda: len(server.descendants()) > requests.WORKERS)
        descendants = server.descendants()
        server.process.send_signal(stop)
        wait_until(lambda: all(map(is_gone, descendants)), requests.MOST_SECONDS / 2)
        if stop == signal.SIGINT:
            assert reply_on(asked).status == 503
            assert server.process.wait(120) == 130


def test_a_port_that_is_taken_is_bad_input():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve --port", taken.getsockname()[1])
    assert done.returncode == 2
    assert "try another --host or --port" in done.stderr


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr("fourops.commands.find_spec", lambda _: None)
    assert run(["serve"]) == 2
    assert 'pip install ".[web]"' in capsys.readouterr().err
