from collections import Counter
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, cli, json_lines, published_counts, slow

import fourops
from fourops.apps.data.deck import Deck
from fourops.models.games import game_of


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"game": "make10"}, (715, 715, 552, None)),
        ({"game": "make10", "steps": "integer"}, (715, 715, 548, None)),
        slow({"game": "24", "count": True, "distinct": "essential"}, (1820, 1820, 1362, 3017)),
        ({"game": "komachi", "count": True}, (1, 1, 1, 101)),
    ],
)
def test_published_sweeps(options, expected):
    sweep = fourops.sweep(**options)
    assert (sweep.hands, sweep.puzzles, sweep.solvable, sweep.solutions) == expected


@pytest.mark.slow
def test_the_counted_answer_book_matches_hand_for_hand(tmp_path):
    fourops.sweep(game="24", distinct="essential", output=(book := tmp_path / "book.jsonl"))
    ours = {
        tuple(row["numbers"]): row["count"] for row in json_lines(book.read_text()) if row["count"]
    }
    assert ours == {
        hand: n for hand, n in published_counts("distinct-24.tsv").items() if 0 not in hand
    }


@pytest.mark.parametrize("rules", [{}, {"ops": "+-*"}, {"steps": "positive"}, {"count": True}])
def test_a_range_of_targets_gives_a_row_a_hand(tmp_path, rules):
    book = tmp_path / "book.jsonl"
    sweep = fourops.sweep(cards="0..5", size=4, targets="20..26", output=book, **rules)
    rows = json_lines(book.read_text())
    assert sweep.solvable == sum(7 - len(row["missing"]) for row in rows)
    rules.pop("count", None)
    for row in rows[::5]:
        made = fourops.reach(row["numbers"], targets="20..26", **rules).values
        assert sorted([*made, *row["missing"]]) == list(range(20, 27))


def test_a_sweep_on_a_solver_and_into_csv(tmp_path):
    done = cli(
        "sweep --cards 1..2 --size 2 --targets 1..4 --backend z3 --json --output",
        book := tmp_path / "a.csv",
    )
    assert json_lines(done.stdout)[0]["solvable"] == 7
    assert book.read_text().splitlines()[1] == '"[1, 1]",2,,"[3, 4]",[]'


def test_an_unfinished_sweep_says_so():
    done = cli("sweep --cards 101..101 --size 12 --target 1000000000000000003/7 --timeout 1e-9")
    assert (done.returncode, "1 unknown" in done.stdout) == (3, True)


def test_unknowns_are_said_first():
    done = cli("sweep --cards 101..101 --size 20 --target 1000000000000000003/7 --timeout 1e-9")
    assert done.stdout.startswith("1 unknown; 0 of the other 0 solvable")


def test_the_deadline_of_a_sweep_is_that_of_one_puzzle():
    options = {"game": "komachi", "brackets": True, "size": 7, "cards": "1..1", "timeout": 0.001}
    sweep = fourops.sweep(**options, targets="0..111111")
    assert (sweep.unknown, sweep.solvable > 100) == (0, True)


@pytest.mark.parametrize("order", ["any", "fixed"])
def test_a_vast_range_of_cards_is_not_copied(order):
    hands = Deck(game_of(order=order), (1, 10**17), 2, 5).hands()
    assert [next(hands), next(hands)] == [(1, 1), (1, 2)]


@pytest.mark.parametrize("order", ["any", "fixed"])
def test_positions_cover_a_deck_once(order):
    deck = Deck(game_of(order=order), "3..7", 3, 1)
    assert sorted(map(deck.hand_at, range(deck.hand_count))) == sorted(deck.hands())


def test_generate_is_seeded_with_no_repeats_and_true_verdicts():
    dealt = fourops.generate(200, game="24", seed=7, unsolvable=0.25)
    assert dealt == fourops.generate(200, game="24", seed=7, unsolvable=0.25, jobs=1)
    assert dealt != fourops.generate(200, game="24", seed=8, unsolvable=0.25)
    assert len({result.numbers for result in dealt}) == 200
    assert Counter(result.status for result in dealt) == {"solved": 150, "unsolvable": 50}
    for result in dealt:
        if result.solutions:
            assert fourops.check(result.solutions[0], result.numbers, 24).correct
        else:
            assert fourops.prove(result.numbers, 24, backend="search").proved


def test_a_seed_deals_the_same_in_every_release():
    dealt = fourops.generate(2, game="countdown", seed=1, unsolvable=0.5)
    assert [(r.numbers, r.target) for r in dealt] == [
        ((1, 1, 5, 6, 6, 7), 657),
        ((1, 1, 2, 9, 9, 10), 341),
    ]


