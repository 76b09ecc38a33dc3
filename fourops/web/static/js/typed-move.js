// Reads a typed step or answer as a move, by finding the tile that each number stands for.

import { Refusal } from "./api.js";
import { inExpression } from "./moves.js";
import { OPERATORS } from "./operators.js";
import { showValue } from "./wording.js";

// A doubled sign, such as !!, is one piece.
const PIECE = /\d*\.\(\d+\)|\d*\.\d+|\d+|[a-z]+|([^\s()+-])\1*|\S/gi;
const isNumber = (piece) => /\d/.test(piece);
const endsOperand = (piece) =>
  /[\d)]/.test(piece) ||
  Object.values(OPERATORS).some((each) => each.notation === "postfix" && each.symbol === piece);

/** The tiles that the pieces from `at` stand for, how many pieces those are, and their expression. */
function takeTiles(pieces, at, free, isInOrder) {
  const reachable = isInOrder ? free.slice(0, 1) : free;
  // A tile such as -8/3 is typed as several pieces. A minus after a number subtracts.
  const mayBeSign = at === 0 || !endsOperand(pieces[at - 1]);
  const mayBeFraction = !["/", "^"].includes(pieces[at - 1]);
  for (let length = Math.min(4, pieces.length - at); length > 0; length--) {
    const text = pieces.slice(at, at + length).join("");
    if ((text.startsWith("-") && !mayBeSign) || (text.includes("/") && !mayBeFraction)) continue;
    const tile = reachable.find(
      (each) => each.value === text || (each.isWritten && each.expression === text),
    );
    if (tile) return { tiles: [tile], length, expression: inExpression(tile) };
  }
  if (!isNumber(pieces[at])) return { tiles: [], length: 1, expression: pieces[at] };
  return {
    tiles: spelling(pieces[at].replace(/\D/g, ""), free, isInOrder),
    length: 1,
    expression: pieces[at],
  };
}

/** Tiles whose digits, joined, are these. */
function spelling(digits, free, isInOrder) {
  if (!digits) return [];
  const tile = (isInOrder ? free.slice(0, 1) : free).find(
    (each) => each.isWritten && digits.startsWith(each.expression),
  );
  const rest =
    tile &&
    spelling(
      digits.slice(tile.expression.length),
      free.filter((each) => each !== tile),
      isInOrder,
    );
  return rest && [tile, ...rest];
}

function readMove(pieces, table, rules) {
  const move = { tiles: [], expression: "" };
  for (let at = 0; at < pieces.length;) {
    const free = table.filter((tile) => !move.tiles.includes(tile));
    const taken = takeTiles(pieces, at, free, rules.order === "fixed");
    if (!taken.tiles || (taken.tiles.length > 1 && !rules.concat))
      return { missing: pieces[at], at };
    move.tiles.push(...taken.tiles);
    move.expression += ` ${taken.expression}`;
    at += taken.length;
  }
  return move;
}

/** Text such as `8/3` or `8/(3-8/3) = 24`, in which each number stands for a tile on the table. */
export function typedMove(text, table, rules) {
  const typed = text
    .split("=")[0]
    .replaceAll("−", "-")
    .replaceAll("÷", "/")
    .replaceAll("**", "^")
    .trim();
  const pieces = typed.match(PIECE) ?? [];
  if (!pieces.some(isNumber))
    throw new Refusal({ message: "type numbers from the tiles, with signs between them" });
  // In fixed order, the move is on a run of neighbours, which may start anywhere.
  const starts = rules.order === "fixed" ? table.map((_, start) => table.slice(start)) : [table];
  const readings = starts.map((tiles) => readMove(pieces, tiles, rules));
  const move = readings.find((reading) => reading.tiles);
  if (!move) {
    const { missing } = readings.reduce((best, reading) => (reading.at > best.at ? reading : best));
    const where = rules.order === "fixed" ? "in that place" : "left";
    throw new Refusal({ message: `there is no ${missing} ${where}; use the numbers on the tiles` });
  }
  if (pieces.length === 1 && move.expression.trim() === typed)
    return { ...move, expression: typed, isWritten: true };
  return { ...move, work: showValue(typed).replace(/\s*[*x×]\s*/gi, " × ") };
}
