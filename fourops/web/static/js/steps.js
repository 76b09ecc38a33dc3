// A tree as the steps that a person would write down.

import { catalogue } from "./catalogue.js";
import { html } from "./dom.js";
import { showLeaf, showValue } from "./wording.js";

const REPEATING = /(?<=\.)\((\d+)\)/;

function operand(node) {
  const text = node.operator ? showValue(node.value) : showLeaf(node.text);
  return /[−/]/.test(text) ? `(${text})` : text;
}

function work(node) {
  const { sign, notation } = catalogue.operators[node.operator];
  const [first, second] = node.operands.map(operand);
  if (notation === "infix") return `${first} ${sign} ${second}`;
  if (notation === "postfix") return first + sign;
  return /[a-z]$/i.test(sign) ? `${sign} ${first}` : sign + first;
}

/** A line for each step, after the steps that it uses. */
export function stepsOf(node) {
  if (!node.operator) return [];
  return [...node.operands.flatMap(stepsOf), `${work(node)} = ${showValue(node.value)}`];
}

/** A sentence for each repeating decimal, which says what it is. */
export function decimalsOf(node) {
  if (node.operator) return [...new Set(node.operands.flatMap(decimalsOf))];
  return REPEATING.test(node.text)
    ? [`The digits of ${node.text} repeat for ever, so it is ${node.value}.`]
    : [];
}

/** A text's pieces, with a bar over the digits of a decimal that repeat. `bar` makes such a piece. */
export function withBars(text, bar = barred) {
  return text.split(REPEATING).map((piece, index) => (index % 2 ? bar(piece) : piece));
}

/** Its brackets stay for copying and for screen readers. */
function barred(digits) {
  return html("span", { class: "repeats" }, html("span", {}, "("), digits, html("span", {}, ")"));
}

export const stepItems = (lines) =>
  lines.map((line) => html("li", {}, html("span", {}, withBars(line))));
