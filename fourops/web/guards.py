"""What every request passes before it reaches a route."""

import asyncio
import re
from collections.abc import Collection
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fourops.models.errors import InputError, quoted
from fourops.web import requests
from fourops.web.answers import JSON, Reply, refusal

_LOOPBACK = frozenset(("localhost", "127.0.0.1", "::1"))
_HOST = re.compile(r"(?:\[([0-9a-f.]*:[0-9a-f.]*:[0-9a-f:.]*)\]|([\w.-]+))(?::\d+)?")
_HEADERS = {
    # The printable sheet carries its own styles. Nothing else is inline, or comes from elsewhere.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    # The page's modules must all come from one release.
    "Cache-Control": "no-cache",
}
_TOO_LARGE = refusal(
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    f"the request is over {requests.MOST_BODY_BYTES >> 20} MiB; send less",
)


def as_response(reply: Reply) -> Response:
    is_busy = reply.status == HTTPStatus.SERVICE_UNAVAILABLE
    headers = {"Retry-After": str(requests.MOST_WAIT_SECONDS)} if is_busy else None
    return Response(reply.body, reply.status, headers, reply.media_type)


def read_allowed_host(name: str) -> str:
    """As `Guards` takes it."""
    bare = name.strip().lower().removeprefix("[").removesuffix("]")
    if bare not in (_name_in(bare), _name_in(f"[{bare}]")):
        raise InputError(
            f"`allow_host` cannot be {quoted(name)}; give a name such as puzzles.example.org, "
            "with no scheme or port"
        )
    return bare


def _name_in(host: str) -> str | None:
    match = _HOST.fullmatch(host)
    return match and (match[1] or match[2])


class Guards:
    """Refuses other sites and oversized bodies, and adds the security headers."""

    def __init__(self, app: ASGIApp, host: str, allowed_hosts: Collection[str]) -> None:
        self._app = app
        self._allowed = frozenset(allowed_hosts)
        self._names = _LOOPBACK | {host.lower()} | self._allowed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        body = self._foreign(headers, scope["server"][0]) or await _read_body(headers, receive)
        if isinstance(body, Reply):
            await as_response(body)(scope, receive, send_with_headers)
        elif body is not None:
            await self._app(scope, _replaying(body, receive), send_with_headers)

    def _foreign(self, headers: Headers, own_address: str) -> Reply | None:
        # Another site can point a name of its own at this address, so no other name will do.
        host = headers.get("host", "").lower()
        if _name_in(host) not in {*self._names, own_address}:
            return refusal(
                HTTPStatus.FORBIDDEN,
                "the Host header does not name this server; use the address that it printed, "
                "or start it with that name as an allowed host",
            )
        origin = headers.get("origin", f"http://{host}").lower()
        # A proxy may add encryption or a port, and may put this server's address in `Host`.
        scheme, _, site = origin.partition("://")
        is_proxied = scheme in ("http", "https") and _name_in(site) in self._allowed
        if origin != f"http://{host}" and not is_proxied:
            return refusal(HTTPStatus.FORBIDDEN, "pages from other sites may not use this server")
        return None


async def _read_body(headers: Headers, receive: Receive) -> bytes | Reply | None:
    """The whole body, or a refusal of it. None if the client has left."""
    if int(headers.get("content-length", 0)) > requests.MOST_BODY_BYTES:
        return _TOO_LARGE
    body = bytearray()
    has_more = True
    try:
        async with asyncio.timeout(requests.SECONDS_TO_ARRIVE):
            while has_more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    return None
                body += message.get("body", b"")
                has_more = message.get("more_body", False)
                if len(body) > requests.MOST_BODY_BYTES:
                    return _TOO_LARGE
    except TimeoutError:
        late = f"the request took over {requests.SECONDS_TO_ARRIVE} s to arrive"
        return refusal(HTTPStatus.REQUEST_TIMEOUT, late)
    if body and headers.get("content-type", "").partition(";")[0].strip().lower() != JSON:
        return refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"send JSON, with Content-Type: {JSON}")
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
