"""Answers with powers, unary operators, decimals, fractions, repeats and limits."""

import pytest
from support import slow

import fourops

FOURS = {"game": "four-fours"}
POWERS = {"ops": "+-*/^"}
EVERYTHING = {"ops": "+-*/^", "unary": "sqrt,factorial,minus"}
DOUBLE = {"unary": "factorial,double-factorial"}
JOINED = {"use": "repeat", "concat": True}
NCTM = {"game": "nctm"}


@pytest.mark.parametrize(
    ("answer", "puzzle", "rules"),
    [
        ("2**3", "2 3 = 8", POWERS),
        ("2³", "2 3 = 8", POWERS),
        ("I get **2**3** in the end", "2 3 = 8", POWERS),
        (r"\boxed{2^{1+2}}", "1 2 2 = 8", POWERS),
        ("2 to the power of 3", "2 3 = 8", POWERS),
        ("2^3^2", "2 2 3 = 512", POWERS),
        ("-2^2", "2 2 = -4", EVERYTHING),
        ("2⁻¹", "1 2 = 1/2", EVERYTHING),
        ("√9!", "9 = 6", EVERYTHING),
        (r"\sqrt[2]{9}", "9 = 3", EVERYTHING),
        ("We take 2**sqrt(9), and are done", "2 9 = 8", EVERYTHING),
        ("We take 3!**2, and are done", "2 3 = 36", EVERYTHING),
        ("**Step 1** sqrt(9) = 3\n**Step 2** sqrt(4)*3 = 6", "4 9 = 6", EVERYTHING),
        ("It is sqrt sqrt 16", "16 = 2", EVERYTHING),
        ("the square root of 9 plus 4 factorial", "4 9 = 27", EVERYTHING),
        ("4! plus 3 is 27", "3 4 = 27", EVERYTHING),
        ("sqrt(1)+2!+-0+--3", "0 1 2 3 = 6", EVERYTHING),
        ("(1+1+1+1)! = 24!", "1 1 1 1 = 24", EVERYTHING),
        ("1+3=4!=24", "1 3 = 24", EVERYTHING),
        ("1+3=4, 4!=24!", "1 3 = 24", EVERYTHING),
        ("5+3=8, 8/4=2!", "3 4 5 = 2", POWERS),
        ("sqrt(9)=3; 3!=6; 6*4=24", "4 9 = 24", EVERYTHING),
        (r"1*2*3*4 = \boxed{4!}", "1 2 3 4 = 24", EVERYTHING),
        ("<answer>4!</answer> Answer: 4!", "4 = 24", EVERYTHING),
        (r"So we have $4/.\overline{4}+4/4 = 10$.", "4444 = 10", FOURS),
        ("Answer: 4/.4\u0305+4/4", "4444 = 10", FOURS),
        ("sqrt(.(4)) = 2/3", "4 = 2/3", FOURS),
        ("4.0*4+4+4", "4444 = 24", FOURS),
        ("12/0.5", "1/2 12 = 24", {}),
        ("12*1/2", "1/2 12 = 6", {}),
        ("12*1/2=6, 6*-1=-6", "-1 1/2 12 = -6", {}),
        ("1/2+1/2", "1 2 1/2 = 1", {}),
        ("3+3=6, 6+5=11, 11+5=16", "3 5 = 16", {"use": "repeat", "length": 4}),
        ("1+2=3, 3*4=12", "1 2 4 = 12", {"use": "any", "require": 4, "length": 3}),
        ("9^9999/9^9998 = 9", "9 9 9998 9999 = 9", {**POWERS, "magnitude": 10000}),
        ("7!!", "7 = 105", DOUBLE),
        ("7‼ − 5", "5 7 = 100", DOUBLE),
        (r"\boxed{\frac{\left(3!\right)!!}{2}}", "2 3 = 24", DOUBLE),
        ("(3!)!", "3 = 720", DOUBLE),
        ("(4!!)!", "4 = 40320", DOUBLE),
        ("0!!+3!!", "0 3 = 4", DOUBLE),
        ("6!!=48", "6 = 48", DOUBLE),
        ("So 6!! plus 2 is 50!!", "2 6 = 50", DOUBLE),
        ("We take 4!!**2, and are done", "2 4 = 64", {**DOUBLE, **POWERS}),
        ("It is 7 double factorial minus 5", "5 7 = 100", DOUBLE),
        ("So 1 + (double factorial(7)) = 106", "1 7 = 106", DOUBLE),
        ("So 1 + double_factorial(7) = 106", "1 7 = 106", DOUBLE),
        ("3!=6, 6!!=48, 48/2=24", "2 3 = 24", DOUBLE),
        ("1+3=4!!=8", "1 3 = 8", DOUBLE),
        (["2+3=5", "5‼=15"], "2 3 = 15", DOUBLE),
        ("8*3 = 24!!", "3 8 = 24", DOUBLE),
        ("(55+5)/5", "5 = 12", {**JOINED, "length": 4}),
        (r"\frac{55+5}{5}", "5 = 12", JOINED),
        ("55+5=60, 60÷5=12", "5 = 12", {**JOINED, "length": 4}),
        (["22/2=11", "11*2=22"], "2 = 22", {**JOINED, "length": 4}),
        ("2*2=4, 4/2=2, 2*1=2", "1 2 7 8 9 = 2", {"use": "repeat", "require": 2, "length": 4}),
        ("60+.2^(-2)", "2026 = 85", NCTM),
        ("60 + .2⁻²", "2026 = 85", NCTM),
        (r"60 + .2^{-2}", "2026 = 85", NCTM),
        ("-(2) = -2, .2^(-2) = 25, 60+25 = 85", "2026 = 85", NCTM),
        ("8*3 = 3!*4 = 24", "3 8 = 24", {}),
        (r"8*3 = \boxed{4!}", "3 8 = 24", {}),
        ("1+2+3+4 != 24\n(1+3)*(2+4) = 24", "1 2 3 4 = 24", {}),
        ("1-6/8=2/8, 6/(2/8)=24", "1 6 6 8 = 24", POWERS),
        ("8/2=4, 8/2*6=24", "2 6 8 = 24", POWERS),
        (["8-3=5.0", "5.0*4=20.0"], "3 4 8 = 20", {}),
    ],
)
def test_right_answers(answer, puzzle, rules):
    check = fourops.check(answer, puzzle, **rules)
    assert check.correct, check


