"""serve."""

from importlib.util import find_spec

import click

from fourops.commands.exits import Exit
from fourops.display.terminal import remark, say
from fourops.models.errors import InputError


@click.command()
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen (default: 127.0.0.1)."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8024,
    metavar="N",
    help="The port; 0 picks a free one (default: 8024).",
)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="Also answer to this name, behind a reverse proxy; may be repeated.",
)
def serve(host: str, port: int, allow_host: tuple[str, ...]) -> Exit:
    """Serve a page for the browser, and an HTTP API."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError.missing_extra("serve", "web")
    from fourops.web import server

    server.serve(host, port, allow_host, _announce)
    return Exit.YES


def _announce(address: str, is_shared: bool) -> None:
    if is_shared:
        remark("fourops: other machines can reach this server, and it asks for no password")
    say(f"serving on {address} (Ctrl-C stops it)")
