"""A puzzle's model as text, for another solver."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, get_args

from fourops.backends.registry import split_name
from fourops.encoders.cpsat_models import uses_terms
from fourops.encoders.formats import dimacs, smtlib
from fourops.encoders.formats.cpsat_text import as_cpsat, from_cnf
from fourops.encoders.formula import SUPPORT, Formula, primes_without_reals
from fourops.encoders.line.choices import TermModel
from fourops.encoders.line.terms import Terms
from fourops.encoders.options import Options
from fourops.encoders.steps.leaves import leaves_are_open
from fourops.frontend.near_misses import Hunt, hunt_lines, hunt_trees
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.errors import InputError, UnfinishedError, UnsupportedError
from fourops.models.puzzle import Puzzle, require_solvable_size
from fourops.models.rules import require_choice
from fourops.runtime.budget import Budget

ModelFormat = Literal["smt2", "cpsat", "dimacs"]

# No solver lists all models of a larger hand in free order, so little time is spent on trying.
_LARGEST_HAND_TO_HUNT = 7
_SHARE_OF_TIME_FOR_A_TRY = 0.1

_PARTS_NOTE = (
    "A part is named by its numbers' letters. As a node of the tree, it picks a split and an "
    "operator, which takes the split's sides in the order named unless it is swapped. Or it picks "
    "a leaf: its numbers joined, or with a minus."
)
_STEPS_NOTE = (
    "Step s1, s2, ... picks a left and a right operand and an operator; the last is the answer."
)
_LEAVES_NOTE = "Leaf p1, p2, ... writes one of those numbers."
_UNARY_NOTE = (
    "A leaf or a step may carry unary operators: first negated, then sqrt, the factorials and "
    "outer_minus, each in the order of its numbers."
)
_TURNED_NOTE = "answer_turned_round means that one difference is to be reversed to get the target."
_EXACT_NOTE = "An exact model: sat if and only if the puzzle has a solution."
_RELAXATION_NOTE = "A relaxation: it holds a solution if there is one, so a refutation is a proof."
_RELAXED_NOTE = "This export is relaxed: it may be satisfiable even if the puzzle has no solution."
_NO_COUNT_NOTE = (
    "Models are not solutions one for one, so their count means nothing. To count, export with "
    "distinct written."
)
_SYMMETRY_NOTE = (
    "Symmetry breaking leaves out rearranged solutions, so a constraint of your own may wrongly "
    "leave none. Export with the back end's option symmetry=off first."
)
_COUNT_NOTE = (
    "Projected on the variables that are shown, it has one model for each written solution."
)


def export_model(puzzle: Puzzle, to: ModelFormat, task: Task, *, relaxed: bool) -> str:
    """With the goal "count", it has one model for each `written` solution."""
    require_choice("to", to, get_args(ModelFormat))
    budget = task.new_budget()
    budget.reserve(0)
    model, options = exported_model(puzzle, to, task, budget)
    if isinstance(model, Formula) and to == "smt2":
        return _as_smtlib(model)
    if isinstance(model, Formula) and task.goal == "count":
        return _for_counting(model, hunt_trees(model, budget, one_for_one=True))
    a_try = replace(task, backend="search", timeout=(task.timeout or 0) * _SHARE_OF_TIME_FOR_A_TRY)
    # The model of a solvable puzzle is rightly satisfiable, however far the hunt comes.
    is_solvable = bool(Run(puzzle, a_try).result().solutions)
    if isinstance(model, TermModel):
        hunt = hunt_lines(puzzle, model, options.seed, budget)
        return _line_as_cpsat(puzzle, model, hunt, _outcome(hunt, is_solvable, relaxed))
    if puzzle.rules.order == "any" and len(puzzle.numbers) > _LARGEST_HAND_TO_HUNT:
        budget = a_try.new_budget()
    hunt = hunt_trees(model, budget)
    write = _as_cpsat if to == "cpsat" else _as_dimacs
    return write(model, hunt, *_outcome(hunt, is_solvable, relaxed), *_caveats(model))


def exported_model(
    puzzle: Puzzle, to: ModelFormat, task: Task, budget: Budget, *, choices_only: bool = False
) -> tuple[Formula | TermModel, Options]:
    """What the back end runs for the task. `auto` is the format's own solver."""
    require_solvable_size(puzzle.numbers)
    distinct = task.distinct if task.goal == "count" else None
    if distinct is not None and (distinct, to) != ("written", "dimacs"):
        raise InputError('an export for counting needs `distinct="written"` and `to="dimacs"`')
    backend = task.backend
    if backend == "auto":
        backend = "cpsat" if to == "cpsat" else "z3"
    solver, options = split_name(backend)
    if options is None:
        raise UnsupportedError(f'{solver} has no model to export; use `backend="z3"` or cpsat')
    if options.model == "textbook":
        raise UnsupportedError(
            "the textbook model is built in the solver itself; take it from fourops.encode, "
            "whose `solver` can print it"
        )
    if (lacking := SUPPORT.lacks(puzzle.rules, puzzle.numbers)) is not None:
        raise UnsupportedError(f"no model that can be exported supports {lacking}")
    if to == "smt2" and (lacking := smtlib.beyond_reals(puzzle.rules)) is not None:
        raise UnsupportedError(
            f'an exact SMT-LIB model cannot state {lacking}; use `to="dimacs"` for a relaxation'
        )
    if choices_only:
        options = options._replace(lemmas=False)
    if solver == "cpsat" and to == "cpsat" and uses_terms(puzzle):
        return TermModel(Terms(puzzle, budget), range(1, len(puzzle.numbers) + 1)), options
    primes = 2 if solver == "z3" else primes_without_reals(puzzle)
    return Formula(puzzle, distinct, options, budget, primes_for_steps=primes), options


