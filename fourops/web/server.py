"""Listens on a socket, and starts and stops the workers along with the server."""

import asyncio
import socket
import sys
from collections.abc import Callable, Iterable
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from fourops.models.errors import InputError, quoted
from fourops.web import requests
from fourops.web.app import create_app
from fourops.web.guards import read_allowed_host
from fourops.web.pool import Pool

_SECONDS_TO_SAY_GOODBYE = 2
# There, Python's `select` fails on more than 512 sockets.
_MOST_CONNECTIONS_ON_WINDOWS = 500


class _Connection(H11Protocol):
    """Uvicorn's, which would wait for ever for the headers of a request."""

    _patience: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_a_request()
        if sys.platform == "win32" and len(self.connections) > _MOST_CONNECTIONS_ON_WINDOWS:
            transport.abort()

    def on_response_complete(self) -> None:
        self._expect_a_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._patience is not None:
            self._patience.cancel()
        super().connection_lost(exc)

    def _expect_a_request(self) -> None:
        if self._patience is not None:
            self._patience.cancel()
        self._patience = self.loop.call_later(requests.SECONDS_TO_ARRIVE, self._close_unless_busy)

    def _close_unless_busy(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


class _Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, pool: Pool, on_ready: Callable[[], None]) -> None:
        config = uvicorn.Config(
            app,
            http=_Connection,
            lifespan="off",
            ws="none",
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_SAY_GOODBYE,
        )
        super().__init__(config)
        self._pool = pool
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await self._pool.start()
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, so that running jobs get a reply and are not waited for.
        self._pool.close()
        await super().shutdown(sockets)


def serve(
    host: str, port: int, allowed_hosts: Iterable[str], on_ready: Callable[[str, bool], None]
) -> None:
    """Runs until a signal. `on_ready` gets the address, and whether other machines can reach it."""
    pool = Pool()
    app = create_app(pool, host, list(map(read_allowed_host, allowed_hosts)))
    with _listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ip_address(bound)
        if address.is_unspecified:
            # The name `localhost` may stand for the other version of IP, where nothing listens.
            host = "::1" if address.version == 6 else "127.0.0.1"
        name = f"[{host}]" if ":" in host else host
        server = _Server(
            app, pool, lambda: on_ready(f"http://{name}:{port}/", not address.is_loopback)
        )
        try:
            # The default loop on Windows prints a traceback when a client resets its connection.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                runner.run(server.serve([listener]))
        finally:
            pool.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {quoted(host)}, port {port}: {cause}; try another `host` or `port`"
        ) from None
    # Connections inherit it. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
