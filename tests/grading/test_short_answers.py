"""The cache for short answers must never change a verdict."""

from fractions import Fraction
from random import Random

import fourops
from fourops.grading import answers
from fourops.grading.short import grade_short
from fourops.models.puzzle import Puzzle

SIGNS = [*"+-*/" * 4, " - ", "*-", "**", "//", " ", "", "(", ")*(", ")"]
NUMBERS = ["1", "2", "3", "12"] * 4 + ["0", "03", "(1+2)", "-(3)", "2.0", "9" * 19]
FORMS = ["{}", "({})", "<think>1=2</think><answer> {}</answer>", "7 = <answer>{}</answer>"]
RULES = [{}, {"use": "any", "negation": True}, {"use": "repeat", "concat": True}, {"ops": "+*^"}]


def test_it_gives_the_verdict_of_the_whole_reader(monkeypatch):
    monkeypatch.setattr(answers, "grade_short", lambda *_: None)
    chance, verdicts = Random(1), []
    for _ in range(3000):
        text = chance.choice(NUMBERS)
        for _ in range(chance.randrange(3)):
            text += chance.choice(SIGNS) + chance.choice(NUMBERS)
        reply, extract = (
            chance.choice(FORMS).format(text),
            chance.choice([None, None, "tag", "box"]),
        )
        puzzle = Puzzle((1, 2, 3), Fraction(3), fourops.Rules(**chance.choice(RULES)))
        if (check := grade_short(reply, puzzle, extract)) is not None:
            assert check == answers.grade(reply, puzzle, extract), reply
            verdicts.append(check.correct)
    assert verdicts.count(True) > 50 and verdicts.count(False) > 500