@pytest.mark.parametrize(
    ("answer", "puzzle", "rules", "reason"),
    [
        ("3!!", "3 = 720", EVERYTHING, "operator_not_allowed"),
        ("3! !", "3 = 720", EVERYTHING, "operator_not_allowed"),
        (r"\sqrt[4]{16}", "4 16 = 32", EVERYTHING, "operator_not_allowed"),
        ("sqrt[4](16)", "4 16 = 32", EVERYTHING, "operator_not_allowed"),
        ("∛9", "9 = 3", EVERYTHING, "operator_not_allowed"),
        ("8*3!", "3 8 = 24", EVERYTHING, "wrong_value"),
        ("2*3 != 12", "2 3 = 12", EVERYTHING, "unreadable"),
        ("4! is 25", "4 = 24", EVERYTHING, "wrong_value"),
        ("4²", "4 = 16", POWERS, "wrong_numbers"),
        ("4! = 24", "24 = 24", EVERYTHING, "wrong_numbers"),
        ("9^9^9", "9 9 9 = 1", POWERS, "step_not_allowed"),
        ("(9!)!", "9 = 1", EVERYTHING, "step_not_allowed"),
        ("9!=362880, 362880!=1", "9 = 1", EVERYTHING, "step_not_allowed"),
        ("sqrt(2)*sqrt(2)", "2 2 = 2", EVERYTHING, "step_not_allowed"),
        ("2^3=6, 6*4=24", "2 3 4 = 24", POWERS, "wrong_step"),
        ("2^(-1)", "2 1 = 1/2", {**POWERS, "negation": True}, "operator_not_allowed"),
        ("3*(-2)", "2 3 = -6", {"negation": True, "stock": "*"}, "operator_not_allowed"),
        ("(1/2)*(-2)", "1/2 2 = -1", {"negation": True}, "operator_not_allowed"),
        ("12/(2/4)", "1/2 12 = 24", {}, "wrong_numbers"),
        ("0.4*4*4*4", "4444 = 25.6", FOURS, "wrong_numbers"),
        ("It is .(4)*9", "4 9 = 36", {"decimal": "point"}, "wrong_numbers"),
        ("1+2=3, 3+4=7", "1 2 4 = 7", {"stock": "+*"}, "operator_not_allowed"),
        ("1+2=3, 3*4=12", "1 2 4 = 12", {"max_brackets": 0}, "operator_not_allowed"),
        ("1+2=3, 4-3=1", "1 2 4 = 1", {"left_to_right": True}, "operator_not_allowed"),
        ("1+2=3, 3*4=12", "1 2 4 5 = 12", {"use": "any", "require": 5}, "wrong_numbers"),
        ("3+3=6, 6+5=11, 11+5=16", "3 5 = 16", {"use": "repeat", "length": 3}, "wrong_numbers"),
        ("3!!", "3 = 720", DOUBLE, "wrong_value"),
        ("(3!)!", "3 = 720", {"unary": "double-factorial"}, "operator_not_allowed"),
        ("3!!!", "3 = 48", DOUBLE, "operator_not_allowed"),
        ("3!!!", "3 = 6", DOUBLE, "operator_not_allowed"),
        ("3!‼", "3 = 48", DOUBLE, "operator_not_allowed"),
        ("3! !", "3 = 3", DOUBLE, "operator_not_allowed"),
        ("3!!!=48, 48/2=24", "2 3 = 24", DOUBLE, "operator_not_allowed"),
        ("It is 4 double factorial", "4 = 24", DOUBLE, "wrong_value"),
        ("The double factorial of 2+3", "2 3 = 5", DOUBLE, "unreadable"),
        ("(1/2)!!", "1 2 = 1", DOUBLE, "step_not_allowed"),
        ("7!!", "7 = 105", {**DOUBLE, "magnitude": 2}, "step_not_allowed"),
        ("6!!=720, 720/2=360", "2 6 = 360", DOUBLE, "wrong_step"),
        ("(55+5)/5", "5 = 12", {**JOINED, "length": 3}, "wrong_numbers"),
        ("55+5=60, 60/5=12", "5 = 12", {**JOINED, "length": 3}, "wrong_numbers"),
        ("(55+5)/5", "5 = 12", {"use": "repeat"}, "wrong_numbers"),
        ("60+.2^(-2)", "2026 = 85", {"game": "year"}, "operator_not_allowed"),
        ("6!!+2+0+2", "2026 = 52", {"game": "year"}, "operator_not_allowed"),
        ("1+3=4, 8/2*6=24", "1 3 6 = 24", {}, "wrong_numbers"),
        ("So 8*.(3)", "3 8 = 3", {}, "wrong_numbers"),
    ],
)
def test_wrong_answers(answer, puzzle, rules, reason):
    assert fourops.check(answer, puzzle, **rules).reason == reason


@pytest.mark.parametrize(
    "answer",
    [
        "9^9999",
        "*".join(["9^9999"] * 50),
        "+".join(f"1/{n}!" for n in range(3000, 3050)),
        "sqrt(" + "*".join(["3000!"] * 100) + ")",
        slow("=".join(["*".join(["9^9999"] * 12)] * 99)),
        "\n".join(["9^9999*7^9999/9^9999/7^9999 = 1"] * 99),
        "9" + "!)" * 150,
        "√" * 9000 + "9",
        "+".join(["1/2"] * 50),
    ],
    ids=lambda answer: answer[:12],
)
def test_vast_values_are_turned_down(answer):
    rules = {**EVERYTHING, "use": "repeat", "magnitude": 10000}
    check = fourops.check(answer, "1/2 1 2 7 9 3000 9999 = 24", **rules)
    assert not check.as_dict()["correct"] and len(check.message) < 500
