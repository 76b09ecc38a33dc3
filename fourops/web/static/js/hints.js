// Hints: the steps of the easiest solution, one at a time.

import { post, Refusal } from "./api.js";
import { announce, byId } from "./dom.js";
import { showFailure } from "./errors.js";
import { withProgress } from "./progress.js";
import { stepItems, stepsOf } from "./steps.js";
import { showLeaf } from "./wording.js";

// With powers and roots the easiest solution can take long to find. Then any solution will do.
const SECONDS_FOR_THE_EASIEST = 2;

async function linesFor(puzzle, catalogue, signal) {
  const request = { ...puzzle, trees: true };
  const easiest = { ...request, prefer: "easiest", timeout: SECONDS_FOR_THE_EASIEST };
  let result =
    puzzle.numbers.length <= catalogue.most_rated && (await post("solve", easiest, signal));
  if (!result || result.status === "unknown") result = await post("solve", request, signal);
  if (result.status === "unsolvable") throw new Refusal({ message: "this puzzle has no solution" });
  if (result.status === "unknown") throw new Refusal({ message: "no hint was found in time" });
  const [tree] = result.trees;
  return tree.operator ? stepsOf(tree) : [`Just write ${showLeaf(tree.text)}`];
}

export function offerHints({ puzzle, signal }, catalogue) {
  const [button, list, status] = ["hint", "hints", "hinting"].map(byId);
  let lines = null;
  let shown = 0;

  function draw() {
    list.replaceChildren(...stepItems(lines?.slice(0, shown) ?? []));
    list.parentNode.hidden = !shown;
    button.textContent = shown && shown >= lines.length - 1 ? "Last step" : "Hint";
    button.ariaDisabled = String(shown === lines?.length);
  }

  async function giveOne() {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    status.replaceChildren();
    try {
      const work = { label: "Looking for a hint", seconds: catalogue.default_seconds, signal };
      lines ??= await withProgress(status, work, (signal) => linesFor(puzzle, catalogue, signal));
      announce(`Hint: ${lines[shown++]}`);
    } catch (error) {
      showFailure(error, status);
    }
    if (!signal.aborted) draw();
  }

  button.addEventListener("click", giveOne, { signal });
  status.replaceChildren();
  draw();
}
