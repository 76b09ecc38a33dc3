"""The routes: a POST for each command, and the page's files."""

import mimetypes
from collections.abc import Callable, Collection
from http import HTTPStatus
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from fourops import __version__
from fourops.api import (
    comparing,
    dealing,
    grading,
    many,
    playing,
    proving,
    reaching,
    solving,
    teaching,
)
from fourops.apps.data.deal import Dealt
from fourops.apps.grading.verdict import Check
from fourops.apps.play.continuation import Continuation, ContinuationHint, Trace
from fourops.apps.play.rating import Hint, Rating
from fourops.frontend.comparison import Comparison
from fourops.models.result import Reach, Result
from fourops.proof.evidence import Proof
from fourops.web.catalogue import catalogue
from fourops.web.complaints import complaint
from fourops.web.guards import Guards, as_response
from fourops.web.jobs import job_for
from fourops.web.pool import Pool
from fourops.web.reading import Reading, reading
from fourops.web.replies import refusal
from fourops.web.reply_models import Refusal, json_type
from fourops.web.request_models import request_model
from fourops.web.responding import JSON_LINES, JobResponse

_STATIC = Path(__file__).with_name("static")
_TREES = "Add each solution as a tree, with the value of every step."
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

    def offer(command: str, function: Callable[..., object], result: Any, **options: Any) -> None:
        summary = options.pop("summary", None) or str(function.__doc__).partition("\n")[0]
        app.post(
            f"/api/{command}",
            operation_id=command,
            summary=summary,
            response_model=json_type(result),
            response_class=HTMLResponse if result is str else JSONResponse,
            responses=_REFUSALS,
        )(_endpoint(pool, command, request_model(command, function, **options)))

    offer("solve", solving.solve, Result | Hint | Continuation | ContinuationHint, trees=_TREES)
    offer("count", solving.count, Result)
    offer("reach", reaching.reach, Reach)
    offer("rate", teaching.rate, Rating, trees=_TREES)
    offer("check", grading.check, Check | Trace)
    offer("prove", proving.prove, Proof)
    offer("compare", comparing.compare, Comparison)
    offer("generate", many.generate, list[Result | Dealt], without=["title"])
    offer("read", reading, Reading)
    offer("play", playing.play, playing.Board)
    offer("deal", dealing.deal, dealing.Deal)
    offer("sheet", many.generate, str, summary="Deal puzzles as a sheet to print, in HTML.")
    offer(
        "certificate",
        proving.prove,
        dict[str, Any],
        without=["backend"],
        summary="The certificate that a puzzle has no solution, as `fourops verify` reads it.",
    )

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
        return JobResponse(pool, job_for(command, given, offered, wants_updates))

    # FastAPI learns the type of the body from here.
    endpoint.__annotations__["body"] = model
    return endpoint