def test_exclude_keeps_sets_apart(tmp_path):
    (train := tmp_path / "train.jsonl").write_text(
        cli("generate --game make10 -n 500 --seed 1").stdout
    )
    test = fourops.generate(52, game="make10", seed=1, exclude=train)
    assert (
        len(
            {r.numbers for r in test} | {tuple(r["numbers"]) for r in json_lines(train.read_text())}
        )
        == 552
    )
    with pytest.raises(fourops.InputError, match="too few solvable puzzles: found 52 of 53"):
        fourops.generate(53, game="make10", seed=1, exclude=train)


def test_a_vast_deck_deals_at_once_and_a_small_one_refuses():
    assert len(fourops.generate(3, cards=(1, 10**12), size=3, target=1, unsolvable=1, seed=1)) == 3
    done = cli("generate --game 24 -n 2000")
    assert (done.returncode, done.stdout, "too few" in done.stderr) == (2, "", True)


def test_seeds_deal_what_is_stored():
    for stored in json_lines((DATA / "stored" / "generate-v1.jsonl").read_text()):
        rows = [result.as_dict() for result in fourops.generate(**stored["options"])]
        assert [[row["numbers"], row["target"], row["status"]] for row in rows] == stored["dealt"]
        assert list(rows[0]) == stored["keys"]


@given(st.lists(st.integers(0, 4), min_size=3, max_size=7), st.integers(1, 3), st.booleans())
def test_a_listed_card_is_dealt_as_often_as_it_stands(cards, size, is_fixed):
    deck = Deck(game_of(order="fixed" if is_fixed else "any"), cards, size, 1)
    expected = sorted(set((permutations if is_fixed else combinations)(sorted(cards), size)))
    assert list(deck.hands()) == list(map(deck.hand_at, range(deck.hand_count))) == expected


def test_listed_cards_on_the_command_line():
    deck = "--cards 1,1,2,2,12,37 --size 3 --target 24"
    assert json_lines(cli("sweep --json", deck).stdout)[0]["hands"] == 10
    dealt = json_lines(cli("generate -n 3 --seed 1", deck).stdout)
    assert sorted(row["numbers"] for row in dealt) == [[1, 1, 12], [1, 2, 12], [1, 12, 37]]
    assert fourops.sweep(cards="1,5", size=2, target=6).hands == 1
    assert fourops.sweep(cards=[1, 5], size=2, target=6).hands == 15


def test_a_whole_pack_is_not_listed():
    pack = list(range(1, 14)) * 4
    assert Deck(game_of(), pack, 4, 24).hand_count == 1820
    assert len(Deck(game_of(order="fixed"), pack, 20, 24).hand_at(10**20)) == 20


def test_a_rated_sweep(tmp_path):
    deck = {"cards": "1..5", "size": 3, "targets": "10..12"}
    sweep = fourops.sweep(**deck, rate=True, output=(book := tmp_path / "book.jsonl"))
    rows = json_lines(book.read_text())
    assert len(rows) == sweep.puzzles
    assert sum(sweep.levels) == sweep.solvable == fourops.sweep(**deck).solvable
    assert sweep.levels == tuple(sum(row["level"] == n for row in rows) for n in range(1, 6))
    for row in rows[::9]:
        assert row["difficulty"] == fourops.rate(row["numbers"], row["target"]).difficulty
    assert "levels" not in fourops.sweep(**deck).as_dict()
    done = cli("sweep --cards 4,6 --size 2 --target 24 --rate --output", tmp_path / "book.csv")
    assert "1 at level 1" in done.stdout
    assert "difficulty,level,solution" in (tmp_path / "book.csv").read_text()


@pytest.mark.parametrize("game", ["make10", slow("24"), slow("countdown")])
def test_every_level_has_its_share_of_each_game(game):
    levels = Counter(each.level for each in fourops.generate(300, game=game, seed=1, level="1..5"))
    assert all(9 <= levels[level] <= 150 for level in range(1, 6)), levels


def test_generate_by_level_with_one_solution_and_its_steps():
    options = {"game": "24", "seed": 3, "level": "2..3", "unique": True, "explain": True}
    dealt = fourops.generate(20, **options, shuffle=True)
    assert dealt == fourops.generate(20, **options, shuffle=True, jobs=1)
    for each in dealt:
        rating = fourops.rate(each.numbers, 24)
        assert (each.level, each.solutions, each.steps) == (
            rating.level,
            (rating.solution,),
            rating.steps,
        )
        assert each.level in (2, 3)
        assert fourops.count(each.numbers, 24, backend="search").count == 1


