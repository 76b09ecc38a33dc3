"""Which columns hold the numbers, the target, the rules and the answer, and a row read by them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from fourops.apps.data.answer_column import find_answers, role_of
from fourops.apps.data.columns import (
    LONGER_TARGET_NAMES,
    NUMBER_NAMES,
    NUMBERED_NAME,
    TARGET_NAMES,
    VAGUE_NUMBER_NAMES,
    Columns,
    KeyPath,
    attempt,
    cell_at,
    cell_or_none,
    dotted,
    find_numbers,
    find_target,
    has_numbers,
    is_blank,
    outputs_that_are_targets,
    paths_in,
    plain_name,
    require_one_reading,
    rivalry,
    with_point,
    without_decimal_commas,
)
from fourops.apps.data.rows import Record
from fourops.apps.data.rule_columns import RuleColumns, find_rule_columns, rule_named
from fourops.apps.grading.answers import content_of, is_chat, speaker_of, text_of, unpacked
from fourops.apps.grading.places import opens_a_thought
from fourops.apps.grading.prompt_rules import Said, Stated, read_rules
from fourops.apps.grading.prompts import Prompt, read_prompt, targets_set_in
from fourops.models.errors import InputError, quoted
from fourops.models.games import Game, game_of
from fourops.models.puzzle import Hand, Puzzle
from fourops.notation.puzzle_text import (
    Numbers,
    Target,
    read_puzzle,
    read_target,
    takes_last_as_target,
)

PROMPT_NAMES = ("prompt", "question", "problem", "messages")
_PROSE_NAMES = (*PROMPT_NAMES, "system", "system_prompt", "instruction", "conversations")
_USERS = ("user", "human")
_SYSTEMS = ("system", "developer")
_PROMPT_KEYS = ("prompt", "prompts", "question", "problem", "input", "query")
LAST = "last"
"""As the target column, the last of the numbers."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What the user has said about a file, and what its format implies."""

    game: Game
    target: Target | None = None
    numbers_column: str | None = None
    """A dotted path, or several with commas between."""
    target_column: str | None = None
    answer_column: str | None = None
    prompt_column: str | None = None
    wants_answer: bool = False
    wants_prose_rules: bool = True
    """False for a file that is only looked in for its puzzles."""
    encoding: str = "utf-8"
    may_have_decimal_commas: bool = False
    has_lists_as_text: bool = False
    """The format has no lists, and every answer is written as one."""

    @property
    def knows_target(self) -> bool:
        return self.target is not None or self.game.target is not None


