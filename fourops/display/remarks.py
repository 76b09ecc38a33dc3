"""Remarks on a typed puzzle that was read by the rules, but perhaps not as it was meant."""

from fourops.models.games import Game
from fourops.models.puzzle import Hand
from fourops.notation.number_text import Target
from fourops.notation.puzzle_text import listed_in_target, read_puzzle, takes_last_as_target


def remark_on_puzzle(text: str, target: Target | None, game: Game) -> str | None:
    puzzle = read_puzzle(text, target, game)
    if len(puzzle.numbers) + 1 == game.hand_size and takes_last_as_target(text, target, game):
        return (
            f"the game deals {game.hand_size} numbers, so the target may be missing; "
            f"{puzzle.target} was taken for it"
        )
    if listed := listed_in_target(text, target):
        return (
            f"the target was read as one number, {puzzle.target}; "
            f"for several, use reach --targets {min(listed)}..{max(listed)}"
        )
    return remark_on_hand(puzzle.numbers)


def remark_on_hand(numbers: Hand) -> str | None:
    if len(numbers) > 1 or numbers[0] < 100:
        return None
    (number,) = numbers
    return f"{number} is one number; to split its digits, write {' '.join(str(number))}"
