// A tree as the steps that a person would write down.

import { html } from "./dom.js";
import { OPERATORS, written } from "./operators.js";
import { showLeaf, showValue } from "./wording.js";

function operand(node) {
  const text = node.operator ? showValue(node.value) : showLeaf(node.text);
  return /[−/]/.test(text) ? `(${text})` : text;
}

const work = (node) => written(OPERATORS[node.operator], ...node.operands.map(operand));

/** A line for each step, after the steps that it uses. */
export function stepsOf(node) {
  if (!node.operator) return [];
  return [...node.operands.flatMap(stepsOf), `${work(node)} = ${showValue(node.value)}`];
}

export const stepItems = (lines) => lines.map((line) => html("li", {}, line));