class Layout(NamedTuple):
    numbers: tuple[KeyPath, ...]
    """Empty if they are read from the prompt."""
    target: KeyPath | None = None
    answers: tuple[KeyPath, ...] = ()
    """The column to grade, then its copies."""
    rules: RuleColumns | None = None
    is_typed_line: bool = False
    """Only in a typed line is the last number the target unless something else is."""
    ends_with_target: bool = False
    keys: frozenset[str] = frozenset()
    """The top-level columns of the rows that it was worked out from."""
    inner_keys: tuple[tuple[KeyPath, frozenset[str]], ...] = ()
    """The same for each object within those rows."""
    prompt: KeyPath | None = None
    """Prose that gives what no other column does."""
    prose: tuple[KeyPath, ...] = ()
    """The columns whose sentences may state rules."""

    def read(self, record: Record, fault: str | None, reading: Reading) -> tuple["Layout", Puzzle]:
        """The layout that fits a row, and the puzzle that it finds there."""
        if fault is not None:
            raise InputError(fault)
        layout = self.fitted(record, reading)
        return layout, layout.puzzle(record, reading)

    def fitted(self, record: Record, reading: Reading) -> "Layout":
        """This layout, or the row's own: the rows of a JSON file need not all be alike."""
        if (record.keys() == self.keys and not self.inner_keys) or self.is_typed_line:
            return self
        new = self._new_columns(record)
        paths = (*self.numbers[:1], self.target, self.prompt)
        has_puzzle = all(path[0] in record for path in paths if path)
        if has_puzzle and not any(map(_matters, new)):
            return self
        own = find_layout([record], replace(reading, wants_answer=False, answer_column=None))
        answers = self.answers
        has_output = any(role_of(path) in ("output", "chat") for path in new)
        if answers and reading.answer_column is None and has_output:
            answers = find_layout([record], reading).answers
        return own._replace(answers=answers)

    def _new_columns(self, record: Record) -> list[KeyPath]:
        new: list[KeyPath] = []
        for above, known in (((), self.keys), *self.inner_keys):
            inner = cell_or_none(record, above)
            if isinstance(inner, dict) and not known.issuperset(inner):
                new += paths_in({key: inner[key] for key in inner if key not in known}, above)
        return new

    def puzzle(self, record: Record, reading: Reading) -> Puzzle:
        try:
            numbers = _numbers(record, self.numbers) if self.numbers else None
            prompt = None if self.prompt is None else cell_at(record, self.prompt)
            target = reading.target
            if target is None and self.target is not None:
                target = cell_at(record, self.target)
        except LookupError:
            own = find_layout([record], replace(reading, wants_answer=False, answer_column=None))
            if (own.numbers, own.target, own.prompt) == (self.numbers, self.target, self.prompt):
                raise InputError(
                    "the row lacks a column that the others have; fill it in"
                ) from None
            return own.puzzle(record, reading)
        if self.numbers and is_blank(numbers):
            raise InputError("the row has no numbers; fill them in, or drop it")
        if is_blank(target):
            target = None
        if reading.may_have_decimal_commas:
            require_one_reading(numbers, None if reading.target is not None else target)
            numbers = without_decimal_commas(numbers)
            target = with_point(target) if reading.target is None else target
        game = reading.game if self.rules is None else self.rules.game_of(record, reading.game)
        if game.splits_digits and not self.is_typed_line:
            _require_no_lost_zero(numbers, game)
        if self.prompt and not (self.numbers and (self.ends_with_target or _has_target(numbers))):
            numbers, target = completed(prompt, numbers, target, game)
        if not self.prose or game.name:
            return self._read(numbers, target, game, reading)
        stated = stated_in(record, self.prose)
        puzzle = self._read(numbers, target, _under_prose(game, stated.rules), reading)
        if not game.overrides:
            stated.require_all_read(len(puzzle.numbers))
        return puzzle

    def _read(self, numbers: Any, target: Any, game: Game, reading: Reading) -> Puzzle:
        if self.ends_with_target:
            # The user has said where the target is, so the size of the hand raises no doubt.
            puzzle = read_puzzle(numbers, None, game._replace(target=None, cards=()))
            return puzzle if target is None else replace(puzzle, target=read_target(target))
        strict = reading.target is None and not self.is_typed_line
        return read_puzzle(numbers, target, game, strict=strict)

    def answer(self, record: Record, reading: Reading) -> object:
        path = self.answers[0]
        cell = cell_or_none(record, path)
        answer = unpacked(cell)
        for copy in self.answers[1:]:
            other = unpacked(cell_or_none(record, copy))
            if not is_blank(other) and str(text_of(other)).strip() != str(text_of(answer)).strip():
                raise rivalry([path, copy], "answer", "`answer_column`")
        is_ours = "backend" in record or ("difficulty" in record and "why" in record)
        if is_ours and path in (("solution",), ("solutions",)):
            # One of our own results, whose answer may be that there is none.
            return "no solution" if record.get("status") == "unsolvable" else text_of(answer)
        # A row that we have graded says whether its cell held samples.
        if reading.has_lists_as_text or ("resume" in record and record.get("samples")):
            return answer
        # A column of bare numbers arrives as ints.
        return str(cell) if type(cell) is int else cell

    def opens_in_thought(self, record: Record) -> bool:
        if not (self.prompt or self.prose) and record.keys().isdisjoint(_PROMPT_KEYS):
            return False
        paths = filter(None, (self.prompt, *self.prose))
        return opens_in_thought(record, *[cell_or_none(record, path) for path in paths])

    def in_words(self) -> dict[str, str | None]:
        """Which columns are read as what."""
        target = LAST if self.ends_with_target else self.target and dotted(self.target)
        columns = {"numbers": ",".join(map(dotted, self.numbers)), "target": target or None}
        if not self.numbers:
            columns["numbers"] = None
        optional = {
            "prompt": [self.prompt] if self.prompt else self.prose,
            "answer": self.answers[:1],
        }
        columns |= {k: ",".join(map(dotted, paths)) for k, paths in optional.items() if paths}
        return columns | (self.rules.in_words() if self.rules else {})


