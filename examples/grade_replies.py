"""Grade a language model's replies to one puzzle, and give the reward that training would pay."""

import fourops
from fourops.rewards import compute_score

puzzle = "3 3 8 8 = 24"
replies = [
    "It takes a fraction. <answer>8 / (3 - 8/3)</answer>",
    "<answer>3 * 8</answer>",
    "<answer>(3 + 3) * 8 - 8</answer>",
    "<answer>no solution</answer>",
]

for reply in replies:
    check = fourops.check(reply, puzzle)
    reward = compute_score("example", reply, puzzle, format_score=0.1)
    print(f"{reward:.1f}  {check.reason or 'correct'}: {check.message}")
