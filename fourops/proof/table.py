"""Settles a range of targets with one certificate."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

from fourops.backends.search_backend import SearchBackend
from fourops.frontend.reach import solution_of
from fourops.frontend.task import Task
from fourops.models.errors import InputError, UnfinishedError, UnsupportedError
from fourops.models.expression import Expression
from fourops.models.puzzle import Hand, Puzzle, require_solvable_size
from fourops.models.records import AsJson, in_json
from fourops.models.result import truth_of
from fourops.models.rules import Rules
from fourops.notation.printing import show
from fourops.proof import checker, storage
from fourops.proof.certificate import build_table
from fourops.proof.proving import Evidence, as_fractions, certify
from fourops.proof.storage import FileName
from fourops.runtime.budget import Budget
from fourops.runtime.progress import report_share
from fourops.search.engine import Search

_TARGET_LIMIT = 10**18


@dataclass(frozen=True, slots=True)
class ProofTable(AsJson):
    """Which targets of a range can be made, with the evidence. `bool` raises unless `proved`."""

    numbers: Hand
    targets: str
    """As "A..B"."""
    rules: Rules
    solutions: Mapping[Fraction, str] = field(repr=False, hash=False)
    """An expression for each target that can be made, as far as search came."""
    missing: tuple[Fraction, ...] | None
    """The targets that have no solution. None if search did not get that far."""
    complete: bool
    seconds: float
    evidence: tuple[Evidence, ...]
    message: str | None = in_json("if set", default=None)
    """Why it is not complete."""

    @property
    def proved(self) -> bool:
        """Whether a certificate was built and accepted by the checker."""
        return any(piece.method == "certificate" for piece in self.evidence)

    def __bool__(self) -> bool:
        return truth_of(self.proved or None, self.message)


def prove_table(
    numbers: Hand, rules: Rules, targets: range, task: Task, file: FileName | None
) -> ProofTable:
    _require_provable(numbers, rules, targets, task)
    budget = task.new_budget()
    # Memory counts from here: many targets can fill much of it before the budget first looks.
    budget.reserve(0)
    span = f"{targets[0]}..{targets[-1]}"
    trees: dict[Fraction, Expression] = {}
    solutions: dict[Fraction, str] = {}
    missing = evidence = message = None
    try:
        for target, tree in _solutions(numbers, rules, targets, budget):
            trees[target], solutions[target] = tree, show(tree)
        missing = as_fractions((target for target in targets if target not in trees), budget)
        evidence = Evidence("search", budget.elapsed)
        subject = f"{' '.join(map(str, numbers))} -> {span} ({rules.in_words()})"
        build = partial(build_table, numbers, rules, targets, trees)
        evidence, data = certify(build, subject, budget)
    except (UnfinishedError, UnsupportedError) as error:
        message = str(error) if evidence is None else f"no certificate: {error}"
    except MemoryError:
        message = "out of memory"
    else:
        if file is not None:
            storage.save(data, file)
            evidence = replace(evidence, file=str(Path(file)))
    return ProofTable(
        numbers=numbers,
        targets=span,
        rules=rules,
        solutions=solutions,
        missing=missing,
        complete=message is None,
        seconds=budget.elapsed,
        evidence=() if evidence is None else (evidence,),
        message=message,
    )


def _require_provable(numbers: Hand, rules: Rules, targets: range, task: Task) -> None:
    require_solvable_size(numbers)
    if max(-targets[0], targets[-1]) >= _TARGET_LIMIT:
        raise InputError("`targets` may have at most 18 digits")
    if len(targets) > checker.MOST_TARGETS:
        raise InputError(f"too many `targets`; a table has at most {checker.MOST_TARGETS:,}")
    if task.backend not in ("auto", "search"):
        raise UnsupportedError(f'{task.backend} cannot prove a table; use `backend="search"`')
    SearchBackend.supports.require(rules, "search", numbers)


def _solutions(
    numbers: Hand, rules: Rules, targets: range, budget: Budget
) -> Iterator[tuple[Fraction, Expression]]:
    with closing(Search(numbers, rules, budget)) as search:
        values = checker.ticking(search.values(targets), budget.check)
        made = sorted({value.numerator for value in values})
        for done, target in enumerate(map(Fraction, made), 1):
            budget.check()
            yield target, solution_of(search, Puzzle(numbers, target, rules))
            report_share(done / len(made))
