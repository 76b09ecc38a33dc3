"""Solve, count and refute arithmetic-expression puzzles.

The names here, in `fourops.backends` and in `fourops.rewards` are the public surface. All other
modules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

# Each name is imported on first use, so that a command pays only for what it runs.
_NAMES_BY_MODULE = {
    "api.bulk": "batch compare generate sweep",
    "api.proofs": "decode encode export prove verify",
    "api.puzzles": "check count explain has_kernels rate reach sheet show solutions solve",
    "apps.data.deal": "Dealt",
    "apps.data.study": "Study",
    "apps.data.summary": "BatchSummary",
    "apps.data.sweep": "Sweep",
    "apps.grading.verdict": "Check",
    "apps.play.continuation": "Continuation Trace",
    "apps.play.rating": "Hint Rating",
    "frontend.comparison": "Comparison Difference",
    "frontend.export": "Decoded",
    "frontend.open_model": "OpenModel",
    "models.errors": "FouropsError InputError SolverError UnfinishedError UnsupportedError",
    "models.result": "Closest Reach Result Status",
    "models.rules": "Rules",
    "proof.evidence": "Evidence Proof ProofTable Verification",
}
__all__ = [
    "BatchSummary",
    "Check",
    "Closest",
    "Comparison",
    "Continuation",
    "Dealt",
    "Decoded",
    "Difference",
    "Evidence",
    "FouropsError",
    "Hint",
    "InputError",
    "OpenModel",
    "Proof",
    "ProofTable",
    "Rating",
    "Reach",
    "Result",
    "Rules",
    "SolverError",
    "Status",
    "Study",
    "Sweep",
    "Trace",
    "UnfinishedError",
    "UnsupportedError",
    "Verification",
    "batch",
    "check",
    "compare",
    "count",
    "decode",
    "encode",
    "explain",
    "export",
    "generate",
    "has_kernels",
    "prove",
    "rate",
    "reach",
    "sheet",
    "show",
    "solutions",
    "solve",
    "sweep",
    "verify",
]

if TYPE_CHECKING:
    from fourops.api.bulk import batch, compare, generate, sweep
    from fourops.api.proofs import decode, encode, export, prove, verify
    from fourops.api.puzzles import (
        check,
        count,
        explain,
        has_kernels,
        rate,
        reach,
        sheet,
        show,
        solutions,
        solve,
    )
    from fourops.apps.data.deal import Dealt
    from fourops.apps.data.study import Study
    from fourops.apps.data.summary import BatchSummary
    from fourops.apps.data.sweep import Sweep
    from fourops.apps.grading.verdict import Check
    from fourops.apps.play.continuation import Continuation, Trace
    from fourops.apps.play.rating import Hint, Rating
    from fourops.frontend.comparison import Comparison, Difference
    from fourops.frontend.export import Decoded
    from fourops.frontend.open_model import OpenModel
    from fourops.models.errors import (
        FouropsError,
        InputError,
        SolverError,
        UnfinishedError,
        UnsupportedError,
    )
    from fourops.models.result import Closest, Reach, Result, Status
    from fourops.models.rules import Rules
    from fourops.proof.evidence import Evidence, Proof, ProofTable, Verification
else:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f"fourops.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'fourops' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
