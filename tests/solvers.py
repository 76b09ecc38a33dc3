"""Our solvers on each model, and outside solvers for the exports."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOLVERS = [f"{name}:model={model}" for name in ("z3", "cpsat") for model in ("parts", "steps")]
TEXTBOOKS = ["z3:model=textbook", "cpsat:model=textbook"]
PROGRAMS = {"cadical": "dimacs:cadical -q", "cvc5": "smt2:cvc5"}
OTHERS = ["sat", "sat:solver=kissat", *PROGRAMS]
BACKENDS = [*SOLVERS, *TEXTBOOKS, *OTHERS, "search"]


def require_program(name, package=None):
    """`.ci/run` installs it, so there its absence is a failure."""
    if shutil.which(name) is None:
        assert not os.environ.get("FOUROPS_CI"), f"CI must run {name}"
        pytest.skip(f"{name} is not installed; on Debian, apt-get install {package or name}")


def on(backend):
    """The keywords that choose it."""
    name = backend.partition(":")[0]
    if name not in PROGRAMS:
        return {"backend": backend}
    require_program(name)
    return {"backend": backend, "programs": {name: PROGRAMS[name]}}


def cadical(model):
    require_program("cadical")
    return subprocess.run(["cadical"], input=model, capture_output=True, text=True).stdout


def z3_program(model):
    command = [Path(sys.executable).with_name("z3"), "-in", "-model"]
    return subprocess.run(command, input=model, capture_output=True, text=True).stdout


def cvc5(model):
    import cvc5

    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("strict-parsing", "true")
    parser = cvc5.InputParser(solver, symbols)

    def run(commands):
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, commands, "model")
        answer = ""
        while not (command := parser.nextCommand()).isNull():
            answer += command.invoke(solver, symbols)
        return answer

    answer = run(model)
    return answer + run("(get-model)") if answer == "sat\n" else answer


def cpsat(model):
    from ortools.sat.python import cp_model

    loaded, solver = cp_model.CpModel(), cp_model.CpSolver()
    assert loaded.proto.parse_text_format(model)
    solver.parameters.catch_sigint_signal = False
    solver.parameters.num_workers = 1
    solver.solve(loaded)
    return str(solver.response_proto)


OUTSIDE = {"dimacs": cadical, "smt2": cvc5, "cpsat": cpsat}
