// The rules, operators, games and limits that the server offers. It is filled before the page starts.

export const catalogue = {};

/** A rule's value, as text, under a game or under none. */
export function usualValue(rule, game) {
  return String(catalogue.games[game]?.rules[rule.name] ?? rule.default ?? "");
}
