"""Solve, count and refute arithmetic-expression puzzles.

The names here, in `fourops.backends` and in `fourops.rewards` are the public surface. All other
modules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

# Editors and mypy read the imports. At run time each name is imported on first use, so that a
# command pays only for what it runs.
if TYPE_CHECKING:
    from fourops.api.bulk import batch as batch
    from fourops.api.bulk import generate as generate
    from fourops.api.bulk import sheet as sheet
    from fourops.api.bulk import sweep as sweep
    from fourops.api.comparison import compare as compare
    from fourops.api.exports import decode as decode
    from fourops.api.exports import encode as encode
    from fourops.api.exports import export as export
    from fourops.api.grading import check as check
    from fourops.api.proofs import prove as prove
    from fourops.api.proofs import verify as verify
    from fourops.api.puzzles import count as count
    from fourops.api.puzzles import explain as explain
    from fourops.api.puzzles import has_kernels as has_kernels
    from fourops.api.puzzles import rate as rate
    from fourops.api.puzzles import reach as reach
    from fourops.api.puzzles import show as show
    from fourops.api.puzzles import solutions as solutions
    from fourops.api.puzzles import solve as solve
    from fourops.apps.data.deal import Dealt as Dealt
    from fourops.apps.data.study import Study as Study
    from fourops.apps.data.summary import BatchSummary as BatchSummary
    from fourops.apps.data.sweep import Sweep as Sweep
    from fourops.apps.grading.verdict import Check as Check
    from fourops.apps.play.continuation import Continuation as Continuation
    from fourops.apps.play.continuation import Trace as Trace
    from fourops.apps.play.rating import Hint as Hint
    from fourops.apps.play.rating import Rating as Rating
    from fourops.frontend.comparison import Comparison as Comparison
    from fourops.frontend.comparison import Difference as Difference
    from fourops.frontend.export import Decoded as Decoded
    from fourops.frontend.open_model import OpenModel as OpenModel
    from fourops.models.errors import FouropsError as FouropsError
    from fourops.models.errors import InputError as InputError
    from fourops.models.errors import SolverError as SolverError
    from fourops.models.errors import UnfinishedError as UnfinishedError
    from fourops.models.errors import UnsupportedError as UnsupportedError
    from fourops.models.result import Closest as Closest
    from fourops.models.result import CountTable as CountTable
    from fourops.models.result import FirstMissing as FirstMissing
    from fourops.models.result import Reach as Reach
    from fourops.models.result import Result as Result
    from fourops.models.result import Status as Status
    from fourops.models.rules import Rules as Rules
    from fourops.proof.evidence import Evidence as Evidence
    from fourops.proof.evidence import Proof as Proof
    from fourops.proof.evidence import ProofTable as ProofTable
    from fourops.proof.evidence import Verification as Verification
else:
    _NAMES_BY_MODULE = {
        "api.bulk": "batch generate sheet sweep",
        "api.comparison": "compare",
        "api.exports": "decode encode export",
        "api.grading": "check",
        "api.proofs": "prove verify",
        "api.puzzles": "count explain has_kernels rate reach show solutions solve",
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
        "models.result": "Closest CountTable FirstMissing Reach Result Status",
        "models.rules": "Rules",
        "proof.evidence": "Evidence Proof ProofTable Verification",
    }
    __all__ = sorted(" ".join(_NAMES_BY_MODULE.values()).split())

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f"fourops.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'fourops' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

    def _display_of(result: object) -> object:
        return import_module("fourops.display.notebook").view_of(result)

    # Results are made in the lowest layer and worded in a high one, so the two are joined here.
    import_module("fourops.models.shown").Shown._display_of = _display_of
