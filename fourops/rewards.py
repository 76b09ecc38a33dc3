"""Reward functions for reinforcement learning, as TRL's GRPOTrainer and verl call them."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Literal, Unpack, get_args

from fourops.apps.data.columns import attempt, is_number_list
from fourops.apps.data.layout import Layout, Reading, find_layout, opens_in_thought
from fourops.apps.data.rows import Record
from fourops.apps.data.rule_columns import rule_named
from fourops.apps.grading.answers import grade
from fourops.apps.grading.verdict import Extract
from fourops.models.errors import InputError, quoted
from fourops.models.games import RuleOptions, game_of
from fourops.models.puzzle import Puzzle
from fourops.models.rules import RULES, require_choice
from fourops.notation.puzzle_text import read_target

__all__ = ["compute_score", "make_reward", "trl_reward"]

_NOT_COLUMNS = ("completion_ids",)
_Paid = Literal[Extract, "any"]
_SETTINGS = ("extract", "format_score", "prompt_column", "starts_in_thought")
_KEYWORDS = (*_SETTINGS, *RuleOptions.__annotations__)


def trl_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """Score a batch for TRL's GRPOTrainer: 1.0 for a correct answer, and else 0.0.

    Args:
        completions: The replies, each a text or a list of chat messages.
        **columns: The data set's columns, a value for each reply. The numbers, the target and any
            rules are found as `fourops.batch` finds them, and `prompts` is the column "prompt".
            A keyword that is no list of that length may be a setting, as in `make_reward`.

    Returns:
        A score for each reply.

    Raises:
        InputError: The columns hold no puzzle, or a bad one. No reply ever raises.
    """
    return _TrlReward({})(completions, **columns)


def compute_score(
    data_source: object,
    solution_str: Any,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    *,
    extract: _Paid | None = None,
    format_score: float = 0.0,
    prompt_column: str | None = None,
    starts_in_thought: bool = False,
    **options: Any,
) -> float:
    """Score one reply for verl: 1.0 for a correct answer.

    Args:
        data_source: The name of the data set. It is not used.
        solution_str: The reply.
        ground_truth: The puzzle, as a mapping with the numbers and the target, as that in JSON,
            or as a line such as "3 3 8 8 = 24". It may be only the target.
        extra_info: Further columns, which hold what `ground_truth` does not.
        extract: Pay an answer only in this place: "tag", "box" or "label". By default any of
            them is paid, and so is a reply that is all mathematics. "any" also pays one in prose.
        format_score: The score of an answer that is readable but wrong.
        prompt_column: The key of `extra_info`, or "ground_truth", that has the puzzle in prose.
        starts_in_thought: The prompts end in `<think>`, so a reply is a thought until it ends that.
        **options: `game`, `rules` or single rules, from verl's `reward_kwargs`. Others are ignored,
            unless they are one letter off.

    Returns:
        1.0, `format_score`, or 0.0 for an unreadable reply.

    Raises:
        InputError: There is no puzzle, or it or an option is bad. No reply ever raises.
    """
    reading = _reading(_known(options), prompt_column)
    scorer = _Scorer(reading, extract, format_score, starts_in_thought)
    return scorer.score_one(solution_str, ground_truth, extra_info)


def make_reward(
    trainer: Literal["trl", "verl"] = "trl",
    *,
    extract: _Paid | None = None,
    format_score: float = 0.0,
    prompt_column: str | None = None,
    starts_in_thought: bool = False,
    name: str | None = None,
    **rules: Unpack[RuleOptions],
) -> Callable[..., Any]:
    """Make a reward function with other settings. It can be pickled.

    Args:
        trainer: Whose signature it has: that of `trl_reward`, or that of `compute_score`.
        extract: Pay an answer only in this place: "tag", "box" or "label". By default any of
            them is paid, and so is a reply that is all mathematics. "any" also pays one in prose.
        format_score: The score of an answer that is readable but wrong.
        prompt_column: The column that has the puzzle in prose.
        starts_in_thought: The prompts end in `<think>`, so a reply is a thought until it ends that.
            Where the trainer passes `prompts`, that is seen from them.
        name: The name under which TRL logs it. By default it is made of the rules and `extract`.
        **rules: `game`, `rules=Rules(...)`, or single rules. They override a row's own.

    Returns:
        The function.

    Raises:
        InputError: An option is bad.
    """
    require_choice("trainer", trainer, ("trl", "verl"))
    if unknown := rules.keys() - _known(rules):
        raise InputError(f"there is no rule {quoted(min(unknown))}")
    values = extract, format_score, prompt_column, starts_in_thought
    settings: dict[str, Any] = {**dict(zip(_SETTINGS, values, strict=True)), **rules}
    usual_name = _name_of(_scorer_for(**settings))
    reward = _TrlReward(settings) if trainer == "trl" else partial(compute_score, **settings)
    vars(reward)["__name__"] = name or usual_name
    return reward


@dataclass(frozen=True)
class _Scorer:
    reading: Reading
    extract: _Paid | None = None
    format_score: float = 0.0
    starts_in_thought: bool = False

    def __post_init__(self) -> None:
        if self.extract is not None:
            require_choice("extract", self.extract, get_args(_Paid))

    def score_batch(self, replies: Sequence[Any], columns: dict[str, list[Any]]) -> list[float]:
        if "prompts" in columns and self.reading.prompt_column != "prompts":
            columns.setdefault("prompt", columns.pop("prompts"))
        scores = []
        for at, reply in enumerate(replies):
            row = {name: column[at] for name, column in columns.items()}
            scores.append(self._score(reply, row, self.reading))
        return scores

    def score_one(self, reply: object, ground_truth: object, extra_info: object) -> float:
        row = _plain({"ground_truth": ground_truth, "extra_info": extra_info})
        reading = self.reading
        if isinstance(row["extra_info"], dict) and reading.prompt_column in row["extra_info"]:
            reading = replace(reading, prompt_column=f"extra_info.{reading.prompt_column}")
        return self._score(reply, row, reading)

    def _score(self, reply: object, row: Record, reading: Reading) -> float:
        layout, puzzle = _puzzle_in(row, reading)
        extra = row.get("extra_info")
        in_thought = (
            self.starts_in_thought
            or layout.opens_in_thought(row)
            or (isinstance(extra, dict) and opens_in_thought(extra))
        )
        extract = None if self.extract == "any" else self.extract
        must_commit = self.extract != "any"
        check = grade(reply, puzzle, extract, starts_in_thought=in_thought, must_commit=must_commit)
        if check.correct:
            return 1.0
        return 0.0 if check.reason == "unreadable" else float(self.format_score)


class _TrlReward:
    """Not a `functools.partial`, which TRL would unwrap, and log under the function's name."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings

    def __call__(self, completions: Sequence[Any], **keywords: Any) -> list[float]:
        columns, others = {}, {}
        for name, given in keywords.items():
            if name in _NOT_COLUMNS:
                continue
            value = _plain(given)
            # No trainer passes a column as a tuple, but `unary=("sqrt", "minus")` is a rule.
            is_list = isinstance(value, list) and not (type(given) is tuple and name in _KEYWORDS)
            if is_list and len(value) == len(completions):
                columns[name] = value
            else:
                others[name] = given
        return _scorer_for(**self._settings | _known(others)).score_batch(completions, columns)