def find_layout(sample: Sequence[Record], reading: Reading) -> Layout:
    """Raises InputError, naming the columns and the option, where there is any doubt."""
    columns = Columns(sample)
    numbers, prompt = _numbers_and_prompt(columns, reading)
    main = numbers[0] if numbers else prompt or ()
    rules = find_rule_columns(columns, main[:-1])
    ends_with_target = plain_name(reading.target_column) == LAST and LAST not in columns.by_name
    target = None
    if reading.target_column is not None and not ends_with_target:
        target = columns.named(reading.target_column, "`target_column`")
    elif reading.target_column is None and reading.target is None:
        target = find_target(columns, main)
        if prompt and target and not columns.readable([target], read_target):
            # Beside a prompt, "target" often names the reference answer.
            target = None
    keys = frozenset(key for record in sample for key in record)
    inner_keys = _inner_keys(columns)
    layout = Layout(numbers, target, (), rules, False, ends_with_target, keys, inner_keys, prompt)
    if reading.wants_prose_rules:
        chosen = None if reading.prompt_column is None else prompt
        layout = layout._replace(prose=_find_prose(columns, chosen))
    if not (
        target
        or prompt
        or ends_with_target
        or reading.knows_target
        or _states_targets(columns, layout, reading)
    ):
        if (prompt := _find_prompt_with_target(columns)) is None:
            last = '`target_column="last"` if it ends the numbers'
            raise columns.complaint("no target", f"`target_column`, `target` or `game`, or {last}")
        layout = layout._replace(prompt=prompt)
    if reading.answer_column is not None:
        return layout._replace(answers=(columns.named(reading.answer_column, "`answer_column`"),))
    if not reading.wants_answer:
        return layout

    def hand_of(record: Record) -> Hand:
        return layout.puzzle(record, reading).numbers

    taken = [*numbers, *filter(None, [target]), *outputs_that_are_targets(columns, main)]
    taken += [path for _, path in rules.taken] if rules else []
    # A chat may hold both the prompt and the reply.
    taken += [prompt] if prompt and role_of(prompt) != "chat" else []
    return layout._replace(answers=tuple(find_answers(columns, taken, hand_of)))


def _numbers_and_prompt(
    columns: Columns, reading: Reading
) -> tuple[tuple[KeyPath, ...], KeyPath | None]:
    game, named = reading.game, reading.prompt_column
    prompt = None if named is None else _find_prompt(columns, named, game)
    may_have_prompt = prompt or columns.called(PROMPT_NAMES)
    if may_have_prompt and reading.numbers_column is None and not has_numbers(columns, game):
        prompt = prompt or _find_prompt(columns, None, game)
        if prompt is not None:
            return (), prompt
    return find_numbers(columns, reading.numbers_column, game), prompt


def _has_target(numbers: object) -> bool:
    return isinstance(numbers, str) and not takes_last_as_target(numbers, None, game_of())


def _inner_keys(columns: Columns) -> tuple[tuple[KeyPath, frozenset[str]], ...]:
    """An object that was null in all of these rows has no keys yet."""
    keys: dict[KeyPath, set[str]] = {p: set() for p in columns.paths if _is_all_null(columns, p)}
    for path in columns.paths:
        for depth in range(1, len(path)):
            keys.setdefault(path[:depth], set()).add(path[depth])
    return tuple((path, frozenset(inner)) for path, inner in keys.items())


def _is_all_null(columns: Columns, path: KeyPath) -> bool:
    return all(cell_or_none(record, path) is None for record in columns.sample)


@lru_cache(maxsize=1024)
def _matters(path: KeyPath) -> bool:
    known = (*_PROSE_NAMES, *NUMBER_NAMES, *TARGET_NAMES, *LONGER_TARGET_NAMES, *VAGUE_NUMBER_NAMES)
    return role_of(path) in ("output", "chat") or any(
        name in known or NUMBERED_NAME.fullmatch(name) or rule_named(name)
        for name in map(plain_name, path)
    )


def _states_targets(columns: Columns, layout: Layout, reading: Reading) -> bool:
    """Whether the numbers come with their targets, or the rows with games that have one."""

    def states_one(record: Record) -> bool:
        game = layout.rules.game_of(record, reading.game) if layout.rules else reading.game
        return not takes_last_as_target(cell_or_none(record, layout.numbers[0]), None, game)

    return any(attempt(states_one, record) for record in columns.sample)


def _require_no_lost_zero(cell: object, game: Game) -> None:
    """Spreadsheets and data frames take 0159 for a number, and save it as 159."""
    digits = str(cell).strip().removesuffix(".0")
    if 0 in game.cards and digits.isdecimal() and len(digits) < (size := game.hand_size or 0):
        raise InputError(
            f"{digits} could be the whole hand, or have lost a leading 0; "
            f"write '{' '.join(digits.zfill(size))}', or '[{', '.join(digits)}]'"
        )


def _numbers(record: Record, paths: tuple[KeyPath, ...]) -> Any:
    if len(paths) == 1:
        return cell_at(record, paths[0])
    cells = [cell_or_none(record, path) for path in paths]
    # A shorter hand leaves its last columns empty; a gap before a number is a lost value.
    while cells and is_blank(cells[-1]):
        cells.pop()
    for path, cell in zip(paths, cells, strict=False):
        if is_blank(cell):
            raise InputError(f"the column {quoted(dotted(path))} is empty; fill it in")
    return cells


