import json
import pickle
from collections import UserDict, UserList
from fractions import Fraction
from functools import partial

import numpy as np
import pyarrow.parquet as pq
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


def test_each_reward_has_a_name_of_its_own_that_trl_sees():
    settings = [{}, {"extract": "box"}, {"use": "any"}, {"game": "24"}, {"name": "strict"}]
    rewards = [make_reward(**each) for each in settings]
    assert not any(isinstance(reward, partial) for reward in rewards)
    assert [reward.__name__ for reward in rewards] == [
        "fourops_reward",
        "fourops_box_reward",
        "fourops_use_any_reward",
        "fourops_24_reward",
        "strict",
    ]


@pytest.mark.parametrize(
    "prompt", ["Go.\n<think>\n", "Go. [THINK]", [{"role": "assistant", "content": "Well. <think>"}]]
)
def test_a_thought_that_the_prompt_opens_is_not_rewarded(prompt):
    replies = ["Answer: 3*8", "Perhaps 3+8</think>3*8"]
    row = {"nums": [[3, 8]] * 2, "target": [24] * 2}
    assert trl_reward(replies, prompts=[prompt] * 2, **row) == [0.0, 1.0]
    assert trl_reward(replies, prompts=["Use <think> tags."] * 2, **row) == [1.0, 1.0]
    assert make_reward(starts_in_thought=True)(replies, **row) == [0.0, 1.0]
    verl = make_reward("verl", starts_in_thought=True)
    assert [verl("", reply, "3 8 = 24") for reply in replies] == [0.0, 1.0]
    parsed = [{"role": "assistant", "reasoning_content": "3+8", "content": "3*8"}]
    assert trl_reward([parsed] * 2, prompts=[prompt] * 2, **row) == [1.0, 1.0]


@pytest.mark.parametrize(
    ("reply", "is_committed"),
    [
        ("<answer>3*8</answer>", True),
        ("Hmm. So it is $\\boxed{3*8}$.", True),
        ("Hmm.\n[[3*8]]", True),
        ("Hmm.\n**Final answer:** 3*8", True),
        ('{"why": "3+8 is too small", "answer": "3*8"}', True),
        ("<think>hmm</think>$3 \\times 8 = 24$", True),
        ("So 8 x 3 = 24.", False),
        ("Let me see.\n3*8", False),
        ("Hmm, so the answer is 3*8", False),
        ("So 3*8 = \\boxed{24}", False),
    ],
)
def test_only_a_committed_answer_is_paid(reply, is_committed):
    row = {"nums": [[3, 8]], "target": [24]}
    assert trl_reward([reply], **row) == [compute_score("", reply, "3 8 = 24")] == [is_committed]
    assert make_reward(extract="any")([reply], **row) == [1.0]
    assert compute_score("", reply, "3 8 = 24", extract="any") == 1.0


def test_no_solution_is_paid_where_it_is_marked_or_the_whole_reply():
    replies = ["<answer>NO</answer>", "There is no solution.", "Hmm. There is no solution."]
    assert [compute_score("", reply, "1 1 = 24") for reply in replies] == [1.0, 1.0, 0.0]


def test_settings_given_to_the_trl_reward_are_applied():
    row = {"completions": ["8/(3-8/3)"] * 2, "nums": [[3, 3, 8, 8]] * 2, "target": [24] * 2}
    assert partial(trl_reward, steps="integer")(**row) == [0.0, 0.0]
    assert partial(make_reward(), steps="integer", format_score=0.1)(**row) == [0.1, 0.1]
    assert partial(trl_reward, extract="tag")(**row) == [0.0, 0.0]
    both = partial(trl_reward, unary=("sqrt", "factorial"))
    assert both(["sqrt(9)!"] * 2, nums=[[9]] * 2, target=[6] * 2) == [1.0, 1.0]
    assert trl_reward(**row, step=[1, 2], user=["a", "b"], log_metric=print) == [1.0, 1.0]


@pytest.mark.parametrize(
    ("slip", "meant"),
    [("step", "steps"), ("uses", "use"), ("ordre", "order"), ("extrakt", "extract")],
)
def test_a_keyword_that_is_one_letter_off_is_refused(slip, meant):
    for call in (
        partial(compute_score, "", "3*8", "3 8 = 24"),
        partial(trl_reward, ["3*8"], nums=[[3, 8]], target=[24]),
        make_reward,
    ):
        with pytest.raises(fourops.InputError, match=f"did you mean '{meant}'"):
            call(**{slip: "integer"})


def test_rules_may_come_in_any_mapping_and_sequence():
    truth = {"numbers": [3, 8, 5], "target": 24}
    assert compute_score("", "3*8", truth, rules=UserDict(use="any")) == 1.0
    assert make_reward(rules=UserDict(use="any"))(["3*8"], truth=[truth]) == [1.0]
    assert compute_score("", "3*8", truth, use="any", length=UserList([2, 3])) == 1.0
    assert compute_score("", "3*8", truth, rules=UserDict(use="any", require=UserList([5]))) == 0.0
    with pytest.raises(fourops.InputError, match="no rule 'uses'"):
        compute_score("", "3*8", truth, rules={"uses": "any"})


def test_the_puzzle_may_be_in_prose():
    prose = "Make 24 from 3 and 8."
    assert make_reward(prompt_column="task")(["3*8"], task=[prose], prompts=["Go."]) == [1.0]
    assert make_reward(prompt_column="prompt")(["3*8"], prompts=[prose]) == [1.0]
    assert trl_reward(["3+8"], prompts=[prose], target=[11]) == [1.0]
    assert compute_score("", "3*8", "8*3", {"question": prose}) == 1.0
    assert compute_score("", "3*8", 24, {"task": prose}, prompt_column="task") == 1.0
    assert compute_score("", "3*8", prose, prompt_column="ground_truth") == 1.0
    with pytest.raises(fourops.InputError, match="'10' or '24'"):
        trl_reward(["3*8"], prompts=["Make 10 or 24 from 3 and 8."])


def test_a_generated_set_is_scored_as_each_trainer_passes_it(tmp_path):
    path = tmp_path / "train.parquet"
    fourops.generate(6, game="countdown", seed=1, chat=True, output=path)
    table = pq.read_table(path)
    columns = table.to_pydict()
    replies = [f"<answer>{solution}</answer>" for solution in columns["solution"]]
    reward = make_reward("trl", extract="tag")
    assert reward(prompts=columns.pop("prompt"), completions=replies, **columns) == [1.0] * 6
    for row, reply in zip(table.to_pylist(), replies, strict=True):
        truth = {name: row[name] for name in ("numbers", "target", "rules")}
        assert compute_score("fourops", reply, truth, {"num_turns": 2}, extract="tag") == 1.0
