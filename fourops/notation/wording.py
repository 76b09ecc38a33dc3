"""Rules and messages as the command words them. The library speaks of keywords, not flags."""

import re

_KEYWORD = re.compile(r'`([a-z][a-z_]*)(?:=(?:"([^"`]*)"|([\w.]+)))?`')


def with_flags(message: str) -> str:
    """The message with each keyword as its flag: `steps="integer"` becomes --steps integer."""
    return _KEYWORD.sub(_as_flag, message) if "`" in message else message


def _as_flag(keyword: re.Match[str]) -> str:
    name, text, value = keyword.groups()
    flag = ("-" if len(name) == 1 else "--") + name.replace("_", "-")
    if value == "False":
        return "--no-" + flag[2:]
    return flag if (text or value) in (None, "True") else f"{flag} {text or value}"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
