"""A residue modulo a prime as a row of variables, of which just one is true."""

from fourops.encoders.cnf import Cnf, Literal
from fourops.encoders.residues import Residues

OneHot = list[Literal]
"""A literal for each of 0..p-1, then for infinity at p and "any" at p+1."""


class OneHotResidues(Residues):
    def __init__(self, cnf: Cnf, prime: int) -> None:
        super().__init__(prime)
        self._cnf = cnf

    def new(self, name: str) -> OneHot:
        labels = map(self.label, range(self.any + 1))
        residue = [self._cnf.variable(f"{name}_mod{self.prime}_{label}") for label in labels]
        self._cnf.exactly_one(residue)
        return residue

    def copy(self, unless: list[Literal], source: OneHot, copy: OneHot) -> None:
        for original, copied in zip(source, copy, strict=True):
            self._cnf.add(*unless, -original, copied)

    def negative(self, residue: OneHot) -> OneHot:
        return [residue[-r % self.prime] for r in range(self.prime)] + residue[self.prime :]

    def take_root(self, unless: list[Literal], degree: int, operand: OneHot, root: OneHot) -> None:
        for has, roots in zip(operand, self.roots(degree), strict=True):
            self._cnf.add(*unless, -has, *(root[residue] for residue in roots))
