"""A puzzle's model as text for another solver, and that solver's answer as an expression."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain
from numbers import Integral
from typing import Any, Literal, NamedTuple, get_args

from fourops.backends.registry import split_name
from fourops.encoders import formats
from fourops.encoders.clauses import Choices, Lit
from fourops.encoders.formats import Answer, as_cpsat, from_cnf, read_answer
from fourops.encoders.formula import SUPPORT, Formula, primes_without_reals
from fourops.encoders.line import TermModel, Terms, uses_terms
from fourops.encoders.options import Options
from fourops.encoders.steps_operands import leaves_are_open
from fourops.encoders.textbook import Line, NoExpressionError, Textbook, constrain
from fourops.frontend.open_model import new_textbook
from fourops.frontend.run import Run
from fourops.frontend.stream import recheck
from fourops.frontend.task import Task
from fourops.models.arithmetic import evaluate
from fourops.models.errors import InputError, StoppedBy, UnfinishedError, UnsupportedError
from fourops.models.expression import Expression, Unary, is_minus
from fourops.models.puzzle import Hand, Puzzle, require_solvable_size
from fourops.models.recheck import Reason, Violation, violation
from fourops.models.records import AsJson
from fourops.models.result import truth_of
from fourops.models.rules import Rules, require_choice
from fourops.notation.printer import describe, show
from fourops.runtime.budget import Budget

# Finds the near misses of a relaxation: trees that it admits, but that are no solutions.

# Once the puzzle is known to be solvable, more near misses are only worth a little effort.
_MOST_SOLUTIONS = 50
_CONFLICTS_FOR_ANOTHER = 2000


class _NearMiss(NamedTuple):
    chosen: Any
    """What to block: the choices in conflict, or the terms of a line."""
    comment: str


@dataclass
class _Hunt:
    misses: list[_NearMiss] = field(default_factory=list)
    solutions: int = 0
    is_complete: bool = False
    """Whether no near miss is left."""
    stopped_by: StoppedBy = "other"


def _hunt_trees(formula: Formula, budget: Budget, *, one_for_one: bool = False) -> _Hunt:
    """Lists the formula's models on z3's SAT core. It gains primes as it would in the back end.

    With `one_for_one` it goes on to the end, and also blocks what no count of solutions includes.
    """
    from fourops.backends.z3_stages import TreeSolver, Z3Thread

    hunt, choices, seen = _Hunt(), formula.choices, set[Expression]()
    with closing(Z3Thread()) as thread:
        trees = TreeSolver(formula, thread)
        try:
            while (chosen := thread.run(trees.propose, budget)) is not None:
                if miss := _tree_miss(choices, chosen):
                    formula.note_near_miss()
                elif one_for_one:
                    miss = _uncounted(choices, chosen, seen)
                else:
                    trees.limit_conflicts(_CONFLICTS_FOR_ANOTHER)
                trees.forbid(miss.chosen if miss else chosen)
                if miss:
                    hunt.misses.append(miss)
                    continue
                hunt.solutions += 1
                if hunt.solutions == _MOST_SOLUTIONS and not one_for_one:
                    return hunt
            hunt.is_complete = True
        except UnfinishedError as error:
            hunt.stopped_by = error.stopped_by
    return hunt


def _hunt_lines(puzzle: Puzzle, model: TermModel, seed: int | None, budget: Budget) -> _Hunt:
    """Lists the term model's solutions on CP-SAT, up to the first true one."""
    from fourops.backends.cpsat_backend import CpSatSession

    hunt = _Hunt()
    with closing(CpSatSession(iter([model]), budget, seed)) as session:
        try:
            while not hunt.solutions and (lines := session.next_model()) is not None:
                line, fault = _best_of(lines, puzzle)
                if fault is None:
                    hunt.solutions += 1
                else:
                    hunt.misses.append(_NearMiss(session.chosen, _comment(line, fault)))
            hunt.is_complete = not hunt.solutions
        except UnfinishedError as error:
            hunt.stopped_by = error.stopped_by
    return hunt


def _best_of(
    expressions: Iterable[Expression], puzzle: Puzzle
) -> tuple[Expression, Violation | None]:
    """A solution among a model's expressions; failing that, the last of them with its fault."""
    for expression in expressions:
        if (fault := violation(expression, puzzle)) is None:
            break
    return expression, fault


