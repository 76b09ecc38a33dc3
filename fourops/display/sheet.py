"""A sheet of puzzles to print: one HTML file, with the answers on a page of their own."""

from collections.abc import Sequence
from fractions import Fraction
from html import escape

from fourops.apps.data.deal import Dealt
from fourops.apps.play.rating import LEVELS
from fourops.display.terminal import harmless
from fourops.models.result import Status
from fourops.notation.printer import explain, show, show_value
from fourops.notation.wording import plain_rules

_FEWEST_LINES, _MOST_LINES = 3, 5
# About as many characters as fit across half a page, each tile's frame counted as two.
_WIDEST_AT_EASE, _WIDEST_WHEN_TIGHT = 22, 30

# It names no paper, so the printer's is used. Heights fit Letter, the shorter, and widths fit A4,
# the narrower. Everything is drawn with borders, since printers leave backgrounds out.
_STYLE = """
@page { margin: 13mm; }
* { box-sizing: border-box; margin: 0; padding: 0; }
html { color-scheme: light; }
body {
  color: #1b1b1f; font: 10pt/1.4 system-ui, "Segoe UI", Helvetica, Arial, sans-serif;
  font-variant-numeric: lining-nums; overflow-wrap: anywhere; padding: 0 0.5mm;
}
header {
  display: flex; align-items: baseline; gap: 6mm; padding-bottom: 2mm;
  border-bottom: 1.5pt solid;
}
h1, h2 { flex: 1; font-size: 18pt; line-height: 1.15; letter-spacing: -0.01em; }
header p { max-width: 60%; color: #55555e; font-size: 9pt; }
.blank { display: flex; flex: none; gap: 2mm; width: 34mm; white-space: nowrap; }
.blank.name { width: 58mm; }
.blank::after { content: ""; flex: 1; border-bottom: 0.5pt solid; }
.rules { margin: 2.5mm 0 4mm; font-size: 9.5pt; }
ol { display: grid; grid-template-columns: 1fr 1fr; gap: 3mm 5mm; list-style: none; }
ol.wide { grid-template-columns: 1fr; }
li { min-width: 0; break-inside: avoid; }
.puzzle {
  display: grid; grid-template-columns: 10mm 1fr; align-content: start;
  padding: 2.5mm 3mm 3mm; border: 0.6pt solid #9a9aa3; border-radius: 2.5mm;
}
.tag b { display: block; color: #55555e; font-size: 9pt; line-height: 5.2mm; white-space: nowrap; }
.level { display: flex; gap: 0.4mm; }
.level i { width: 1.3mm; height: 1.3mm; border: 0.4pt solid #77777f; border-radius: 50%; }
.level .on { border: 0.65mm solid #1b1b1f; outline: 0.2mm solid #1b1b1f; outline-offset: -0.7mm; }
.hand { display: flex; flex-wrap: wrap; align-items: center; gap: 1.2mm; font-size: 12.5pt; }
.tile {
  min-width: 7.5mm; padding: 0 1mm; border: 0.9pt solid; border-radius: 1.4mm;
  font-weight: 600; line-height: 7.5mm; text-align: center;
}
.tight .hand { gap: 0.9mm; font-size: 10.5pt; }
.tight .tile { min-width: 6.6mm; padding: 0 0.6mm; }
.target { margin-left: auto; }
.line { grid-column: 1 / -1; height: 8.6mm; border-bottom: 0.5pt dotted #85858d; }
#key { break-before: page; }
.answer { display: flex; padding-bottom: 3mm; border-bottom: 0.5pt solid #c9c9cf; }
.answer > b { flex: none; min-width: 9mm; padding-right: 2mm; font-size: 11pt; line-height: 1.15; }
.given { color: #55555e; font-size: 9pt; }
.solution { font-size: 11pt; font-weight: 600; }
.step { font-size: 9.5pt; line-height: 1.3; }
@media screen {
  body { background: #e9e9ed; }
  section { max-width: 210mm; margin: 8mm auto; padding: 13mm; background: #fff; }
}
@media screen and (max-width: 700px) {
  section { padding: 5mm; }
  header { flex-wrap: wrap; }
  h1 { flex-basis: 100%; }
  ol { grid-template-columns: 1fr; }
}
"""