def _scorer_for(prompt_column: str | None = None, **keywords: Any) -> _Scorer:
    settings = {name: keywords.pop(name) for name in _SETTINGS if name in keywords}
    return _Scorer(_reading(keywords, prompt_column), **settings)


def _known(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Trainers pass keywords of their own, so only one that looks like a slip is refused."""
    for name in keywords.keys() - _KEYWORDS:
        if (meant := _meant_by(name)) is not None:
            raise InputError(f"there is no setting {quoted(name)}; did you mean {quoted(meant)}?")
    return {name: value for name, value in keywords.items() if name in _KEYWORDS}


@lru_cache(maxsize=256)
def _meant_by(name: str) -> str | None:
    """The keyword that it is one letter off, or the rule that a column of this name would state."""

    def shortened(word: str) -> set[str]:
        return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}

    near = (keyword for keyword in _KEYWORDS if shortened(keyword) & shortened(name.lower()))
    return next(near, rule_named(name))


def _reading(options: Mapping[str, Any], prompt_column: str | None) -> Reading:
    """The rules may come in any mapping and sequence, such as those of OmegaConf."""
    given = _plain(options)
    if isinstance(rules := given.get("rules"), dict):
        if unknown := rules.keys() - {rule.name for rule in RULES}:
            names = ", ".join(rule.name for rule in RULES)
            raise InputError(f"there is no rule {quoted(min(unknown))}; use {names}")
        # Only those that it names, so that the rest of a game's or a row's rules stay.
        given = rules | {name: v for name, v in given.items() if name != "rules" and v is not None}
    hashable: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in given.items()}
    return Reading(game_of(**hashable), prompt_column=prompt_column)


def _name_of(scorer: _Scorer) -> str:
    game = scorer.reading.game
    flags = "" if game.rules == game_of(game=game.name).rules else game.rules.as_flags()
    words = ["fourops", game.name, *re.findall(r"[^-\s'][^\s']*", flags), scorer.extract, "reward"]
    return "_".join(filter(None, words))


def _puzzle_in(row: Record, reading: Reading) -> tuple[Layout, Puzzle]:
    truth = row.get("ground_truth")
    if isinstance(truth, str):
        with suppress(ValueError):
            truth = _plain(json.loads(truth))
    if is_number_list(truth, reading.game) and not isinstance(truth, int):
        truth = {"numbers": truth}
    elif attempt(read_target, truth) is not None:
        truth = {"target": truth}
    row["ground_truth"] = truth
    layout = find_layout([row], reading)
    return layout, layout.puzzle(row, reading)


def _plain(value: Any) -> Any:
    """NumPy's arrays and scalars, and tensors, as Python's own values."""
    if type(value) in (int, str):
        return value
    if getattr(value, "dtype", None) in ("float32", "float16"):
        # Through its text, so that 0.1 stays one tenth.
        return list(map(_plain, value)) if value.shape else float(str(value))
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    is_sequence = isinstance(value, Sequence) and not isinstance(value, str | bytes | range)
    return list(map(_plain, value)) if is_sequence else value
