"""The columns that hold prose, and the puzzle and the rules in their cells."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from fourops.files.columns import Columns, KeyPath, Record, cell_or_none, is_blank
from fourops.grading.answers import content_of, is_chat, speaker_of, unpacked
from fourops.grading.places import opens_a_thought
from fourops.models.errors import InputError
from fourops.models.games import Game, game_of
from fourops.notation.prompt_rules import Said, Stated, read_rules
from fourops.notation.prompts import Prompt, read_prompt
from fourops.notation.puzzle_text import Numbers, Target, read_target

PROMPT_NAMES = ("prompt", "question", "problem", "messages")
PROSE_NAMES = (*PROMPT_NAMES, "system", "system_prompt", "instruction", "conversations")
_USERS = ("user", "human")
_SYSTEMS = ("system", "developer")
_PROMPT_KEYS = ("prompt", "prompts", "question", "problem", "input", "query")


def question_of(prompt: object) -> str | None:
    """The text of a prompt, or of a chat's last user turn; None if there is none."""
    prompt = unpacked(prompt)
    if isinstance(prompt, Mapping):
        prompt = [prompt]
    if isinstance(prompt, list | tuple):
        turns = [turn for turn in prompt if speaker_of(turn) in _USERS] if is_chat(prompt) else []
        return content_of(turns[-1]) if turns else None
    return prompt if isinstance(prompt, str) else None


def instructions_of(prompt: object) -> str:
    """The text of a prompt, or all that a chat's system and user say."""
    prompt = unpacked(prompt)
    turns = [prompt] if isinstance(prompt, Mapping) else prompt
    if isinstance(turns, list | tuple) and is_chat(turns):
        return "\n".join(
            content_of(t) or "" for t in turns if speaker_of(t) in (*_SYSTEMS, *_USERS)
        )
    return prompt if isinstance(prompt, str) else ""


def opens_in_thought(row: Mapping[str, object], *prompts: object) -> bool:
    """Whether a prompt ends in `<think>`: one of those given, or one of a data set's row."""
    cells = {id(cell): cell for cell in (*prompts, *map(row.get, _PROMPT_KEYS)) if cell is not None}
    for prompt in map(unpacked, cells.values()):
        if isinstance(prompt, list) and is_chat(prompt):
            prompt = content_of(prompt[-1])
        if isinstance(prompt, str) and opens_a_thought(prompt):
            return True
    return False


def find_prompt(columns: Columns, given: str | None, game: Game) -> KeyPath | None:
    if given is not None:
        return columns.named(given, "`prompt_column`")

    def read(cell: object) -> tuple[object, ...]:
        prompt = _prompt_in(cell)
        return prompt.hand or game.numbers or prompt.require_hand(), prompt.targets

    # A column called "problem" may as well hold a serial number.
    named = [path for path in columns.called(PROMPT_NAMES) if _holds_prose(columns.cells(path))]
    return columns.only(named, read, "prompt", "`prompt_column`")


def find_prompt_with_target(columns: Columns) -> KeyPath | None:
    """Beside a column of numbers."""

    def read(cell: object) -> object:
        return _prompt_in(cell, wants_hand=False).targets or None

    named = [path for path in columns.called(PROMPT_NAMES) if _holds_prose(columns.cells(path))]
    return columns.only(columns.readable(named, read), read, "prompt", "`prompt_column`")


def find_prose(columns: Columns, chosen: KeyPath | None) -> tuple[KeyPath, ...]:
    """The columns that may state rules. A prompt that the user chose leaves out its rivals."""
    if columns.are_our_results:
        return ()
    paths = columns.called(PROSE_NAMES)
    if chosen is not None:
        # A path into a chat still has that chat's system turn.
        rivals = [path for path in columns.called(PROMPT_NAMES) if path != chosen[: len(path)]]
        paths = [chosen, *(path for path in paths if path not in (chosen, *rivals))]
    return tuple(p for p in paths if not (cells := columns.cells(p)) or any(map(_prose_in, cells)))


def stated_in(record: Record, paths: Sequence[KeyPath]) -> Stated:
    return read_rules("\n".join(_prose_in(cell_or_none(record, path)) for path in paths))


@lru_cache(maxsize=256)
def under_prose(game: Game, stated: Said) -> Game:
    """The rules that the user or the row has stated outrank those of the prose."""
    if game.name or not stated:
        return game
    options: dict[str, Any] = dict(stated + game.overrides)
    rules = game_of(**options).rules
    return game if rules == game.rules else game._replace(rules=rules)


def completed(
    cell: object, numbers: Numbers | None, target: Target | None, game: Game
) -> tuple[Numbers | None, Target | None]:
    """The numbers and the target, with those that nothing else gives taken from the prompt."""
    target = game.target if target is None and numbers is None else target
    if numbers is not None and (target is not None or game.target is not None):
        return numbers, target
    prompt = _prompt_in(cell, wants_hand=numbers is None)
    mend = ["`numbers_column`"] * (numbers is None) + ["`target_column`"] * (target is None)
    if numbers is None and (prompt.hand is not None or game.numbers is None):
        numbers = prompt.require_hand().split()
    else:
        # The hand is known, so the prompt may spell it in any way, as in "four 4s" or "four fours".
        strays = tuple(stray for stray in prompt.strays if not stray.endswith("s"))
        prompt = prompt._replace(strays=strays)
    target = prompt.require_target() if target is None else target
    prompt.require_no_strays(read_target(target), " and ".join(mend))
    return numbers, target


def _prompt_in(cell: object, wants_hand: bool = True) -> Prompt:
    text = question_of(cell)
    if text is None or is_blank(text):
        raise InputError("the prompt is no text, and no chat with a user's turn; fill it in")
    return read_prompt(text, wants_hand)


def _prose_in(cell: object) -> str:
    text = instructions_of(cell)
    # One word is a label, such as "easy-7".
    return "" if text.isascii() and len(text.split(maxsplit=1)) < 2 else text


def _holds_prose(cells: Sequence[object]) -> bool:
    texts = filter(None, map(question_of, cells))
    return any(not text.strip().isalnum() or not text.isascii() for text in texts)