def sheet_of(puzzles: Sequence[Dealt], title: str | None) -> str:
    """The puzzles share their rules."""
    puzzles = _easy_first(puzzles)
    targets = {puzzle.target for puzzle in puzzles}
    goal = _value(puzzles[0].target) if len(targets) == 1 else "the target"
    heading = _text(f"Make {goal}" if title is None else str(title))
    all_solvable = all(puzzle.status is Status.SOLVED for puzzle in puzzles)
    rules = [f"Make {goal} from the numbers of each puzzle.", *plain_rules(puzzles[0].rules)]
    if not all_solvable:
        rules.append("A puzzle may have no solution. If so, write “impossible”.")
    lines = max(_FEWEST_LINES, min(max(len(each.numbers) for each in puzzles) - 1, _MOST_LINES))
    layout = _layout_class(max(map(_width, puzzles)))
    # A level would tell which puzzles have a solution.
    cards = [_card(n, each, lines, shows_level=all_solvable) for n, each in enumerate(puzzles, 1)]
    answers = [_answer(n, each) for n, each in enumerate(puzzles, 1)]
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{heading}</title>
<style>{_STYLE}</style>
</head>
<body>
<section id="puzzles">
<header><h1>{heading}</h1><p class="blank name">Name</p><p class="blank">Date</p></header>
<p class="rules">{_text(" ".join(rules))}</p>
<ol class="puzzles{layout}">
{"".join(cards)}</ol>
</section>
<section id="key">
<header><h2>Answers</h2><p>{heading}</p></header>
<p class="rules">Each answer is one way; any other that keeps the rules is right too.</p>
<ol class="answers{layout}">
{"".join(answers)}</ol>
</section>
</body>
</html>
"""


def _easy_first(puzzles: Sequence[Dealt]) -> list[Dealt]:
    """Those with no solution keep their positions: at the end they would give themselves away."""
    solvable = iter(sorted((each for each in puzzles if each.status is Status.SOLVED), key=_rank))
    return [next(solvable) if each.status is Status.SOLVED else each for each in puzzles]


def _rank(puzzle: Dealt) -> tuple[int, float]:
    if puzzle.level is None or puzzle.difficulty is None:
        return LEVELS.stop, len(puzzle.numbers)
    return puzzle.level, puzzle.difficulty


def _layout_class(width: int) -> str:
    if width > _WIDEST_WHEN_TIGHT:
        return " wide"
    return " tight" if width > _WIDEST_AT_EASE else ""


def _width(puzzle: Dealt) -> int:
    return sum(len(str(number)) + 2 for number in (*puzzle.numbers, puzzle.target))


def _card(number: int, puzzle: Dealt, lines: int, *, shows_level: bool) -> str:
    tiles = "".join(f'<span class="tile">{_value(each)}</span> ' for each in puzzle.numbers)
    target = f'<span class="target">→ <b>{_value(puzzle.target)}</b></span>'
    room = '<div class="line"></div>' * lines
    return (
        f'<li class="puzzle"><div class="tag"><b>{number}.</b>'
        f"{_level(puzzle) if shows_level else ''}</div>"
        f'<div class="hand">{tiles}{target}</div>{room}</li>\n'
    )


def _level(puzzle: Dealt) -> str:
    if puzzle.level is None:
        return ""
    dots = "".join('<i class="on"></i>' if n <= puzzle.level else "<i></i>" for n in LEVELS)
    return f'<span class="level" role="img" aria-label="level {puzzle.level}">{dots}</span>'


def _answer(number: int, puzzle: Dealt) -> str:
    given = f"{', '.join(map(_value, puzzle.numbers))} → {_value(puzzle.target)}"
    if puzzle.level is not None:
        given += f" · level {puzzle.level}"
    solution, steps = "impossible", []
    if puzzle.trees:
        tree = puzzle.trees[0]
        solution = f"{show(tree, 'unicode')} = {_value(puzzle.target)}"
        steps = explain(tree, "unicode") if puzzle.steps else []
    working = "".join(f'<p class="step">{_text(step)}</p>' for step in steps)
    return (
        f'<li class="answer"><b>{number}.</b><div><p class="given">{given}</p>'
        f'<p class="solution">{_text(solution)}</p>{working}</div></li>\n'
    )


def _value(value: Fraction | int) -> str:
    return show_value(Fraction(value), "unicode")


def _text(text: str) -> str:
    """A command line can hold bytes that are no text, which no encoding could write."""
    return escape(harmless(text).encode(errors="replace").decode())
