"""Going on from a position, and tracing an answer."""

import json
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from random import Random

import brute_force
import pytest
from random_puzzles import random_case
from solvers import on
from support import ENDLESS, cli, mostly_slow, shares

import fourops
from fourops.models.games import GAMES

# Whole hands of the games with many more trees would take the brute force hours.
SIZES = {"countdown": 5, "komachi": 6, "four-fours": 3, "year": 3, "nctm": 3}


def typed(value):
    return f"({value})" if value < 0 or value.denominator != 1 else str(value)


def can_win(rules, target):
    """Plays every game from some tiles, each a value and whether it may still be joined."""
    rules = brute_force.DEFAULTS | rules
    basic = {name: rules[name] for name in ("ops", "steps", "unary", "magnitude")}

    @cache
    def closed(value):
        return frozenset(brute_force.all_trees([value], **basic).values())

    @cache
    def values(tiles):
        found = set()
        if all(is_digits for _, is_digits in tiles) and (rules["concat"] or len(tiles) == 1):
            for digits in permutations(int(value) for value, _ in tiles):
                found |= set(
                    map(brute_force._worth, brute_force._spellings(digits, rules["decimal"]))
                )
        elif len(tiles) == 1:
            found.add(tiles[0][0])
        for left, right in splits(tiles):
            pairs = ((a, b) for a in values(left) for b in values(right))
            made = (brute_force._apply(s, pair, 10**18) for pair in pairs for s in rules["ops"])
            found |= {value for value in made if value is not None and allows(value)}
        return set().union(*map(closed, found))

    def splits(tiles):
        for size in range(1, len(tiles)):
            for chosen in combinations(range(len(tiles)), size):
                rest = (tile for at, tile in enumerate(tiles) if at not in chosen)
                yield tuple(tiles[at] for at in chosen), tuple(rest)

    def allows(value):
        return rules["steps"] == "rational" or (value.denominator == 1 and value > 0)

    def wins(tiles):
        sizes = range(1 if rules["use"] == "any" else len(tiles), len(tiles) + 1)
        return any(target in values(some) for n in sizes for some in combinations(tiles, n))

    return wins, allows


def random_game(game, seed):
    """A hand, a target, random steps, and after each whether the brute force can still win."""
    chance, deal = Random(f"{game} {seed}"), GAMES[game]
    hand = chance.choices(deal.cards, k=SIZES.get(game, deal.hand_size))
    if game == "komachi":
        return random_komachi(chance, sorted(chance.sample(deal.cards, len(hand))))
    target = deal.target or chance.randrange(1, 13 if deal.rules.unary else 60)
    wins, allows = can_win(deal.rules.as_dict(), target)
    tiles, steps, outlooks = [(Fraction(number), True) for number in hand], [], []
    for _ in range(50):
        if len(tiles) == 1:
            break
        first, second = chance.sample(range(len(tiles)), 2)
        (a, _), (b, _), sign = tiles[first], tiles[second], chance.choice("+-*/")
        value = brute_force._apply(sign, (a, b), None)
        # A value that is there already would let the steps be read in another way.
        if value is None or not allows(value) or value in [each for each, _ in tiles]:
            continue
        tiles = [t for at, t in enumerate(tiles) if at not in (first, second)] + [(value, False)]
        steps.append(f"{typed(a)} {sign} {typed(b)} = {value}")
        outlooks.append(wins(tuple(tiles)))
    start = tuple((Fraction(number), True) for number in hand)
    return hand, target, steps, [wins(start), *outlooks]


def random_komachi(chance, hand):
    """A position is live if some line of signs makes the target and holds the results so far."""
    rules = {"order": "fixed", "concat": True, "brackets": False}
    lines = brute_force.all_trees(hand, **rules)
    tree = chance.choice(sorted(lines, key=repr))
    target = lines[tree] if chance.random() < 0.3 else chance.randrange(1, 60)
    winners = [brute_force.printed(each) for each, value in lines.items() if value == target]
    steps, outlooks = [], [bool(winners)]
    # Only the first term is played, from the left, so a winning line simply starts with it.
    spine = []
    while isinstance(tree, tuple):
        spine.append(tree)
        tree = tree[1]
    value = Fraction(tree)
    for node in reversed(spine):
        if isinstance(node[2], tuple):
            break
        made = brute_force.APPLY[node[0]](value, node[2])
        if made in hand:
            break
        steps.append(f"{typed(value)} {node[0]} {node[2]} = {made}")
        value, start = made, brute_force.printed(node)
        may_follow = ("", "+", "-") if set(start) & set("+-") else ("", "+", "-", "*", "/")
        rests = (line.removeprefix(start) for line in winners if line.startswith(start))
        outlooks.append(any(rest[:1] in may_follow for rest in rests))
    return hand, target, steps, outlooks


