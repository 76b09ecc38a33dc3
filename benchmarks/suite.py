"""Prints the seeded suite of the manual's study, which is kept in `suite.txt`."""

from random import Random

import fourops

SIZES = (4, 5, 6)
HANDS_OF_A_SIZE = 3


def main() -> None:
    print(
        "# From suite.py. Each hand of cards 1..13 has three targets: one that it makes, its first"
    )
    print("# missing value, and a large one. A large target is easier to refute.")
    chance = Random(1)
    for size in SIZES:
        for _ in range(HANDS_OF_A_SIZE):
            hand = [chance.randint(1, 13) for _ in range(size)]
            reach = fourops.reach(hand)
            made = [value for value in reach.values if value > 0 and value.denominator == 1]
            large = next(n for n in range(int(made[-1]) * 3 // 4, 10**9) if n not in made)
            for target in chance.choice(made), reach.first_missing, large:
                print(*hand, "=", target)


if __name__ == "__main__":
    main()
