// What Solve and Compare show before there is a puzzle.

import { addressOf } from "./address.js";
import { catalogue } from "./catalogue.js";
import { html } from "./dom.js";
import { statement } from "./statement.js";

/** Each example is a caption and a question. */
export function welcome(view, heading, text, examples) {
  const links = examples.map(([caption, question]) => {
    const game = catalogue.games[question.game];
    const puzzle = statement(
      question.numbers?.split(" ") ?? game.numbers,
      question.target ?? game.target,
    );
    return html(
      "li",
      {},
      html("a", { href: addressOf({ view, question }) }, html("span", {}, caption), puzzle),
    );
  });
  return html(
    "section",
    { class: "welcome" },
    html("h2", {}, heading),
    html("p", {}, text),
    html("ul", { "aria-label": "Examples" }, links),
  );
}
