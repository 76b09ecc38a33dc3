"""The worker's side of a job. It runs in a thread, so that its updates can be fetched meanwhile."""

import queue
import threading
import traceback
from http import HTTPStatus
from typing import Any, NamedTuple

from fourops.models.errors import InputError, UnfinishedError
from fourops.models.rules import Rules
from fourops.web import limits
from fourops.web.answers import ANSWERS
from fourops.web.faults import field_at_fault
from fourops.web.replies import Reply, Update, encode, refusal


class Job(NamedTuple):
    command: str
    keywords: dict[str, Any]
    seconds: float
    """For the whole of it."""
    memory: int
    wants_updates: bool = False


_messages = queue.SimpleQueue[Reply | Update]()


def warm_up() -> None:
    """So that no client waits for the imports that ordinary puzzles need."""
    puzzle = {"numbers": "1 2 3", "target": 7, "backend": "search"}
    ANSWERS["solve"](puzzle | {"all": True, "trees": True}, lambda _: None)
    ANSWERS["rate"]({"numbers": "1 2 3 = 7"}, lambda _: None)
    ANSWERS["play"]({"numbers": "1 2 3 = 7", "typed": "2*3", "advise": True}, lambda _: None)
    ANSWERS["check"]({"answer": "1+2*3", "numbers": "1 2 3 = 7"}, lambda _: None)


def begin(job: Job) -> Reply | Update:
    """The first message of the job. After an update, `next_message` gives another."""
    if not job.wants_updates:
        return _reply_to(job)
    threading.Thread(target=lambda: _messages.put(_reply_to(job)), daemon=True).start()
    return next_message()


def next_message() -> Reply | Update:
    return _messages.get()


def _reply_to(job: Job) -> Reply:
    def tell(news: dict[str, Any]) -> None:
        if job.wants_updates:
            _messages.put(Update(encode(news)))

    try:
        keywords = dict(job.keywords)
        if "rules" in keywords:
            keywords["rules"] = Rules(**keywords["rules"])
        answer = ANSWERS[job.command](keywords, tell)
        reply = answer if isinstance(answer, Reply) else Reply(encode(answer))
    except InputError as error:
        field = field_at_fault(str(error), job.keywords)
        return refusal(HTTPStatus.UNPROCESSABLE_ENTITY, str(error), field)
    except (UnfinishedError, MemoryError) as error:
        return refusal(HTTPStatus.GATEWAY_TIMEOUT, str(error) or "out of memory")
    except Exception as error:
        traceback.print_exc()
        return refusal(HTTPStatus.INTERNAL_SERVER_ERROR, f"the server failed: {error}")
    if len(reply.body) > limits.MOST_REPLY_BYTES:
        too_long = f"the reply would be over {limits.MOST_REPLY_BYTES >> 20} MiB; ask for less"
        return refusal(HTTPStatus.UNPROCESSABLE_ENTITY, too_long)
    return reply