def follow_hints(numbers, target, steps, /, **rules):
    """The result after the steps and then each hinted one. The last step is never hinted."""
    steps = list(steps)
    for _ in range(40):
        hint = fourops.solve(numbers, target, after=steps, hint=1, **rules)
        assert hint.status == "solved", steps
        if not hint.steps:
            assert hint.steps_left <= 1
            return fourops.solve(numbers, target, after=steps, **rules)
        steps += hint.steps
    pytest.fail(f"the hints never end: {steps}")


@pytest.mark.parametrize("game", mostly_slow(GAMES, "make10"))
def test_traces_undo_and_hints_agree_with_the_brute_force(game):
    seen = set()
    for seed in range(8 if GAMES[game].rules.unary else 25):
        hand, target, steps, outlooks = random_game(game, seed)
        case = hand, target, steps
        if len(steps) > 1:
            trace = fourops.check(steps, hand, target, game=game, trace=True)
            assert [step.solvable for step in trace.trace] == outlooks[1:], case
            assert trace.dead_end == (outlooks[1:].index(False) + 1 if not outlooks[-1] else None)
        for count, is_live in enumerate(outlooks):
            result = fourops.solve(hand, target, game=game, after=steps[:count])
            assert result.status == ("solved" if is_live else "unsolvable"), (case, count)
            if is_live:
                (solution,) = follow_hints(hand, target, steps[:count], game=game).solutions
                assert fourops.check(solution, hand, target, game=game), case
            else:
                backwards = outlooks[count::-1]
                assert result.undo == (backwards.index(True) if any(backwards) else None), case
            seen.add((is_live, count > 0, result.undo is not None))
    assert seen >= {(True, True, False), (False, True, True)}


@pytest.mark.parametrize("seeds", shares(30, 1200))
def test_under_any_rules_each_step_of_a_solution_is_live_and_only_solutions_come(seeds):
    for seed in seeds:
        numbers, target, rules, trees = random_case(seed)
        right = {tree for tree, value in trees.items() if value == target}
        start = fourops.solve(numbers, target, after="", **rules)
        assert start.status == ("solved" if right else "unsolvable"), seed
        if not right:
            continue
        listed = fourops.solve(
            numbers, target, all=True, distinct="written", backend="search", **rules
        )
        steps = fourops.explain(Random(seed).choice(listed.trees))
        for count in range(len(steps) + 1):
            result = follow_hints(numbers, target, steps[:count], **rules)
            assert fourops.check(result.solutions[0], numbers, target, **rules), (seed, count)


@pytest.mark.parametrize(
    ("puzzle", "rules", "after", "left"),
    [
        ("3 3 8 8 = 24", {}, "8/3", ["8/3", 3, 8]),
        ("3 3 8 8 = 24", {}, ["8 ÷ 3 = 8/3", "3 − 8/3"], ["1/3", 8]),
        ("2 3 4 6 = 24", {}, "6*4=24; 3-2=1; 24*1=24", [24]),
        ("2 3 4 6 = 24", {}, "First 6*4, and then 3-2.", [1, 24]),
        ("1 2 3 6 = 7", {}, ["2-3", "-1*6"], [1, -6]),
        ("1 2 3 6 = 7", {}, "2-3\n-1*6", [1, -6]),
        ("1 2 3 4 = 10", {"game": "komachi"}, "2+3, 1+5", [6, 4]),
        (None, {"game": "komachi"}, "8*9; 7+72; 6+79", [1, 2, 3, 4, 5, 85]),
        (None, {"game": "komachi"}, "join 1 2 3 as 123", [123, 4, 5, 6, 7, 8, 9]),
        ("4 4 4 4 = 13", {"game": "four-fours"}, "write 4 as .4", ["2/5", 4, 4, 4]),
        ("3 5 = 16", {"use": "repeat"}, "3+5", [3, 5, 8]),
        ("1 2 4 = 7", {"left_to_right": True}, "1+2; 4+3", [7]),
    ],
)
def test_what_is_left(puzzle, rules, after, left):
    result = fourops.solve(puzzle, after=after, **rules).as_dict()
    assert (result["status"], result["left"], result["undo"]) == ("solved", left, None)