# The columns that hold prose, and the puzzle and the rules in their cells.


def question_of(prompt: object) -> str | None:
    """The text of a prompt, or of a chat's last user turn; None if there is none."""
    prompt = unpacked(prompt)
    if isinstance(prompt, Mapping):
        prompt = [prompt]
    if isinstance(prompt, list | tuple):
        turns = [turn for turn in prompt if speaker_of(turn) in _USERS] if is_chat(prompt) else []
        return content_of(turns[-1]) if turns else None
    return prompt if isinstance(prompt, str) else None


def _instructions_of(prompt: object, speakers: tuple[str, ...] = _SYSTEMS + _USERS) -> str:
    """All that these say. A prompt that is no chat is the user's."""
    prompt = unpacked(prompt)
    turns = [prompt] if isinstance(prompt, Mapping) else prompt
    if isinstance(turns, list | tuple) and is_chat(turns):
        return "\n".join(content_of(t) or "" for t in turns if speaker_of(t) in speakers)
    return prompt if isinstance(prompt, str) and "user" in speakers else ""


def opens_in_thought(row: Mapping[str, object], *prompts: object) -> bool:
    """Whether a prompt ends in `<think>`: one of those given, or one of a data set's row."""
    cells = {id(cell): cell for cell in (*prompts, *map(row.get, _PROMPT_KEYS)) if cell is not None}
    for prompt in map(unpacked, cells.values()):
        if isinstance(prompt, list) and is_chat(prompt):
            prompt = content_of(prompt[-1])
        if isinstance(prompt, str) and opens_a_thought(prompt):
            return True
    return False


def _find_prompt(columns: Columns, given: str | None, game: Game) -> KeyPath | None:
    if given is not None:
        return columns.named(given, "`prompt_column`")

    def read(cell: object) -> tuple[object, ...]:
        prompt = _prompt_in(cell)
        return prompt.hand or game.numbers or prompt.require_hand(), prompt.targets

    # A column called "problem" may as well hold a serial number.
    named = [path for path in columns.called(PROMPT_NAMES) if _holds_prose(columns.cells(path))]
    return columns.only(named, read, "prompt", "`prompt_column`")


def _find_prompt_with_target(columns: Columns) -> KeyPath | None:
    """Beside a column of numbers."""

    def read(cell: object) -> object:
        return _prompt_in(cell, wants_hand=False).targets or None

    named = [path for path in columns.called(PROMPT_NAMES) if _holds_prose(columns.cells(path))]
    return columns.only(columns.readable(named, read), read, "prompt", "`prompt_column`")


def _find_prose(columns: Columns, chosen: KeyPath | None) -> tuple[KeyPath, ...]:
    """The columns that may state rules. A prompt that the user chose leaves out its rivals."""
    if columns.are_our_results:
        return ()
    paths = columns.called(_PROSE_NAMES)
    if chosen is not None:
        # A path into a chat still has that chat's system turn.
        rivals = [path for path in columns.called(PROMPT_NAMES) if path != chosen[: len(path)]]
        paths = [chosen, *(path for path in paths if path not in (chosen, *rivals))]
    return tuple(p for p in paths if not (cells := columns.cells(p)) or any(map(_prose_in, cells)))


def stated_in(record: Record, paths: Sequence[KeyPath]) -> Stated:
    return read_rules("\n".join(_prose_in(cell_or_none(record, path)) for path in paths))


@lru_cache(maxsize=256)
def _under_prose(game: Game, stated: Said) -> Game:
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
    if target is None:
        # A system turn gives no target, but may contradict the user's.
        said = _instructions_of(cell, _SYSTEMS)
        others = targets_set_in(said) if said and prompt.targets else ()
        prompt = prompt._replace(targets=tuple(dict.fromkeys(prompt.targets + others)))
        target = prompt.require_target()
    prompt.require_no_strays(read_target(target), " and ".join(mend))
    return numbers, target


def _prompt_in(cell: object, wants_hand: bool = True) -> Prompt:
    text = question_of(cell)
    if text is None or is_blank(text):
        raise InputError("the prompt is no text, and no chat with a user's turn; fill it in")
    return read_prompt(text, wants_hand)


def _prose_in(cell: object) -> str:
    text = _instructions_of(cell)
    # One word is a label, such as "easy-7".
    return "" if text.isascii() and len(text.split(maxsplit=1)) < 2 else text


def _holds_prose(cells: Sequence[object]) -> bool:
    texts = filter(None, map(question_of, cells))
    return any(not text.strip().isalnum() or not text.isascii() for text in texts)
