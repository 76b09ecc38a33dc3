"""Which written numbers the given numbers can spell."""

from collections import Counter
from collections.abc import Sequence

from fourops.models.expression import DecimalNumber, Leaf
from fourops.models.puzzle import Hand, Number, is_plain
from fourops.models.rules import MOST_NUMBERS, Rules


def join(numbers: Sequence[Number]) -> int | None:
    """Plain numbers written side by side; None for a leading zero, since `05` is no number."""
    if len(numbers) == 1:
        return int(numbers[0])
    return int("".join(map(str, numbers))) if numbers[0] else None


def spells(given: Hand, written: Sequence[Leaf], rules: Rules, *, in_order: bool) -> bool:
    """Whether `written` uses up `given` as the rules on use, joining and `require` allow.

    >>> spells((1, 2, 3), [31, 2], Rules(concat=True), in_order=False)
    True
    >>> spells((1, 2, 3), [31, 2], Rules(concat=True), in_order=True)
    False
    """
    if rules.use == "repeat":
        return bool(counts_of_copies(given, written, rules))
    if rules.concat:
        return _spells_by_joining(given, written, rules, in_order)
    if rules.use == "all" and len(written) != len(given):
        return False
    used = written if rules.decimal == "none" else list(map(_without_point, written))
    unused: list[Leaf | None] = list(given)
    for number in used:
        if number not in unused:
            return False
        if in_order:
            del unused[: unused.index(number) + 1]
        else:
            unused.remove(number)
    return not rules.require or Counter(rules.require) <= Counter(used)


def counts_of_copies(given: Hand, written: Sequence[Leaf], rules: Rules) -> set[int]:
    """Where numbers repeat: each count of copies that can spell `written`.

    Any count past the longest `length` is given as one more than that.

    >>> sorted(counts_of_copies((1, 11), [111, 1], Rules(use="repeat", concat=True)))
    [3, 4]
    """
    text, end = _text_of(written), "" if rules.concat else ","
    pieces = {_digits_of(number) + end for number in given}
    required = tuple(sorted(_digits_of(number) + end for number in rules.require))
    # For each place in the text, the ways to get there: what is still required, and the count.
    ways: list[set[tuple[tuple[str, ...], int]]] = [{(required, 0)}, *(set() for _ in text)]
    for at in range(len(text)):
        for piece in pieces:
            if text.startswith(piece, at):
                after = at + len(piece) + text.startswith(",", at + len(piece))
                for owed, copies in ways[at]:
                    ways[after].add((_without(owed, piece), min(copies, MOST_NUMBERS) + 1))
    return {copies for owed, copies in ways[-1] if not owed}


def _spells_by_joining(given: Hand, written: Sequence[Leaf], rules: Rules, in_order: bool) -> bool:
    use_all = rules.use == "all"
    text = _text_of(written)
    pieces = tuple(map(_digits_of, given if in_order else sorted(given)))
    needed, offered = Counter(text.replace(",", "")), Counter("".join(pieces))
    if not (needed == offered if use_all else needed <= offered):
        return False
    pending = [(0, pieces, tuple(sorted(map(_digits_of, rules.require))))]
    seen = set()
    while pending:
        at, left, owed = pending.pop()
        at += text.startswith(",", at)
        if at == len(text) and not owed:
            return True
        for index, piece in enumerate(left[:1] if in_order and use_all else left):
            if text.startswith(piece, at):
                rest = left[index + 1 :] if in_order else left[:index] + left[index + 1 :]
                if (state := (at + len(piece), rest, _without(owed, piece))) not in seen:
                    seen.add(state)
                    pending.append(state)
    return False


def _text_of(written: Sequence[Leaf]) -> str:
    """A comma ends each number, so no piece can lie across two of them."""
    return "".join(_digits_of(number) + "," for number in written)


def _digits_of(number: Leaf) -> str:
    if isinstance(number, DecimalNumber):
        return number.whole + number.decimals
    # The brackets keep a number that joins with nothing from matching inside another.
    return str(number) if is_plain(number) else f"({number})"


def _without_point(number: Leaf) -> Number | None:
    if not isinstance(number, DecimalNumber):
        return number
    digits = _digits_of(number)
    return None if digits.startswith("0") and digits != "0" else int(digits)


def _without(pieces: tuple[str, ...], piece: str) -> tuple[str, ...]:
    if piece not in pieces:
        return pieces
    index = pieces.index(piece)
    return pieces[:index] + pieces[index + 1 :]
