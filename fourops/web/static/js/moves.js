// Tiles, and the moves on them. A move only spells an expression: the server does the arithmetic.
//
// A tile has its `value`, its `expression`, the given `numbers` in it, and `isWritten` while it is
// still one written number. A move has the `tiles` that it takes, its `expression`, its `work` as
// people write it, and `isWritten`.

import { Refusal } from "./api.js";
import { OPERATORS, spelled, written } from "./operators.js";
import { showLeaf, showValue } from "./wording.js";

export function givenTile(number) {
  const value = String(number);
  return {
    value,
    expression: /^\d+$/.test(value) ? value : `(${value})`,
    numbers: [value],
    isWritten: true,
  };
}

export const faceOf = (tile) =>
  tile.isWritten ? showLeaf(tile.expression) : showValue(tile.value);
const inWork = (tile) => (/[−/]/.test(faceOf(tile)) ? `(${faceOf(tile)})` : faceOf(tile));
export const inExpression = (tile) => (tile.isWritten ? tile.expression : `(${tile.expression})`);

function step(operator) {
  const { symbol, sign, spoken, notation } = operator;
  const move = (...tiles) => ({
    tiles,
    expression: spelled(operator, ...tiles.map(inExpression)),
    work: written(operator, ...tiles.map(inWork)),
  });
  if (notation === "infix") return { sign, spoken, key: symbol, arity: 2, move };
  // Its own sign would look like the button that subtracts.
  return { sign: operator === OPERATORS.neg ? "±" : sign, spoken, arity: 1, move };
}

/** Joining digits and setting a point are ways to write a number, and no steps. */
function writing(sign, spoken, spell) {
  function move(...tiles) {
    const expression = spell(...tiles.map((tile) => tile.expression));
    if (!tiles.every((tile) => tile.isWritten) || !/^\d*(\.\d+|\.\(\d+\))?$/.test(expression)) {
      throw new Refusal({ message: "that works only on digits as they were dealt" });
    }
    return { tiles, expression, isWritten: true };
  }
  return { sign, spoken, arity: spell.length, move };
}

const JOIN = writing("Join", "join digits", (left, right) => left + right);
const POINT = writing(".n", "decimal point", (digits) => `.${digits}`);
const REPEATING = writing(".(n)", "repeating decimal", (digits) => `.(${digits})`);

/** The buttons that these rules call for. */
export function operatorsUnder(rules) {
  const allowed = [...rules.ops, ...(rules.unary?.split(",") ?? [])];
  return [
    ...Object.values(OPERATORS)
      .filter(({ value }) => allowed.includes(value))
      .map(step),
    rules.concat && JOIN,
    rules.decimal && POINT,
    rules.decimal === "repeating" && REPEATING,
  ].filter(Boolean);
}
