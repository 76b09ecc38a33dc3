"""How many forms a part has, whatever they are worth. From that, how many products are 0.

A factor of 0 makes a product 0 whatever its other factors are, so long as they are defined and no
divisor is 0. docs/counting.md has the argument, and defines the terms.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Forms(NamedTuple):
    """How many there are of one kind. A form and its negative are two, unless they are the same."""

    defined: int
    zero: int
    own_negative: int
    """As `a-a` is. Each of these is 0."""


class Chains(NamedTuple):
    """How many multisets there are of each kind of link. A factor is taken without its sign."""

    terms: int
    balanced_terms: int
    """Only those multisets that are their own negative."""
    divisors: int
    nonzero_factors: int
    """Here and below, a factor that is not 0 is two links: it multiplies or it divides."""
    factors: int
    signed_factors: int
    """Without the factors that are their own negative, which take the sign from a product."""


@dataclass(frozen=True, slots=True)
class Census:
    zero_terms: int
    zero_forms: int
    links: Chains
    """The multisets of one link."""
    chains: Chains
    """Those of any length."""


class Peeled(NamedTuple):
    """Copies of one link, taken off a chain."""

    link: Census
    rest: Census
    copies: int
    weight: int


OF_NO_NUMBERS = Census(0, 1, Chains(0, 0, 0, 0, 0, 0), Chains(1, 1, 1, 1, 1, 1))


def census_of_number(is_zero: bool, signs: int) -> Census:
    """`signs` is 2, or 1 to count only the forms that have no minus."""
    number = Forms(signs, signs * is_zero, 0)
    links = _links(number, number, signs)
    return Census(number.zero, number.zero, links, links)


def census_of_part(peels: Sequence[Peeled], repeats: int, zero_sums: int, signs: int) -> Census:
    """The peels meet each chain of two links or more `repeats` times."""
    totals = [0] * len(Chains._fields)
    for link, rest, copies, weight in peels:
        links = link.links
        if copies % 2 == 0:
            # Any term will do, with as many copies of its negative.
            links = links._replace(balanced_terms=links.terms)
        for kind, (these, others) in enumerate(zip(links, rest.chains, strict=True)):
            totals[kind] += weight * these * others
    longer = Chains(*(total // repeats for total in totals))
    sums = Forms(longer.terms, zero_sums, longer.balanced_terms if signs == 2 else 0)
    products = _products(longer, signs)
    links = _links(products, sums, signs)
    chains = Chains(*map(sum, zip(links, longer, strict=True)))
    return Census(products.zero, products.zero + sums.zero, links, chains)


def _products(longer: Chains, signs: int) -> Forms:
    """Each chain is a product, unless all of it divides. One that keeps its sign is two."""
    all_chains = longer.factors + (signs - 1) * longer.signed_factors
    return Forms(
        defined=all_chains - signs * longer.divisors,
        zero=all_chains - signs * longer.nonzero_factors,
        own_negative=longer.factors - longer.signed_factors,
    )


def _links(terms: Forms, factors: Forms, signs: int) -> Chains:
    nonzero = (factors.defined - factors.zero) // signs
    signed = (factors.defined - factors.own_negative) // signs
    return Chains(
        terms=terms.defined,
        balanced_terms=terms.own_negative,
        divisors=nonzero,
        nonzero_factors=2 * nonzero,
        factors=signed + factors.own_negative + nonzero,
        signed_factors=signed + nonzero,
    )
