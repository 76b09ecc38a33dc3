// All the distinct solutions. Choosing one shows it in full.

import { post, postWithUpdates } from "./api.js";
import { button, html } from "./dom.js";
import { followUp } from "./follow-up.js";
import { expression } from "./mathematics.js";
import { meaningOfCount, plural } from "./wording.js";

const FIRST_SHOWN = 12;
const FIRST_FETCHED = 200;

/** `order` gives the `prefer` of the listing. `choose` is called with a solution's tree. */
export function solutionsCard(puzzle, { timeout, signal }, order, choose) {
  const heading = html("h2", {}, "All solutions");
  const list = html("ul", { class: "solutions" });
  const more = button("Show more", showMore, { hidden: true });
  const status = html("div");
  let listing = { trees: [] };
  let shown = FIRST_SHOWN;
  let isCounted = false;
  let atLeast = 0n;

  const isCutAtLimit = () => !listing.complete && !listing.message;

  function draw() {
    const items = listing.trees.slice(0, shown).map((tree, index) => {
      const attributes = { class: "scrolls", "aria-label": listing.solutions[index] };
      return html(
        "li",
        {},
        button(expression(tree), () => choose(tree), attributes),
      );
    });
    list.replaceChildren(...items);
    more.hidden = shown >= listing.trees.length && !isCutAtLimit();
  }

  /** Work that was cut short has a count only where that is a lower bound. */
  function entitle({ count, complete }) {
    isCounted = complete;
    if (complete || BigInt(count ?? 0) > atLeast) atLeast = BigInt(count ?? 0);
    const counted = plural(atLeast, "distinct solution");
    if (complete) heading.textContent = counted;
    else heading.textContent = atLeast ? `At least ${counted}` : "Solutions, not yet counted";
  }

  async function fill(seconds, signal, relabel) {
    const request = { ...puzzle, timeout: seconds };
    const asked = { prefer: order(), limit: Math.max(FIRST_FETCHED, shown), trees: true };
    const found = await post("solve", { ...request, ...asked }, signal);
    if (found.trees.length >= listing.trees.length) listing = found;
    draw();
    if (isCounted) return found.message;
    entitle(listing);
    if (found.message || !isCutAtLimit()) return found.message;
    const counted = await postWithUpdates("count", request, signal, ({ progress }) => {
      relabel(`Counting: ${plural(progress.done, "solution")} so far`);
    });
    entitle(counted);
    return counted.message;
  }

  function load({ isAskedFor = false } = {}) {
    return followUp(status, { label: "Listing the solutions", timeout, signal, isAskedFor }, fill);
  }

  async function showMore() {
    if (more.ariaDisabled) return;
    more.ariaDisabled = "true";
    const firstNew = list.children.length;
    shown = 4 * Math.max(firstNew, FIRST_SHOWN);
    if (shown > listing.trees.length && isCutAtLimit()) await load({ isAskedFor: true });
    else draw();
    more.ariaDisabled = null;
    list.children[firstNew]?.firstChild.focus();
  }

  const meaning = html("p", { class: "help" }, meaningOfCount(puzzle.distinct));
  const parts = [heading, meaning, list, more, status];
  return { card: html("section", { class: "card", "aria-label": "All solutions" }, parts), load };
}
