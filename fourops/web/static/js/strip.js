// The whole targets near the puzzle's, each marked as made or not, and each a way to its solution.

import { post } from "./api.js";
import { button, html } from "./dom.js";
import { followUp } from "./follow-up.js";
import { showValue } from "./wording.js";

const LENGTH = 100n;
// The server takes no range of targets beyond this.
const LARGEST = 10n ** 18n - 1n;

/** The start of the hundred that holds the target: 1, 101, -99 and so on. */
function firstFor(target) {
  const [top, bottom = 1n] = target.split("/").map(BigInt);
  const whole = top / bottom;
  if (whole > LARGEST || whole < -LARGEST) return 1n;
  return whole - ((((whole - 1n) % LENGTH) + LENGTH) % LENGTH);
}

/** One stop for the Tab key; the arrow keys move within. */
function moveFocus(event) {
  const cells = [...event.currentTarget.children];
  const columns = getComputedStyle(event.currentTarget).gridTemplateColumns.split(" ").length;
  const here = cells.indexOf(event.target);
  const moves = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -columns,
    ArrowDown: columns,
    Home: -here,
    End: cells.length - 1 - here,
  };
  const next = cells[here + moves[event.key]];
  if (!next) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

function cellsFor(first, length, reach, target, choose) {
  const made = new Set(reach.values);
  const cells = Array.from({ length }, (_, offset) => {
    const value = String(first + BigInt(offset));
    const kind = made.has(value) ? "made" : reach.complete ? "impossible" : "not known";
    return button(showValue(value), () => choose(value), {
      "data-kind": kind,
      "aria-label": `${showValue(value)}, ${kind}`,
      "aria-current": value === target && "true",
      tabindex: -1,
    });
  });
  (cells.find((cell) => cell.ariaCurrent) ?? cells[0]).tabIndex = 0;
  return cells;
}

/** `hand` is the numbers and rules as keywords. `choose` is called with a target. */
export function stripCard(hand, target, { timeout, signal }, choose) {
  const grid = html("div", {
    class: "strip",
    role: "group",
    "aria-label": "Targets",
    onkeydown: moveFocus,
  });
  const summary = html("p", { class: "help" });
  const status = html("div");
  let first = firstFor(target);
  let turning = new AbortController();

  function load() {
    turning.abort();
    turning = new AbortController();
    const last = first + LENGTH > LARGEST ? LARGEST : first + LENGTH - 1n;
    const length = Number(last - first) + 1;
    lower.ariaDisabled = String(first === -LARGEST);
    higher.ariaDisabled = String(last === LARGEST);
    const work = {
      label: "Finding the targets",
      timeout,
      signal: AbortSignal.any([signal, turning.signal]),
    };
    return followUp(status, work, async (seconds, signal) => {
      const reach = await post(
        "reach",
        { ...hand, targets: `${first}..${last}`, timeout: seconds },
        signal,
      );
      const span = `from ${showValue(first)} to ${showValue(last)}`;
      // The search may stop short after it has made every one of these.
      const isSettled = reach.complete || reach.values.length >= length;
      summary.textContent = isSettled
        ? `These numbers make ${reach.values.length < length ? reach.values.length : "all"} of the targets ${span}. Pick any target to solve it.`
        : `These numbers make at least ${reach.values.length} of the targets ${span}. The others are not known; pick one to try it.`;
      const digits = Math.max(String(first).length, String(last).length);
      grid.style.setProperty("--digits", digits);
      grid.classList.toggle("in-tens", digits <= 3);
      grid.replaceChildren(...cellsFor(first, length, reach, target, choose));
      return !isSettled && reach.message;
    });
  }

  function turn({ currentTarget }, by) {
    if (currentTarget.ariaDisabled === "true") return;
    first += by;
    load();
  }

  const arrow = (label, sign, by) =>
    button(sign, (event) => turn(event, by), { "aria-label": label, class: "quiet" });
  const lower = arrow("Lower targets", "←", -LENGTH);
  const higher = arrow("Higher targets", "→", LENGTH);
  const turns = html("div", { class: "actions" }, lower, higher);
  const heading = html("div", { class: "heading" }, html("h2", {}, "Other targets"), turns);
  return {
    card: html(
      "section",
      { class: "card", "aria-label": "Other targets" },
      heading,
      summary,
      grid,
      status,
    ),
    load,
  };
}