@pytest.mark.parametrize(
    ("puzzle", "rules", "after", "words"),
    [
        ("2 3 4 6 = 24", {}, "6*4=20", "in step 1, 6*4 is 24, not 20"),
        ("2 3 4 6 = 24", {}, "6*4; 6+2", "in step 2, there is no 6 to use"),
        ("2 3 4 6 = 24", {}, "6*4\nhello", "'hello' is no step"),
        ("2 3 4 6 = 24", {}, "6*2, then add 3", "'add' stands beside"),
        ("2 3 4 6 = 24", {}, "6*2 = 12, and double it", "'double' stands beside"),
        ("2 3 4 6 = 24", {}, "half of 6+2", "'half' stands beside"),
        ("2 3 4 6 = 24", {}, "6*(4", "cannot be read"),
        ("2 3 4 6 = 24", {}, [6], "give steps as text"),
        ("50 5 25 9 9 7 = 276", {"game": "countdown"}, "50*5+25+(9+9)/7", "1, (9+9)/7 is 18/7"),
        (None, {"game": "komachi"}, "2+3; 5*4", "5*4 would be written (2+3)*4, but brackets"),
        (None, {"game": "komachi"}, "join 1 3 as 12", "'join 1 3 as 12' is false"),
        (None, {"game": "komachi"}, "2+1", "2+1 does not keep the order"),
        ("1 2 3 = 6", {"stock": "+*"}, "1+2; 3+3", "it uses + too often"),
    ],
)
def test_a_bad_step_is_named(puzzle, rules, after, words):
    with pytest.raises(fourops.InputError) as refusal:
        fourops.solve(puzzle, after=after, **rules)
    assert words in str(refusal.value)


def test_a_hint_shows_the_join_first():
    hint = fourops.solve("1 2 3 = 36", game="komachi", after="", hint=5)
    assert (hint.steps, hint.steps_left) == (("join 1 2 as 12",), 1)


@pytest.mark.parametrize("backend", ["z3", "cpsat:model=textbook", "search"])
def test_listing_the_nearest_miss_and_the_easiest_start_from_the_position(backend):
    def after(steps, puzzle="2 3 4 6 = 24", **options):
        return fourops.solve(puzzle, after=steps, **options)

    listed = after("6*4", all=True, **on(backend))
    assert listed.count == fourops.count("2 3 24 = 24").count == 2
    assert all("6*4" in solution for solution in listed.solutions)
    assert after("6*4", limit=1, **on(backend)).stopped_by == "limit"
    miss = after("6*4; 3+2", closest=True)
    assert (miss.status, miss.undo, miss.closest.value) == ("unsolvable", 1, 19)
    easiest = after("8*2", "2 6 6 8 75 100 = 621", game="countdown", prefer="easiest")
    assert easiest.solutions == ("(100+8*2)*6-75",)


def test_running_out_of_time_is_no_dead_end():
    result = fourops.solve(ENDLESS, after="101+103", timeout=0.05)
    assert (result.status, result.undo, result.left[0]) == ("unknown", None, 204)
    trace = fourops.check("101+103=204; 204+107=311", ENDLESS, trace=True, timeout=0.05)
    assert ([step.solvable for step in trace.trace], trace.dead_end) == ([None, None], None)


@pytest.mark.parametrize(
    ("answer", "outlooks"),
    [
        ("<answer>6*4*(3-2)</answer>", [True, True, True]),
        ("6*4+(3+2)", [True, False, False]),
        ("6*4=24; 3+2=6; 24+6=30", [True]),
        ("6*4/(3-3)", [True]),
        ("no solution", []),
        ("I give up", []),
    ],
)
def test_a_trace_ends_before_a_bad_step_and_changes_no_other_key(answer, outlooks):
    traced = fourops.check(answer, "2 3 4 6 = 24", trace=True).as_dict()
    assert [step["solvable"] for step in traced.pop("trace")] == outlooks
    del traced["dead_end"]
    assert traced == fourops.check(answer, "2 3 4 6 = 24").as_dict()


def test_the_command_exits_as_the_position_stands():
    dead = cli("solve 3 3 8 8 24 --json --after 8+3")
    assert (dead.returncode, json.loads(dead.stdout)["undo"]) == (1, 1)
    false = cli("solve 3 3 8 8 24 --after 8+3=12")
    assert (false.returncode, false.stdout) == (2, "")
    assert "8+3 is 11, not 12" in false.stderr


@pytest.mark.parametrize(
    ("answer", "numbers", "steps"),
    [
        ("(-2/3)-(-2)", "3 -2/3 -2", [("(-2/3) - (-2) = 4/3", (3, Fraction(4, 3)), True)]),
        ("(1/2)*2", "1/2 1 2 3", [("(1/2) * 2 = 1", (1, 1, 3), True)]),
        ("(-1)*5", "-1 5 9", [("(-1) * 5 = -5", (-5, 9), True)]),
    ],
)
def test_a_trace_takes_no_given_number_apart(answer, numbers, steps):
    trace = fourops.check(answer, numbers, 4, trace=True).trace
    assert [(step.text, tuple(sorted(step.left)), step.solvable) for step in trace] == [
        (text, tuple(sorted(left)), solvable) for text, left, solvable in steps
    ]


@pytest.mark.parametrize("asked", [{}, {"all": True}, {"limit": 1}, {"hint": 1}, {"target": 99}])
def test_a_result_from_a_position_names_the_model_that_ran(asked):
    stated = {"numbers": [2, 3, 4], "target": 24, "after": "2*3"} | asked
    assert fourops.solve(**stated, backend="z3:model=steps").as_dict()["model"] == "steps"
    assert "model" not in fourops.solve(**stated).as_dict()