def _tree_miss(choices: Choices, chosen: list[Lit]) -> _NearMiss | None:
    """None for a solution. Where one step is at fault, every tree with that step is blocked."""
    expression = choices.decode(chosen)
    fault = violation(expression, choices.puzzle)
    if fault is None:
        return None
    subtrees = choices.subtrees(chosen)
    # The choices spell the tree as it is before any difference is turned round.
    inner = violation(subtrees[-1].expression, choices.puzzle) if fault.step else None
    for subtree in subtrees:
        if inner is not None and subtree.expression == inner.step:
            return _NearMiss(subtree.literals, _comment(subtrees[-1].expression, inner))
    return _NearMiss(chosen, _comment(expression, fault))


def _uncounted(choices: Choices, chosen: list[Lit], seen: set[Expression]) -> _NearMiss | None:
    """A tree with a unary step that changes nothing, or one that other choices have spelled."""
    for step, literals in choices.subtrees(chosen):
        may_idle = is_minus(step) and "minus" not in choices.rules.unary_names
        if isinstance(step, Unary) and not may_idle and _changes_nothing(step):
            return _NearMiss(literals, f"{show(step)} changes nothing")
    if (solution := choices.decode(chosen)) in seen:
        return _NearMiss(chosen, f"twin of {show(solution)}")
    seen.add(solution)
    return None


def _changes_nothing(step: Unary) -> bool:
    return evaluate(step) == evaluate(step.operand)


def _comment(expression: Expression, fault: Violation) -> str:
    return f"near miss {show(expression)}: {describe(fault)}"


# A puzzle's model as text, for another solver.

ModelFormat = Literal["smt2", "cpsat", "dimacs"]

# No solver lists all models of a larger hand in free order, so little time is spent on trying.
_LARGEST_HAND_TO_HUNT = 7
_SHARE_OF_TIME_FOR_A_TRY = 0.1

_TEXTBOOK_FORMATS: dict[str, ModelFormat] = {"z3": "smt2", "cpsat": "cpsat"}

_GAPS_NOTE = (
    "Each gap takes a sign, or joins its numbers; first_sub is a leading minus. The first k "
    "numbers are worth sumk + termk, which on CP-SAT stand over denominatork."
)
_POOL_NOTE = (
    "The pool is the numbers, counted from 0, and then the steps s1, s2, ... Each step picks a "
    "left and a right member of it and an operator; the last is the answer."
)
_LINES_NOTE = "It has one model for each written solution."
_TREES_NOTE = "Models are not solutions one for one, so their count means nothing."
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


def export_model(puzzle: Puzzle, to: ModelFormat | None, task: Task, *, relaxed: bool) -> str:
    """With the goal "count", it has one model for each `written` solution."""
    if to is None:
        to = "dimacs" if task.goal == "count" else _textbook_format(task) or "smt2"
    require_choice("to", to, get_args(ModelFormat))
    budget = task.new_budget()
    budget.reserve(0)
    model, options = _exported_model(puzzle, to, task, budget)
    if isinstance(model, Textbook):
        return _textbook_as_text(puzzle, model, to, options)
    if isinstance(model, Formula) and to == "smt2":
        return _as_smtlib(model)
    if isinstance(model, Formula) and task.goal == "count":
        return _for_counting(model, _hunt_trees(model, budget, one_for_one=True))
    a_try = replace(task, backend="search", timeout=(task.timeout or 0) * _SHARE_OF_TIME_FOR_A_TRY)
    # The model of a solvable puzzle is rightly satisfiable, however far the hunt comes.
    is_solvable = bool(Run(puzzle, a_try).result().solutions)
    if isinstance(model, TermModel):
        hunt = _hunt_lines(puzzle, model, options.seed, budget)
        return _line_as_cpsat(puzzle, model, hunt, _outcome(hunt, is_solvable, relaxed))
    if puzzle.rules.order == "any" and len(puzzle.numbers) > _LARGEST_HAND_TO_HUNT:
        budget = a_try.new_budget()
    hunt = _hunt_trees(model, budget)
    write = _as_cpsat if to == "cpsat" else _as_dimacs
    return write(model, hunt, *_outcome(hunt, is_solvable, relaxed), *_caveats(model))


