// A tree as MathML, with stacked fractions, raised powers and root signs.

import { mathml } from "./dom.js";
import { OPERATORS } from "./operators.js";
import { bare } from "./wording.js";

const row = (...parts) => mathml("mrow", {}, parts);
const sign = (text) => mathml("mo", {}, text);
const digits = (text) => mathml("mn", {}, text);
const bracketed = (part) => row(sign("("), part, sign(")"));

/** A value such as 24 or -7/2, or a written number such as .4 or .(4). */
function number(text) {
  if (text.startsWith("-")) return row(sign("−"), number(text.slice(1)));
  const parts = text.split("/").map(digits);
  return parts[1] ? mathml("mfrac", { displaystyle: "false" }, parts) : parts[0];
}

/** A fraction right on top of another is hard to read, so the second division is a sign. */
const isStacked = (node) => node.operator === "divide" && node.operands[0].operator !== "divide";

/** A stacked fraction holds together as a power does. */
function precedenceOf(node) {
  if (isStacked(node)) return OPERATORS.power.precedence;
  if (node.operator) return OPERATORS[node.operator].precedence;
  if (node.value.startsWith("-")) return OPERATORS.neg.precedence;
  return node.text.includes("/") ? OPERATORS.power.precedence : Infinity;
}

function startsWithMinus(node) {
  if (!node.operator) return node.value.startsWith("-");
  return (
    node.operator === "neg" ||
    (precedenceOf(node) < OPERATORS.neg.precedence && startsWithMinus(node.operands[0]))
  );
}

function operand(node, least) {
  return precedenceOf(node) < least ? bracketed(draw(node)) : draw(node);
}

/** What a power or a factorial applies to: only a plain number goes without brackets. */
const asOne = (node) => operand(node, Infinity);

function draw(node) {
  if (!node.operator) return number(bare(node.text));
  const [first, second] = node.operands;
  if (isStacked(node)) return mathml("mfrac", {}, draw(first), draw(second));
  if (node.operator === "power") return mathml("msup", {}, asOne(first), draw(second));
  if (node.operator === "sqrt") return mathml("msqrt", {}, draw(first));
  return inLine(OPERATORS[node.operator], first, second);
}

function inLine({ sign: written, notation, precedence, grouping }, first, second) {
  switch (notation) {
    case "function":
      return row(sign(written), bracketed(draw(first)));
    case "postfix":
      return row(asOne(first), sign(written));
    case "prefix":
      return row(sign(written), operand(first, precedence + 1));
    default: {
      const [left, right] =
        grouping === "left" ? [precedence, precedence + 1] : [precedence + 1, precedence];
      const last = startsWithMinus(second) ? asOne(second) : operand(second, right);
      return row(operand(first, left), sign(written), last);
    }
  }
}

export function expression(tree) {
  return mathml("math", { displaystyle: "true" }, draw(tree));
}

export function equation(tree) {
  return mathml("math", { displaystyle: "true" }, draw(tree), sign("="), number(tree.value));
}