def _as_smtlib(formula: Formula) -> str:
    choices = formula.choices
    return (
        _comments(";", *_legend(formula), _EXACT_NOTE, *_caveats(formula))
        + smtlib.preamble(choices.rules)
        + smtlib.script(choices, choices.puzzle.target)
        + "(check-sat)\n"
    )


def _for_counting(formula: Formula, hunt: Hunt) -> str:
    if not hunt.is_complete:
        raise UnfinishedError(
            "time or memory ran out before every near miss and twin was blocked, so a count of "
            "the models would be wrong; raise `timeout`",
            hunt.stopped_by,
        )
    shown = " ".join(map(str, ["p show", *formula.choices.decisions, 0]))
    return _as_dimacs(formula, hunt, _COUNT_NOTE, shown)


def _as_dimacs(formula: Formula, hunt: Hunt, *notes: str) -> str:
    """All comments come first, since some solvers stop at one after the `p` line."""
    cnf = formula.cnf
    names = (f"var {variable} {cnf.name(variable)}" for variable in formula.choices.decisions)
    misses = (miss.comment for miss in hunt.misses)
    return (
        _comments("c", *_legend(formula), *notes, *names, *misses)
        + dimacs.header(len(cnf.names), len(cnf.clauses) + len(hunt.misses))
        + dimacs.lines(cnf.clauses)
        + dimacs.lines([-literal for literal in miss.chosen] for miss in hunt.misses)
    )


def _as_cpsat(formula: Formula, hunt: Hunt, *notes: str) -> str:
    # The hunt may have used up the puzzle's time.
    text = from_cnf(formula.cnf, Budget())
    for miss in hunt.misses:
        text.comment(miss.comment)
        text.clause(as_cpsat(-literal for literal in miss.chosen))
    return _comments("#", *_legend(formula), *notes) + str(text)


def _line_as_cpsat(puzzle: Puzzle, model: TermModel, hunt: Hunt, notes: list[str]) -> str:
    for miss in hunt.misses:
        model.text.comment(miss.comment)
        model.block(miss.chosen)
    return _comments("#", f"fourops: {puzzle}", *notes, _NO_COUNT_NOTE) + str(model.text)


def _legend(formula: Formula) -> Iterator[str]:
    choices = formula.choices
    yield f"fourops: {choices.puzzle}"
    yield ", ".join(f"{name} = {n}" for name, n in choices.legend)
    yield _PARTS_NOTE if formula.is_by_parts else _STEPS_NOTE
    if leaves_are_open(choices.rules):
        yield _LEAVES_NOTE
    if choices.rules.unary:
        yield _UNARY_NOTE
    if choices.root_negated is not None:
        yield _TURNED_NOTE
    if formula.primes:
        yield f"The lemmas are modulo {', '.join(map(str, formula.primes))}."


def _caveats(formula: Formula) -> Iterator[str]:
    yield _NO_COUNT_NOTE
    if formula.options.symmetry:
        yield _SYMMETRY_NOTE


def _outcome(hunt: Hunt, is_solvable: bool, relaxed: bool) -> list[str]:
    notes = [_RELAXATION_NOTE, f"Near misses blocked at the end: {len(hunt.misses)}."]
    if hunt.is_complete:
        return [*notes, "No other is left, so every model is a solution."]
    notes.append("Others may be left, so check a model with fourops decode.")
    if is_solvable or hunt.solutions:
        return [*notes, "The puzzle has a solution, so it is rightly satisfiable."]
    if relaxed:
        return [*notes, _RELAXED_NOTE]
    raise UnfinishedError(
        "time or memory ran out before every near miss was blocked, so the export could be "
        "satisfiable even if the puzzle has no solution; raise `timeout`, or add `relaxed=True`",
        hunt.stopped_by,
    )


def _comments(mark: str, *lines: str) -> str:
    return "".join(f"{mark} {line}\n" for line in lines)
