import json
import pickle
from fractions import Fraction

import numpy as np
import pytest

import fourops
from fourops.rewards import compute_score, make_reward, trl_reward

REPLIES = ["<answer>3*8</answer>", "3*8", "<answer>3+8</answer>", "I give up."]


@pytest.mark.parametrize(
    "completions", [REPLIES, [[{"role": "assistant", "content": reply}] for reply in REPLIES]]
)
def test_as_trl_calls_it(completions):
    keywords = {
        "prompts": ["Make 24"] * 4,
        "completions": completions,
        "completion_ids": [[1, 2]] * 4,
        "trainer_state": object(),
        "nums": np.array([[3, 8]] * 4),
        "target": [np.int64(24)] * 4,
    }
    assert trl_reward(**keywords) == [1.0, 1.0, 0.0, 0.0]
    strict = pickle.loads(pickle.dumps(make_reward(extract="tag", format_score=0.1)))
    assert (strict(**keywords), strict.__name__) == ([1.0, 0.0, 0.1, 0.0], "fourops_tag_reward")


@pytest.mark.parametrize(
    ("truth", "extra"),
    [
        ({"numbers": np.array([3, 8]), "target": np.int64(24)}, {"index": 7}),
        ({"numbers": np.array([3, 8], np.float32), "target": np.float32(24)}, None),
        (json.dumps({"nums": [3, 8], "target": 24}), None),
        ("3 8 = 24", None),
        ("24", {"numbers": [3, 8]}),
        ("3*8", {"numbers": [3, 8], "target": 24}),
    ],
)
def test_as_verl_calls_it(truth, extra):
    def scores(function, **options):
        keywords = {"data_source": "countdown", "ground_truth": truth, "extra_info": extra}
        return [function(solution_str=reply, **keywords, **options) for reply in REPLIES]

    assert scores(compute_score, reward_router_address=None) == [1.0, 1.0, 0.0, 0.0]
    assert scores(make_reward("verl", extract="tag", format_score=0.1)) == [1.0, 0.0, 0.1, 0.0]


def test_the_rules_are_the_rows_unless_they_are_given():
    row = {"nums": [[3, 8, 5]], "target": [24]}
    assert trl_reward(["3*8"], **row) == [0.0]
    assert trl_reward(["3*8"], **row, game=["countdown"]) == [1.0]
    assert make_reward(use="all")(["3*8"], **row, game=["countdown"]) == [0.0]
    assert make_reward(rules=fourops.Rules(use="any"))(["3*8"], **row) == [1.0]


def test_a_missing_puzzle_raises_instead_of_scoring_zero():
    with pytest.raises(fourops.InputError, match="no target"):
        trl_reward(["3*8"], nums=[[3, 8, 24]])
    with pytest.raises(fourops.InputError, match="no numbers"):
        compute_score("countdown", "3*8", 24)


def test_the_rewards_take_powers_factorials_and_fractions():
    row = {"numbers": [["1/2", -4]] * 2, "target": [16] * 2, "rules": [{"ops": "^"}, None]}
    assert trl_reward(["(1/2)^(-4)"] * 2, **row) == [1.0, 0.0]
    truth = {"numbers": [1, 3], "target": 24}
    assert compute_score("", "(1+3)!", truth, unary="factorial") == 1.0
    assert compute_score("", "(1+3)!", truth | {"rules": {"unary": ["factorial"]}}) == 1.0
    reward = make_reward("trl", game="four-fours")
    assert reward(["44/4.4"], nums=[[4] * 4], target=[Fraction(10)]) == [1.0]