def test_shuffling_and_explaining_deal_the_same_puzzles():
    options = {"game": "24", "seed": 3, "unsolvable": 0.2}
    plain = [each.numbers for each in fourops.generate(**options)]
    dealt = fourops.generate(**options, shuffle=True, explain=True)
    assert [each.numbers for each in dealt] != plain
    assert [tuple(sorted(each.numbers)) for each in dealt] == plain
    assert Counter(len(each.steps) for each in dealt) == {3: 8, 0: 2}


def test_a_hand_too_large_to_rate_is_still_explained():
    (dealt,) = fourops.generate(1, game="komachi", explain=True)
    assert (dealt.level, list(dealt.steps)) == (None, fourops.explain(dealt.solutions[0]))


def test_sizes_are_dealt_evenly_as_far_as_each_has_puzzles():
    def sizes(n, size):
        return Counter(len(x.numbers) for x in fourops.generate(n, game="24", size=size, seed=1))

    assert sizes(12, "3..5") == {3: 4, 4: 4, 5: 4}
    # One card never makes 24, and two do so in five ways.
    assert sizes(25, (1, 4)) == {2: 5, 3: 10, 4: 10}


def test_the_new_flags_of_generate(tmp_path):
    flags = "generate --game 24 -n 4 --seed 1 --level 1..2 --size 3..4 --unique --shuffle --explain"
    rows = json_lines(cli(flags).stdout)
    assert [(row["level"] <= 2, row["count"]) for row in rows] == [(True, 1)] * 4
    cli(flags, "--output", table := tmp_path / "set.csv")
    assert table.read_text().splitlines()[0].endswith("difficulty,level,steps")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 6}, "give 1 to 5"),
        ({"level": "hard"}, "give a range"),
        ({"level": 1, "size": "4..7"}, "up to 6 numbers"),
        ({"level": 5, "size": 2, "n": 2}, "too few solvable puzzles of level 5: found 0 of 2"),
        ({"unique": True, "cards": "1..1", "target": 1, "n": 1}, "with one solution: found 0 of 1"),
        ({"shuffle": True, "order": "fixed"}, "`shuffle` would change"),
        ({"title": "Friday"}, "only a sheet has"),
        ({"cards": "1,2,x"}, "a card cannot be 'x'"),
        ({"cards": "5,1,000"}, "a card cannot be '000'"),
        ({"cards": "1,2,-3,4"}, "out of range"),
        ({"cards": "1,2,3"}, "only 3 cards"),
        ({"cards": ","}, "there is no deck"),
        ({"cards": [1] * 201}, "too many"),
    ],
)
def test_generate_refuses(options, message):
    with pytest.raises(fourops.InputError, match=message):
        fourops.generate(game="24", **options)


def test_a_hopeless_request_to_a_vast_deck_ends(monkeypatch):
    monkeypatch.setattr("fourops.apps.data.deal.MOST_FRUITLESS_WORK", 2000)
    with pytest.raises(fourops.InputError, match=r"of level 1: found 0 of 10, then none in \d+"):
        fourops.generate(cards=(10**6, 10**9), size=4, target=24, level=1, seed=1)


@pytest.mark.parametrize(
    "rules",
    [{"ops": "+-*/^"}, {"unary": "factorial"}, {"use": "any", "require": 3}, {"stock": "+*"}],
)
def test_a_sweep_and_a_deal_agree_under_each_rule(rules):
    deck = {"cards": "1..4", "size": 3, "targets": "8..9", **rules}
    swept = fourops.sweep(**deck, rate=True)
    assert 0 < sum(swept.levels) == fourops.sweep(**deck).solvable < swept.puzzles
    dealt = fourops.generate(swept.solvable, **deck, level="1..5", seed=1)
    assert Counter(each.level for each in dealt) == Counter(dict(enumerate(swept.levels, 1)))


def test_a_file_to_exclude_may_lack_a_required_number(tmp_path):
    (other := tmp_path / "other.txt").write_text("1/2 6 = 3\n1 1 = 3\n1 3 = 3\n")
    deck = {"cards": "1,2,3", "size": 2, "target": 3, "require": 1, "seed": 1}
    assert [dealt.numbers for dealt in fourops.generate(1, exclude=[other], **deck)] == [(1, 2)]
    with pytest.raises(fourops.InputError, match="1 of 2"):
        fourops.generate(2, exclude=[other], **deck)
