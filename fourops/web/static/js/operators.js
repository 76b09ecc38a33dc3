// How each operator is written, as the server's catalogue says.

/** By the name that trees give them. */
export const OPERATORS = {};

export function learnOperators(catalogue) {
  Object.assign(OPERATORS, catalogue.operators);
}

/** A step as people write it, given its operands as text. */
export function written({ sign, notation }, first, second) {
  if (notation === "infix") return `${first} ${sign} ${second}`;
  if (notation === "postfix") return first + sign;
  return /[a-z]$/i.test(sign) ? `${sign} ${first}` : sign + first;
}

/** A step as the server reads it, given its operands as expressions. */
export function spelled({ symbol, notation }, first, second) {
  if (notation === "infix") return first + symbol + second;
  if (notation === "function") return `${symbol}(${first})`;
  return notation === "postfix" ? first + symbol : symbol + first;
}
