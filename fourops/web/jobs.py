"""Turns a checked request into a job, with the server's defaults and its deadline."""

import math
from typing import Any

from fourops.backends.registry import DEFAULT_BACKENDS
from fourops.runtime.budget import usable_cores
from fourops.web import limits
from fourops.web.running import Job


def job_for(command: str, given: dict[str, Any], offered: set[str], wants_updates: bool) -> Job:
    """`given` is what the request holds, and `offered` what it could have held."""
    defaults = {"timeout": limits.DEFAULT_SECONDS, "memory": limits.DEFAULT_MEMORY}
    settings = defaults | given
    keywords = {name: value for name, value in settings.items() if name in offered}
    # As in bulk work, `auto` is search, which is far the quickest. A proof wants a second witness.
    if "backend" in offered and command != "prove" and given.get("backend", "auto") == "auto":
        keywords["backend"] = "search"
    seconds = settings["timeout"]
    if command == "compare":
        rounds = math.ceil(len(given.get("backends", DEFAULT_BACKENDS)) / usable_cores())
        seconds = rounds * (seconds + limits.SECONDS_TO_LOAD_A_SOLVER)
    elif "n" in offered:
        # There the timeout is for each puzzle that is dealt.
        seconds = limits.MOST_SECONDS
    return Job(command, keywords, seconds, settings["memory"], wants_updates)
