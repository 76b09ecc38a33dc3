"""The column that holds a puzzle in prose, and the puzzle in one of its cells."""

from collections.abc import Sequence

from fourops.files.columns import Columns, KeyPath, is_blank
from fourops.grading.chats import question_of
from fourops.models.errors import InputError
from fourops.models.games import Game
from fourops.notation.number_text import Target, read_target
from fourops.notation.prompts import Prompt, read_prompt
from fourops.notation.puzzle_text import Numbers

PROMPT_NAMES = ("prompt", "question", "problem", "messages")


def find_prompt(columns: Columns, given: str | None, game: Game) -> KeyPath | None:
    if given is not None:
        return columns.named(given, "`prompt_column`")

    def read(cell: object) -> tuple[object, ...]:
        prompt = _prompt_in(cell)
        return prompt.hand or game.numbers or prompt.require_hand(), prompt.targets

    # A column called "problem" may as well hold a serial number.
    named = [path for path in columns.called(PROMPT_NAMES) if _holds_prose(columns.cells(path))]
    return columns.only(named, read, "prompt", "`prompt_column`")


def completed(
    cell: object, numbers: Numbers | None, target: Target | None, game: Game
) -> tuple[Numbers | None, Target | None]:
    """The numbers and the target, with those that nothing else gives taken from the prompt."""
    target = game.target if target is None and numbers is None else target
    if numbers is not None and (target is not None or game.target is not None):
        return numbers, target
    prompt = _prompt_in(cell)
    if numbers is None and (prompt.hand is not None or game.numbers is None):
        numbers = prompt.require_hand().split()
    else:
        # The hand is known, so the prompt may spell it in any way, as in "four 4s" or "four fours".
        strays = tuple(stray for stray in prompt.strays if not stray.endswith("s"))
        prompt = prompt._replace(strays=strays)
    target = prompt.require_target() if target is None else target
    prompt.require_no_strays(read_target(target))
    return numbers, target


def _prompt_in(cell: object) -> Prompt:
    text = question_of(cell)
    if text is None or is_blank(text):
        raise InputError("the prompt is no text, and no chat with a user's turn; fill it in")
    return read_prompt(text)


def _holds_prose(cells: Sequence[object]) -> bool:
    texts = filter(None, map(question_of, cells))
    return any(not text.strip().isalnum() or not text.isascii() for text in texts)
