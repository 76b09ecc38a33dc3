// A puzzle as small tiles, and the rules that an answer was found under.

import { html } from "./dom.js";
import { showValue } from "./wording.js";

export function rulesOf({ plain_rules }) {
  return html("p", { class: "help ruled rules" }, html("b", {}, "Rules. "), plain_rules.join(" "));
}

export function statement(numbers, target) {
  const tile = (value, kind = "") =>
    html("span", { class: `small-tile ${kind}` }, showValue(value));
  const arrow = html("span", { class: "arrow", role: "img", "aria-label": "to make" }, "→");
  return html(
    "p",
    { class: "statement" },
    numbers.map((number) => [tile(number), " "]),
    html("span", { class: "statement" }, arrow, " ", tile(target, "target")),
  );
}
