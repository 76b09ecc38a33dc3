"""The routes: a POST for each command, and the page's files."""

import asyncio
import json
import mimetypes
from collections.abc import Callable, Collection
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from fourops import __version__
from fourops.api.play import takes_a_year
from fourops.apps.data.rows import read_float
from fourops.apps.play.rating import LEVELS, MOST_NUMBERS_RATED
from fourops.backends.registry import DEFAULT_BACKENDS
from fourops.models.games import GAMES, Game
from fourops.models.operators import OPERATORS, UNARY, Operator
from fourops.models.rules import RULES, Rule
from fourops.runtime.budget import usable_cores
from fourops.web import requests
from fourops.web.answers import ANSWERS, Update, refusal
from fourops.web.guards import Guards, as_response
from fourops.web.pool import Job, Pool, job_for
from fourops.web.requests import Refusal, complaint, json_type, request_model

_STATIC = Path(__file__).with_name("static")
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": meaning}
    for status, meaning in {
        "4XX": "The request is bad, foreign or too large.",
        "5XX": "The server is busy (503), time or memory ran out (504), or fourops failed (500).",
    }.items()
}


def create_app(pool: Pool, host: str, allowed_hosts: Collection[str]) -> ASGIApp:
    # FastAPI's own pages of documentation would load their scripts from another site.
    app = FastAPI(title="fourops", version=__version__, docs_url=None, redoc_url=None)

    for command, answer in ANSWERS.items():
        reply = answer.reply or answer.function.__annotations__["return"]
        app.post(
            f"/api/{command}",
            operation_id=command,
            summary=answer.summary,
            response_model=json_type(reply),
            response_class=HTMLResponse if reply is str else JSONResponse,
            responses=_REFUSALS,
        )(_endpoint(pool, command, request_model(command, answer.keywords)))

    @app.get("/api/catalogue", operation_id="catalogue", summary="The rules, games and limits.")
    async def get_catalogue() -> dict[str, Any]:
        return catalogue()

    @app.get("/api/load", operation_id="load", summary="How many jobs are running and waiting.")
    async def get_load() -> dict[str, int]:
        return pool.load()

    @app.exception_handler(RequestValidationError)
    async def refuse_fields(_: Request, error: RequestValidationError) -> Response:
        return as_response(refusal(HTTPStatus.UNPROCESSABLE_ENTITY, *complaint(error.errors())))

    @app.exception_handler(HTTPException)
    async def refuse_route(_: Request, error: HTTPException) -> Response:
        response = as_response(refusal(error.status_code, error.detail.lower()))
        response.headers.update(error.headers or {})
        return response

    # Some systems call it plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    page = (_STATIC / "index.html").read_bytes()

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def get_page() -> Response:
        return HTMLResponse(page)

    return Guards(app, host, allowed_hosts)


def _endpoint(pool: Pool, command: str, model: type[BaseModel]) -> Callable[..., Any]:
    offered = set(model.model_fields)

    async def endpoint(body: BaseModel, request: Request) -> Response:
        wants_updates = JSON_LINES in request.headers.get("accept", "")
        given = body.model_dump(exclude_none=True)
        # A float would turn 24.000000000000000001 into 24.
        written = json.loads(await request.body(), parse_float=read_float)
        given |= {name: written[name] for name in ("numbers", "target", "require") if name in given}
        return _JobResponse(pool, job_for(command, given, offered, wants_updates))

    # FastAPI learns the type of the body from here.
    endpoint.__annotations__["body"] = model
    return endpoint


# Ties a job to its connection: updates go out as they come, and leaving stops the work.

JSON_LINES = "application/x-ndjson"


class _JobResponse(Response):
    def __init__(self, pool: Pool, job: Job) -> None:
        super().__init__()
        self._pool = pool
        self._job = job
        self._is_streaming = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with asyncio.TaskGroup() as group:
            answering = group.create_task(self._answer(scope, receive, send))
            # The body has been read, so all that can come is the end of the connection.
            leaving = group.create_task(_left(receive))
            answering.add_done_callback(lambda _: leaving.cancel())
            leaving.add_done_callback(lambda _: answering.cancel())

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_update(update: Update) -> None:
            await self._send_line(send, update.body, is_last=False)

        reply = await self._pool.run(self._job, send_update)
        is_ok = reply.status == HTTPStatus.OK
        if self._is_streaming or (is_ok and self._job.wants_updates):
            line = b'{"%s":%s}' % (b"result" if is_ok else b"error", reply.body)
            await self._send_line(send, line, is_last=True)
        else:
            await as_response(reply)(scope, receive, send)

    async def _send_line(self, send: Send, line: bytes, *, is_last: bool) -> None:
        if not self._is_streaming:
            self._is_streaming = True
            headers = [(b"content-type", JSON_LINES.encode())]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": line + b"\n", "more_body": not is_last})


async def _left(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


# The rules, operators, games and limits as JSON, from which the page builds its forms.

_MEMBERS = {"ops": (OPERATORS, ""), "unary": (UNARY, ",")}
"""The rules that hold a set of operators, and what stands between those in their text."""
_TEXTBOOKS = ("z3:model=textbook", "cpsat:model=textbook")


def catalogue() -> dict[str, Any]:
    return {
        "version": __version__,
        "rules": list(map(_rule, RULES)),
        "operators": {
            operator.name: _operator(value, operator)
            for value, operator in (*OPERATORS.items(), *UNARY.items())
        },
        "games": {name: _game(game) for name, game in GAMES.items()},
        "backends": list(DEFAULT_BACKENDS),
        "more_backends": [*_TEXTBOOKS, *(["sat"] if find_spec("pysat") else [])],
        "levels": list(LEVELS),
        "most_rated": MOST_NUMBERS_RATED,
        "default_seconds": requests.DEFAULT_SECONDS,
        "most_seconds": requests.MOST_SECONDS,
        "spare_seconds": requests.MOST_WAIT_SECONDS + requests.GRACE_SECONDS,
        "seconds_to_load": requests.SECONDS_TO_LOAD_A_SOLVER,
        "cores": usable_cores(),
        "most_puzzles": requests.MOST_PUZZLES,
    }


def _rule(rule: Rule) -> dict[str, Any]:
    record = {key: getattr(rule, key) for key in ("name", "help", "choices", "default")}
    if rule.name in _MEMBERS:
        operators, record["separator"] = _MEMBERS[rule.name]
        record["members"] = [
            {"value": value, "name": operator.name, "sign": operator.unicode}
            for value, operator in operators.items()
        ]
    return record


def _operator(value: str, operator: Operator) -> dict[str, Any]:
    """`value` is what the rule `ops` or `unary` calls it."""
    return {
        "value": value,
        "symbol": operator.symbol,
        "sign": operator.unicode,
        "spoken": operator.words[0] if operator.words else operator.name,
        "notation": operator.notation,
        "precedence": operator.precedence,
        "grouping": operator.grouping,
    }


def _game(game: Game) -> dict[str, Any]:
    return {
        "rules": game.rules.as_dict(),
        "numbers": game.numbers,
        "target": game.target,
        "targets": game.targets and [game.targets[0], game.targets[-1]],
        "size": game.hand_size,
        "takes_a_year": takes_a_year(game),
    }