def _exported_model(
    puzzle: Puzzle, to: ModelFormat, task: Task, budget: Budget, *, choices_only: bool = False
) -> tuple[Formula | TermModel | Textbook, Options]:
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
        return _textbook(puzzle, solver, to, options), options
    if (lacking := SUPPORT.lacks(puzzle.rules, puzzle.numbers)) is not None:
        raise UnsupportedError(f"no model that can be exported supports {lacking}")
    if to == "smt2" and (lacking := formats.beyond_reals(puzzle.rules)) is not None:
        raise UnsupportedError(
            f'an exact SMT-LIB model cannot state {lacking}; use `to="dimacs"` for a relaxation'
        )
    if choices_only:
        options = options._replace(lemmas=False)
    if solver == "cpsat" and to == "cpsat" and uses_terms(puzzle):
        return TermModel(Terms(puzzle, budget), range(1, len(puzzle.numbers) + 1)), options
    primes = 2 if solver == "z3" else primes_without_reals(puzzle)
    return Formula(puzzle, distinct, options, budget, primes_for_steps=primes), options


def _textbook_format(task: Task) -> ModelFormat | None:
    """The one format of the task's textbook model, if it asks for one."""
    if task.backend == "auto":
        return None
    solver, options = split_name(task.backend)
    return _TEXTBOOK_FORMATS[solver] if options and options.model == "textbook" else None


def _textbook(puzzle: Puzzle, solver: str, to: ModelFormat, options: Options) -> Textbook:
    if to != (own := _TEXTBOOK_FORMATS[solver]):
        raise UnsupportedError(
            f'the textbook model of {solver} can be written only with `to="{own}"`, not as {to}'
        )
    context = None
    if solver == "z3":
        from z3 import Context

        # Its default one fails when threads share it.
        context = Context()
    model = new_textbook(puzzle, solver, context)
    constrain(model, puzzle.target, None, None, options)
    return model


def _textbook_as_text(puzzle: Puzzle, model: Textbook, to: ModelFormat, options: Options) -> str:
    notes = [f"fourops: {puzzle}"]
    if isinstance(model, Line):
        notes += _GAPS_NOTE, _EXACT_NOTE, _LINES_NOTE
    else:
        notes += _POOL_NOTE, _EXACT_NOTE, _TREES_NOTE, *[_SYMMETRY_NOTE] * options.symmetry
    if to == "cpsat":
        return _comments("#", *notes) + str(model.solver.proto)
    preamble = formats.smtlib_preamble(puzzle.rules)
    return f"{_comments(';', *notes)}{preamble}{model.solver.sexpr()}(check-sat)\n"


def _as_smtlib(formula: Formula) -> str:
    choices = formula.choices
    return (
        _comments(";", *_legend(formula), _EXACT_NOTE, *_caveats(formula))
        + formats.smtlib_preamble(choices.rules)
        + formats.smtlib_script(choices, choices.puzzle.target)
        + "(check-sat)\n"
    )


def _for_counting(formula: Formula, hunt: _Hunt) -> str:
    if not hunt.is_complete:
        raise UnfinishedError(
            "time or memory ran out before every near miss and twin was blocked, so a count of "
            "the models would be wrong; raise `timeout`",
            hunt.stopped_by,
        )
    shown = " ".join(map(str, ["p show", *formula.choices.decisions, 0]))
    return _as_dimacs(formula, hunt, _COUNT_NOTE, shown)


def _as_dimacs(formula: Formula, hunt: _Hunt, *notes: str) -> str:
    """All comments come first, since some solvers stop at one after the `p` line."""
    cnf = formula.cnf
    names = (f"var {variable} {cnf.name(variable)}" for variable in formula.choices.decisions)
    misses = (miss.comment for miss in hunt.misses)
    blocking = [[-literal for literal in miss.chosen] for miss in hunt.misses]
    comments = _comments("c", *_legend(formula), *notes, *names, *misses)
    return comments + formats.dimacs_text(len(cnf.names), [*cnf.clauses, *blocking])


def _as_cpsat(formula: Formula, hunt: _Hunt, *notes: str) -> str:
    # The hunt may have used up the puzzle's time.
    text = from_cnf(formula.cnf, Budget())
    for miss in hunt.misses:
        text.comment(miss.comment)
        text.clause(as_cpsat(-literal for literal in miss.chosen))
    return _comments("#", *_legend(formula), *notes) + str(text)


def _line_as_cpsat(puzzle: Puzzle, model: TermModel, hunt: _Hunt, notes: list[str]) -> str:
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


def _outcome(hunt: _Hunt, is_solvable: bool, relaxed: bool) -> list[str]:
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


# Another solver's answer to an export, as a re-checked expression.

