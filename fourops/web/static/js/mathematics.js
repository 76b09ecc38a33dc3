// A tree as MathML, with stacked fractions, raised powers and root signs.

import { catalogue } from "./catalogue.js";
import { html, mathml } from "./dom.js";
import { withBars } from "./steps.js";
import { bare } from "./wording.js";

const row = (...parts) => mathml("mrow", {}, parts);
const sign = (text) => mathml("mo", {}, text);
const infix = (text) => mathml("mo", { form: "infix" }, text);
const barred = (text) =>
  mathml("mn", { class: "repeats", "aria-label": `${text} recurring` }, text);

function digits(text) {
  const [plain, repeating] = withBars(text, barred);
  return repeating ? row(mathml("mn", {}, plain), repeating) : mathml("mn", {}, plain);
}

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
  if (isStacked(node)) return catalogue.operators.power.precedence;
  if (node.operator) return catalogue.operators[node.operator].precedence;
  if (node.value.startsWith("-")) return catalogue.operators.neg.precedence;
  return node.text.includes("/") ? catalogue.operators.power.precedence : Infinity;
}

function startsWithMinus(node) {
  if (!node.operator) return node.value.startsWith("-");
  return (
    node.operator === "neg" ||
    (precedenceOf(node) < catalogue.operators.neg.precedence && startsWithMinus(node.operands[0]))
  );
}

function operand(node, least) {
  return precedenceOf(node) < least ? bracketed(draw(node)) : draw(node);
}

/** What a power or a factorial applies to: only a plain number goes without brackets. */
const asOne = (node) => operand(node, Infinity);

const rightOperand = (node, least) => (startsWithMinus(node) ? asOne(node) : operand(node, least));

function draw(node) {
  if (!node.operator) return number(bare(node.text));
  const [first, second] = node.operands;
  if (isStacked(node)) return mathml("mfrac", {}, draw(first), draw(second));
  if (node.operator === "power") return mathml("msup", {}, asOne(first), draw(second));
  if (node.operator === "sqrt") return mathml("msqrt", {}, draw(first));
  return inLine(catalogue.operators[node.operator], first, second);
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
      return row(operand(first, left), sign(written), rightOperand(second, right));
    }
  }
}

/** The terms of a sum, each with its sign. */
function terms(node) {
  const operator = catalogue.operators[node.operator];
  if (operator?.precedence !== catalogue.operators.add.precedence) return [[draw(node)]];
  const [first, second] = node.operands;
  return [...terms(first), [infix(operator.sign), rightOperand(second, operator.precedence + 1)]];
}

/** A formula never breaks across lines, so each piece is one of its own. */
function formula(pieces) {
  const formulas = pieces.map((piece) => mathml("math", { displaystyle: "true" }, piece));
  return html("span", { class: "formula" }, formulas);
}

export const expression = (tree) => formula(terms(tree));

export const equation = (tree) => formula([...terms(tree), [infix("="), number(tree.value)]]);
