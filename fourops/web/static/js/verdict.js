// The card at the top of Solve: the puzzle as it was read, its verdict, and one solution.

import { post } from "./api.js";
import { catalogue } from "./catalogue.js";
import { html } from "./dom.js";
import { followUp } from "./follow-up.js";
import { levelMeter, solutionInFull } from "./solution.js";
import { rulesOf, statement } from "./statement.js";
import { withBars } from "./steps.js";
import { inPlainWords } from "./wording.js";

const HEADINGS = {
  solved: "A solution",
  unsolvable: "No solution under these rules",
  unknown: "Not known",
};

export class Verdict {
  heading = html("h2", { tabindex: -1 });
  /** Whether every solution has been weighed, so that they can be listed the easiest first. */
  isRanked = false;
  #level = html("div");
  #body = html("div");
  #why = html("p", { class: "help" });
  #status = html("div");

  constructor({ numbers, target, status, trees, message }, reading) {
    this.heading.textContent = HEADINGS[status];
    this.heading.className = `verdict ${status}`;
    const top = html("div", { class: "heading" }, statement(numbers, target), this.#level);
    const parts = [top, this.heading, this.#body, this.#why, this.#status, rulesOf(reading)];
    this.card = html("section", { class: "card", "aria-label": "Verdict" }, parts);
    if (status === "solved") this.show(trees[0]);
    if (status === "unknown") {
      const doubt = "The search stopped early, so there may still be a solution.";
      this.#body.append(`${doubt} ${inPlainWords(message)}`);
    }
  }

  show(tree, heading = HEADINGS.solved, why = "") {
    this.heading.textContent = heading;
    this.#body.replaceChildren(solutionInFull(tree));
    this.#why.replaceChildren(...withBars(why));
  }

  /** Replaces the solution with the easiest one, once that is known. */
  rate(puzzle, work) {
    const fill = async (timeout, signal) => {
      const request = { ...puzzle, distinct: undefined, trees: true, timeout };
      const rating = await post("rate", request, signal);
      if (rating.tree) {
        this.isRanked = rating.count !== null;
        // The first reason is then a count, but the list has the one that was asked for.
        const why = rating.why.slice(this.isRanked ? 1 : 0);
        this.show(rating.tree, "The easiest solution", why.join(" "));
        this.#level.replaceChildren(levelMeter(rating.level, catalogue.levels));
      }
      return rating.message && `the easiest solution is not known: ${rating.message}`;
    };
    return followUp(this.#status, { ...work, label: "Looking for the easiest solution" }, fill);
  }
}