_MISFIT = "the answer does not fit the model; give the puzzle, rules and `backend` of its export"
_NO_VALUES = "the answer has no values; have the solver print its model"
_WITHOUT_A_MODEL = {
    "unsatisfiable": "the solver says that there is no solution; fourops has not checked that",
    "unknown": "the solver reached no verdict",
}


@dataclass(frozen=True, slots=True)
class Decoded(AsJson):
    """What another solver's answer says about a puzzle."""

    numbers: Hand
    target: Fraction
    rules: Rules
    status: Literal["solved", "near_miss", "unsatisfiable", "unknown"]
    """The last two are the other solver's word."""
    expression: str | None = None
    reason: Reason | None = None
    """Why a near miss is no solution."""
    message: str | None = None

    @property
    def is_solvable(self) -> bool | None:
        """None for a near miss too, which says nothing about the puzzle."""
        return {"solved": True, "unsatisfiable": False}.get(self.status)

    def __bool__(self) -> bool:
        why = "the answer is a near miss" if self.status == "near_miss" else self.message
        return truth_of(self.is_solvable, why)


def decode_answer(puzzle: Puzzle, given: str | Iterable[int], task: Task) -> Decoded:
    """`given` is the solver's output, or the literals of its model."""
    answer = read_answer(given) if isinstance(given, str) else _answer_of_literals(given)
    stated = puzzle.numbers, puzzle.target, puzzle.rules
    to = answer.format or _textbook_format(task) or "dimacs"
    if _textbook_format(task) not in (None, to):
        raise InputError(_MISFIT)
    model, _ = _exported_model(puzzle, to, task, task.new_budget(), choices_only=True)
    if answer.verdict != "satisfiable":
        return Decoded(*stated, answer.verdict, message=_WITHOUT_A_MODEL[answer.verdict])
    if isinstance(model, TermModel):
        expression, fault = _best_of(_lines(model, answer), puzzle)
    elif isinstance(model, Textbook):
        expression, fault = recheck(_spelled(model, answer), puzzle, tidy=False)
    else:
        expression, fault = recheck(_tree(model.choices, answer), puzzle)
    if fault is None:
        return Decoded(*stated, "solved", show(expression))
    return Decoded(*stated, "near_miss", show(expression), fault.reason, describe(fault))


def _answer_of_literals(given: Iterable[int]) -> Answer:
    """As in DIMACS, a 0 may end them."""
    is_list = isinstance(given, Iterable) and not isinstance(given, bytes | Mapping)
    literals = list(given) if is_list else []
    if not is_list or not all(isinstance(n, Integral) and type(n) is not bool for n in literals):
        mend = "give the solver's output, a Path, or a list of literals such as [1, -2, 3]"
        raise InputError.about_value("answer", given, mend)
    if literals and literals[-1] == 0:
        literals.pop()
    values = {abs(int(literal)): int(literal > 0) for literal in literals}
    if 0 in values or len(values) < len(set(literals)):
        raise InputError("the literals hold a 0, or a variable with both signs; give one model")
    return Answer("satisfiable", "dimacs" if values else None, by_number=values)


def _spelled(model: Textbook, answer: Answer) -> Expression:
    def is_true(choice: Any) -> bool:
        if answer.format == "cpsat":
            return answer.by_number.get(choice.index + 1) == 1
        return answer.by_name.get(choice.sexpr(), False)

    if answer.format is None and model.choices:
        raise InputError(_NO_VALUES)
    try:
        return model.read(is_true)[0]
    except NoExpressionError:
        raise InputError(_MISFIT) from None


def _tree(choices: Choices, answer: Answer) -> Expression:
    cnf = choices.cnf
    if answer.format is None and choices.decisions:
        raise InputError(_NO_VALUES)
    given = {
        v: answer.by_name[name] for v, name in enumerate(cnf.names, 1) if name in answer.by_name
    }
    # A solver may leave out what is false, or what it has substituted away.
    values = dict.fromkeys(choices.decisions, 0) | given | answer.by_number
    for clause in cnf.clauses:
        if all(values.get(abs(literal)) == (literal < 0) for literal in clause):
            raise InputError(_MISFIT)
    try:
        return choices.decode(choices.chosen(lambda variable: values[variable] == 1))
    except StopIteration:
        raise InputError(_MISFIT) from None


def _lines(model: TermModel, answer: Answer) -> Iterator[Expression]:
    try:
        lines = model.decode(model.chosen(lambda variable: answer.by_number[variable + 1]))
        return chain([next(lines)], lines)
    except (KeyError, ValueError):
        raise InputError(_MISFIT) from None
