"""The textbook models in the user's hands: `gaps`, the loop by hand, and their export."""

import brute_force
import pytest
import z3
from ortools.sat.python import cp_model
from solvers import TEXTBOOKS, cpsat, cvc5, z3_program

import fourops

KOMACHI = {"order": "fixed", "brackets": False, "concat": True}
CASES = [
    ([1, 0, 2, 2], 4, KOMACHI | {"negation": True}),
    ([7], 7, KOMACHI),
    ([2, 4, 6], 8, {"use": "any"}),
    ([2, 3, 4], 6, {"steps": "positive"}),
    ([7], 7, {}),
]
on_both = pytest.mark.parametrize("backend", ["z3", "cpsat"])


def assignment_of(model):
    if isinstance(model.solver, z3.Solver):
        return model.solver.model() if model.solver.check() == z3.sat else None
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.catch_sigint_signal = False
    return solver if solver.solve(model.solver) == cp_model.OPTIMAL else None


@on_both
def test_at_most_three_signs(backend):
    model = fourops.encode(game="komachi", backend=backend)
    assert [list(gap) for gap in model.gaps] == [["+", "-", "*", "/", ""]] * 8
    if backend == "z3":
        model.solver.add(z3.AtMost(*(z3.Not(gap[""]) for gap in model.gaps), 3))
    else:
        model.solver.add(sum(1 - gap[""] for gap in model.gaps) <= 3)
    assert list(model.solutions()) == ["123-45-67+89"]


@on_both
def test_a_leading_minus_can_be_asked_for(backend):
    model = fourops.encode([1, 2, 3], 4, game="komachi", negation=True, backend=backend)
    model.solver.add(model.minus if backend == "z3" else model.minus == 1)
    assert list(model.solutions()) == ["-1+2+3"]


@on_both
@pytest.mark.parametrize(("numbers", "target", "rules"), CASES)
def test_the_loop_by_hand_lists_every_solution(backend, numbers, target, rules):
    model, found = fourops.encode(numbers, target, backend=backend, **rules), []
    while (assignment := assignment_of(model)) is not None:
        found.append(brute_force.read(model.decode(assignment)))
        model.block(assignment)
    assert set(found) == brute_force.solutions(numbers, target, **rules)
    assert len(found) == len(set(found)) or "concat" not in rules
    assert not list(model.solutions())


@pytest.mark.parametrize(("numbers", "target", "rules"), CASES[::2])
def test_choices_are_enough_for_a_blocking_clause(numbers, target, rules):
    model, found = fourops.encode(numbers, target, **rules), set()
    while (assignment := assignment_of(model)) is not None:
        found.add(brute_force.read(model.decode(assignment)))
        model.solver.add(z3.Or([choice != assignment[choice] for choice in model.choices]))
    assert found == brute_force.solutions(numbers, target, **rules)


