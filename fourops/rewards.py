"""Reward functions for reinforcement learning, as TRL's GRPOTrainer and verl call them."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, Unpack, get_args

from fourops.files.columns import Record, attempt
from fourops.files.layout import Reading, find_layout
from fourops.files.puzzle_columns import is_number_list
from fourops.grading.answers import grade
from fourops.grading.verdict import Extract
from fourops.models.games import Game, RuleOptions, game_of
from fourops.models.puzzle import Puzzle
from fourops.models.rules import require_choice
from fourops.notation.puzzle_text import read_target

__all__ = ["compute_score", "make_reward", "trl_reward"]

_NOT_COLUMNS = ("prompts", "completion_ids")


def trl_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """Score a batch for TRL's GRPOTrainer: 1.0 for a correct answer, and else 0.0.

    Args:
        completions: The replies, each a text or a list of chat messages.
        **columns: The data set's columns, a value for each reply. The numbers, the target and any
            rules are found as `fourops.batch` finds them. Other keywords are ignored.

    Returns:
        A score for each reply.

    Raises:
        InputError: The columns hold no puzzle, or a bad one. No reply ever raises.
    """
    return _score_batch(game_of(), None, 0.0, completions, **columns)


def compute_score(
    data_source: object,
    solution_str: Any,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    *,
    extract: Extract | None = None,
    format_score: float = 0.0,
    **options: Any,
) -> float:
    """Score one reply for verl: 1.0 for a correct answer.

    Args:
        data_source: The name of the data set. It is not used.
        solution_str: The reply.
        ground_truth: The puzzle, as a mapping with the numbers and the target, as that in JSON,
            or as a line such as "3 3 8 8 = 24". It may be only the target.
        extra_info: Further columns, which hold what `ground_truth` does not.
        extract: Accept an answer only in this place: "tag", "box" or "label".
        format_score: The score of an answer that is readable but wrong.
        **options: `game`, `rules` or single rules, from verl's `reward_kwargs`. Others are ignored.

    Returns:
        1.0, `format_score`, or 0.0 for an unreadable reply.

    Raises:
        InputError: There is no puzzle, or it or an option is bad. No reply ever raises.
    """
    _require_place(extract)
    game = game_of(**{name: options[name] for name in options.keys() & RuleOptions.__annotations__})
    puzzle = _puzzle_in({"ground_truth": ground_truth, "extra_info": extra_info}, game)
    return _score(solution_str, puzzle, extract, format_score)


def make_reward(
    trainer: Literal["trl", "verl"] = "trl",
    *,
    extract: Extract | None = None,
    format_score: float = 0.0,
    **rules: Unpack[RuleOptions],
) -> Callable[..., Any]:
    """Make a reward function with other settings. It can be pickled.

    Args:
        trainer: Whose signature it has: that of `trl_reward`, or that of `compute_score`.
        extract: Accept an answer only in this place: "tag", "box" or "label".
        format_score: The score of an answer that is readable but wrong.
        **rules: `game`, `rules=Rules(...)`, or single rules. They override a row's own.

    Returns:
        The function.

    Raises:
        InputError: An option is bad.
    """
    require_choice("trainer", trainer, ("trl", "verl"))
    _require_place(extract)
    game = game_of(**rules)
    reward: partial[Any]
    if trainer == "trl":
        reward = partial(_score_batch, game, extract, format_score)
    else:
        reward = partial(compute_score, extract=extract, format_score=format_score, **rules)
    # TRL logs each reward under its function's name.
    vars(reward)["__name__"] = "_".join(filter(None, ["fourops", game.name, extract, "reward"]))
    return reward


def _require_place(extract: Extract | None) -> None:
    if extract is not None:
        require_choice("extract", extract, get_args(Extract))


def _score_batch(
    game: Game,
    extract: Extract | None,
    format_score: float,
    /,
    completions: Sequence[Any],
    **keywords: Any,
) -> list[float]:
    lists = {name: _plain(value) for name, value in keywords.items() if name not in _NOT_COLUMNS}
    columns = {n: v for n, v in lists.items() if isinstance(v, list) and len(v) == len(completions)}
    rows = (
        {name: column[at] for name, column in columns.items()} for at in range(len(completions))
    )
    return [
        _score(reply, _puzzle_in(row, game), extract, format_score)
        for reply, row in zip(completions, rows, strict=True)
    ]


def _score(reply: object, puzzle: Puzzle, extract: Extract | None, format_score: float) -> float:
    check = grade(reply, puzzle, extract)
    return 1.0 if check.correct else 0.0 if check.reason == "unreadable" else float(format_score)


def _puzzle_in(row: Record, game: Game) -> Puzzle:
    row = _plain(row)
    truth = row.get("ground_truth")
    if isinstance(truth, str):
        with suppress(ValueError):
            truth = json.loads(truth)
    if is_number_list(truth, game) and not isinstance(truth, int):
        truth = {"numbers": truth}
    elif attempt(read_target, truth) is not None:
        truth = {"target": truth}
    row["ground_truth"] = truth
    reading = Reading(game)
    return find_layout([row], reading).puzzle(row, reading)


def _plain(value: Any) -> Any:
    """NumPy's arrays and scalars, and tensors, as Python's own values."""
    if getattr(value, "dtype", None) in ("float32", "float16"):
        # Through its text, so that 0.1 stays one tenth.
        return list(map(_plain, value)) if value.shape else float(str(value))
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
