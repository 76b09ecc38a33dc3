from fourops.models.rules import Rules
from fourops.runtime.budget import Budget

class TableCache:
    def __init__(
        self, rules: Rules, most_numbers: int, most_bytes: int, budget: Budget
    ) -> None: ...
    @property
    def is_full(self) -> bool: ...
