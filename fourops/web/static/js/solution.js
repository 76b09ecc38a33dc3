// One solution three ways: as mathematics, as steps and as a tree.

import { html } from "./dom.js";
import { equation } from "./mathematics.js";
import { decimalsOf, stepItems, stepsOf, withBars } from "./steps.js";
import { treePicture } from "./tree.js";

export function solutionInFull(tree) {
  const workings = html(
    "div",
    { class: "workings" },
    html(
      "section",
      {},
      html("h3", {}, "Step by step"),
      html("ol", { class: "steps" }, stepItems(stepsOf(tree))),
    ),
    html("section", {}, html("h3", {}, "As a tree"), treePicture(tree)),
  );
  return html(
    "div",
    { class: "solution" },
    html("div", { class: "equation scrolls" }, equation(tree)),
    decimalsOf(tree).map((sentence) => html("p", { class: "decimal" }, withBars(sentence))),
    tree.operator && workings,
  );
}

export function levelMeter(level, levels) {
  const dots = levels.map((each) => html("i", { class: each <= level && "reached" }));
  return html(
    "p",
    { class: "level" },
    html("span", {}, `Level ${level} of ${levels.length}`),
    dots,
  );
}
