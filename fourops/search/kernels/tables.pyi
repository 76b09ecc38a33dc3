from fractions import Fraction

from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget
from fourops.search.kernels.plan import Plan
from fourops.search.kernels.table_cache import TableCache
from fourops.search.kernels.values import Arithmetic
from fourops.search.plain import Found

def tabulated_at_once(whole: bool) -> int: ...

class Tables:
    def __init__(
        self, plan: Plan, hand: Hand, rules: Rules, budget: Budget, cache: TableCache | None
    ) -> None: ...
    @property
    def arithmetic(self) -> Arithmetic: ...
    def first(self, target: Fraction | int) -> Found | None: ...
