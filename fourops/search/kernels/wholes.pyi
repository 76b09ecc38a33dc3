from fourops.search.kernels.tables import Tables

class Wholes:
    def __init__(
        self,
        tables: Tables,
        cap: int,
        *,
        takes_zero: bool,
        has_negatives: bool,
        regroups: bool,
        most_divided: int,
        shares: int,
    ) -> None: ...
    @property
    def stages(self) -> list[list[tuple[int, int, int]]]: ...
    def run(self, task: tuple[int, int, int]) -> None: ...
    def flags(self, start: int, stop: int) -> bytes: ...
