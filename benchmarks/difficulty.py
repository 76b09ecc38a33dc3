"""Fits the weights of the difficulty model to players' times, and tests the model.

    python benchmarks/difficulty.py fit     # on one half of the hands; prints the weights
    python benchmarks/difficulty.py test    # `fourops.rate` on the other half
    python benchmarks/difficulty.py speed   # rating against listing, on Countdown

The times are in ../shared/tables/ranked-24.csv, which is 24.csv of
github.com/princeton-nlp/tree-of-thought-llm (MIT), with data from 4nums.com.
"""

import argparse
import csv
import random
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import NormalDist, median

import numpy as np

import fourops
from fourops.apps.play.effort import FITTED_WEIGHTS, JUDGED_WEIGHTS, size_of, steps_of
from fourops.models.distinct import algebraic_key

TABLE = Path(__file__).absolute().parents[2] / "shared" / "tables" / "ranked-24.csv"
SPLIT_SEED = 24
FOLDS = 4
# A slight pull towards 0 keeps a weight tame where few hands speak of it.
SHRINKING = 0.3
ROUNDS = 40


def halves(table: str) -> tuple[list, list]:
    """The hands to fit to and those held out, each with its time in seconds."""
    rows = csv.DictReader(table.splitlines())
    hands = sorted((tuple(map(int, row["Puzzles"].split())), float(row["AMT (s)"])) for row in rows)
    random.Random(SPLIT_SEED).shuffle(hands)
    return hands[: len(hands) // 2], hands[len(hands) // 2 :]


def ranks(values) -> np.ndarray:
    """From 0, with equal values sharing the mean of their places."""
    _, which, copies = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(copies) - (copies + 1) / 2)[which]


def rank_correlation(first, second) -> float:
    return float(np.corrcoef(ranks(first), ranks(second))[0, 1])


def agreement(hands: list) -> float:
    """The rank correlation of `fourops.rate` with the times."""
    difficulties = [fourops.rate(hand, 24).difficulty for hand, _ in hands]
    return rank_correlation(difficulties, [seconds for _, seconds in hands])


class Trees:
    """Every written solution of every hand, as how often it pays each weight."""

    def __init__(self, hands: list) -> None:
        paid, classes, owners = [], [], []
        for owner, (hand, _) in enumerate(hands):
            listed = fourops.solve(hand, 24, all=True, distinct="written", backend="search")
            for key, tree in sorted(((algebraic_key(t), t) for t in listed.trees), key=str):
                # The hand's own weight is the same for all its trees, so it can be paid by each.
                paid.append(Counter({"different numbers": len(set(hand))}))
                for step in steps_of(tree):
                    paid[-1].update(step.traits, step=1, size=size_of(step.result))
                classes.append(f"{owner} {key}")
                owners.append(owner)
        self.amounts = np.array([[each[name] for name in FITTED_WEIGHTS] for each in paid])
        self.judged = np.array(
            [sum(each[n] * w for n, w in JUDGED_WEIGHTS.items()) for each in paid]
        )
        self.classes = np.unique(classes, return_inverse=True)[1]
        self.owners = np.array(owners)

    def difficulties(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each hand, with its slope along each weight."""
        costs = self.amounts @ weights + self.judged
        by_cost = np.argsort(costs, kind="stable")
        easiest = by_cost[np.unique(self.classes[by_cost], return_index=True)[1]]
        chances, owners = np.exp(-costs[easiest]), self.owners[easiest]
        totals = np.bincount(owners, chances)
        slopes = [np.bincount(owners, chances * paid) / totals for paid in self.amounts[easiest].T]
        return -np.log(totals), np.transpose(slopes)


def fitted(trees: Trees, seconds: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Damped Gauss-Newton steps towards: scale * difficulty + shift = the time's normal score."""
    places = (ranks(seconds[chosen]) + 0.5) / chosen.sum()
    scores = np.array([NormalDist().inv_cdf(place) for place in places])
    unknowns = np.array([*[0.5] * len(FITTED_WEIGHTS), 0.5, -4.0])
    pull = np.diag([*[SHRINKING] * len(FITTED_WEIGHTS), 0, 0])
    for _ in range(ROUNDS):
        *weights, scale, shift = unknowns
        difficulties, slopes = (each[chosen] for each in trees.difficulties(np.array(weights)))
        jacobian = np.column_stack([scale * slopes, difficulties, np.ones(len(scores))])
        errors = scores - scale * difficulties - shift
        step = np.linalg.solve(jacobian.T @ jacobian + pull, jacobian.T @ errors - pull @ unknowns)
        unknowns = unknowns + step / 2
    return unknowns[:-2]


def fit() -> None:
    hands, _ = halves(TABLE.read_text())
    trees, seconds = Trees(hands), np.array([seconds for _, seconds in hands])
    weights = fitted(trees, seconds, np.full(len(hands), True))
    for (name, in_use), weight in zip(FITTED_WEIGHTS.items(), weights, strict=True):
        print(f"{name}: {weight:.2f} (in use: {in_use:.2f})")
    correlations = []
    for fold in range(FOLDS):
        left_out = np.arange(len(hands)) % FOLDS == fold
        difficulties, _ = trees.difficulties(fitted(trees, seconds, ~left_out))
        correlations.append(rank_correlation(difficulties[left_out], seconds[left_out]))
    print(f"rank correlation, cross-validated inside this half: {np.mean(correlations):.3f}")


def test() -> None:
    to_fit, held_out = halves(TABLE.read_text())
    print(f"rank correlation on the {len(to_fit)} fitted hands: {agreement(to_fit):.3f}")
    print(f"rank correlation on the {len(held_out)} held-out hands: {agreement(held_out):.3f}")


def speed() -> None:
    rounds = fourops.generate(1000, game="countdown", seed=1, jobs=1)
    listing, rating = [], []
    for puzzle in rounds:
        stated = {"numbers": puzzle.numbers, "target": puzzle.target, "game": "countdown"}
        listing.append(least_seconds(fourops.solve, **stated, all=True, backend="search"))
        rating.append(least_seconds(fourops.rate, **stated))
    ratios = sorted(np.divide(rating, listing))
    print(f"{len(rounds)} rounds: listing {sum(listing):.2f} s, rating {sum(rating):.2f} s of CPU")
    print(
        f"rating / listing: {sum(rating) / sum(listing):.2f} in all; for one round, median "
        f"{median(ratios):.2f}, 95th percentile {np.percentile(ratios, 95):.2f}, "
        f"worst {ratios[-1]:.2f}"
    )


def least_seconds(function, **options) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        function(**options)
        times.append(time.process_time() - started)
    return min(times)


if __name__ == "__main__":
    jobs = {"fit": fit, "test": test, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    job = parser.parse_args().job
    if job != "speed" and not TABLE.exists():
        sys.exit(f"the table of players' times is not at {TABLE}")
    jobs[job]()
