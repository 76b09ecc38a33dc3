// The Solve view: the verdict first, and then the cards that follow from it.

import { post } from "./api.js";
import { catalogue } from "./catalogue.js";
import { announce, byId, html } from "./dom.js";
import { withProgress } from "./progress.js";
import { askForTarget, readQuestion, showRefusal } from "./question.js";
import { proofOffers, nearestMissCard } from "./refutation.js";
import { solutionsCard } from "./solution-list.js";
import { state } from "./state.js";
import { stripCard } from "./strip.js";
import { Verdict } from "./verdict.js";
import { welcome } from "./welcome.js";

// A rating that comes within this time is waited for, so that no other solution flashes up first.
const MILLISECONDS_FOR_A_RATING = 300;
const EXAMPLES = [
  ["A hard hand of the 24 game", { game: "24", numbers: "3 3 8 8" }],
  ["A round of Countdown", { game: "countdown", numbers: "25 50 75 100 3 6", target: "952" }],
  ["Four fours, with roots and factorials", { game: "four-fours", target: "71" }],
  ["One with no solution", { numbers: "1 1 1 1", target: "24" }],
];

async function showResult(place, puzzle, reading, result, signal) {
  const work = { timeout: puzzle.timeout, signal };
  const canRate = result.numbers.length <= catalogue.most_rated;
  const verdict = new Verdict(result, reading);
  const cards = [];
  let rating;
  if (result.status === "solved") {
    rating = canRate && verdict.rate(puzzle, work);
    await Promise.race([
      rating,
      new Promise((resolve) => setTimeout(resolve, MILLISECONDS_FOR_A_RATING)),
    ]);
    signal.throwIfAborted();
    const choose = (tree) => {
      verdict.show(tree);
      verdict.heading.focus({ preventScroll: true });
      verdict.card.scrollIntoView();
    };
    cards.push(
      solutionsCard(puzzle, work, () => (verdict.isRanked ? "easiest" : undefined), choose),
    );
  } else if (result.status === "unsolvable") {
    verdict.card.append(...proofOffers(puzzle, reading, signal));
    cards.push(nearestMissCard(puzzle, work, canRate ? "easiest" : undefined));
  }
  if (result.status !== "unknown") {
    const hand = { numbers: result.numbers, rules: result.rules };
    const choose = (target) => {
      askForTarget(reading, target);
      place.focus({ preventScroll: true });
    };
    cards.push(stripCard(hand, result.target, work, choose));
  }
  place.replaceChildren(verdict.card, ...cards.map(({ card }) => card));
  announce(verdict.heading.textContent);
  // One at a time, so that a visitor takes only one of the server's workers.
  await rating;
  for (const { load } of cards) await load();
}

export async function showAnswer(signal, onReady) {
  const place = byId("answer");
  if (!state.question) {
    const text =
      "Type some numbers and a target. You get the easiest way to make it, every other way, or a proof that there is none.";
    place.replaceChildren(welcome("solve", "Make the target", text, EXAMPLES));
    return;
  }
  // The last answer stays until the next one comes, unless that takes long enough to show progress.
  const waiting = html("div", { class: "waiting" });
  place.prepend(waiting);
  try {
    const { reading, puzzle } = await readQuestion(waiting, signal);
    onReady();
    const request = { ...puzzle, trees: true };
    const work = { label: "Looking for a solution", seconds: puzzle.timeout, signal };
    const result = await withProgress(waiting, work, (signal) => post("solve", request, signal));
    await showResult(place, puzzle, reading, result, signal);
  } catch (error) {
    if (!signal.aborted) showRefusal(error, place);
  } finally {
    waiting.remove();
  }
}