def test_decode_works_in_a_callback():
    model, found = fourops.encode([1, 2, 3], 6, game="komachi", backend="cpsat"), set()

    class Collector(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.add(model.decode(self))

    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.parameters.catch_sigint_signal = False
    solver.solve(model.solver, Collector())
    assert found == {"1+2+3", "1*2*3"}


@pytest.mark.parametrize("extra", ["a free variable", "an objective", "an assumption"])
def test_what_a_user_adds_on_cpsat_neither_hides_nor_repeats_a_line(extra):
    model = fourops.encode([1, 2, 3, 4, 5], 15, game="komachi", backend="cpsat")
    free = model.solver.new_int_var(0, 10**9, "free")
    if extra == "an objective":
        model.solver.maximize(sum(gap["+"] for gap in model.gaps))
    if extra == "an assumption":
        model.solver.add_assumption(large := model.solver.new_bool_var("large"))
        model.solver.add(free > 5).only_enforce_if(large)
    found = list(map(brute_force.read, model.solutions(distinct="written")))
    right = brute_force.solutions([1, 2, 3, 4, 5], 15, **KOMACHI)
    assert (set(found), len(found)) == (right, len(right))
    assert len(right) > 1


@on_both
def test_what_is_no_solution_of_the_model_is_refused(backend):
    model, tree, other = (
        fourops.encode([1, 2, 3], target, backend=backend, **rules)
        for target, rules in ((6, KOMACHI), (6, {}), (15, KOMACHI))
    )
    for wrong in None, model.solver, cp_model.CpSolver(), assignment_of(tree):
        with pytest.raises(fourops.InputError, match="the assignment"):
            model.block(wrong)
    with pytest.raises(fourops.InputError, match=r"spells 12\+3, but it makes 15, not 6"):
        model.decode(assignment_of(other))


def test_a_solver_that_found_nothing_is_refused():
    model, solver = fourops.encode([1, 2], 97, game="komachi", backend="cpsat"), cp_model.CpSolver()
    solver.parameters.catch_sigint_signal = False
    assert solver.solve(model.solver) == cp_model.INFEASIBLE
    with pytest.raises(fourops.InputError, match="no solution of this model"):
        model.decode(solver)


def test_a_line_has_no_steps_and_a_tree_no_gaps():
    with pytest.raises(AttributeError, match="has `gaps`"):
        _ = fourops.encode([1, 2], 3, game="komachi").steps
    with pytest.raises(AttributeError, match="has `steps`"):
        _ = fourops.encode([1, 2], 3).gaps


@pytest.mark.parametrize(
    ("backend", "outside"),
    [(TEXTBOOKS[0], z3_program), (TEXTBOOKS[0], cvc5), (TEXTBOOKS[1], cpsat)],
)
@pytest.mark.parametrize(("numbers", "target", "rules"), CASES)
def test_an_export_is_decided_outside_and_read_back(backend, outside, numbers, target, rules):
    def decoded(target):
        answer = outside(fourops.export(numbers, target, backend=backend, **rules))
        return fourops.decode(answer, numbers, target, backend=backend, **rules)

    right = brute_force.solutions(numbers, target, **rules)
    assert brute_force.read(decoded(target).expression) in right
    assert decoded("97/2").status == "unsatisfiable"


@pytest.mark.parametrize("backend", TEXTBOOKS)
def test_a_textbook_model_has_one_format_and_its_own_answers(backend):
    assert "gap8_join" in fourops.export(game="komachi", backend=backend)
    with pytest.raises(fourops.UnsupportedError, match="can be written only with"):
        fourops.export("1 2 3", backend=backend, to="dimacs")
    of_another = z3_program(fourops.export("1 2 3")) if "z3" in backend else "solution: [0, 0]"
    for answer, said in (
        (of_another, "does not fit"),
        ([1, -2], "does not fit"),
        ("sat", "no values"),
    ):
        with pytest.raises(fourops.InputError, match=said):
            fourops.decode(answer, "1 2 3", backend=backend)


def test_decode_takes_the_literals_of_pysat():
    formula, solvers = pytest.importorskip("pysat.formula"), pytest.importorskip("pysat.solvers")
    clauses = formula.CNF(from_string=fourops.export("3 3 8 8 = 24", to="dimacs"))
    with solvers.Solver(bootstrap_with=clauses) as solver:
        assert solver.solve()
        literals = solver.get_model()
    for given in literals, (*literals, 0), [literal for literal in literals if literal > 0]:
        assert fourops.decode(given, "3 3 8 8 = 24").expression == "8/(3-8/3)"


@pytest.mark.parametrize("answer", [None, 3, b"sat", [], [1.5], [True], [1, -1], [1, 0, 2], {1: 1}])
def test_decode_refuses_what_is_no_list_of_literals(answer):
    with pytest.raises(fourops.InputError, match=r"answer|literals"):
        fourops.decode(answer, "1 2 3")
