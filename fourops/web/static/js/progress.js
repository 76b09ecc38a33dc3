// Long work: a bar that runs to the time limit, and a button that stops the work.

import { noAnswer } from "./api.js";
import { catalogue } from "./catalogue.js";
import { announce, button, html } from "./dom.js";

const QUIET_MILLISECONDS = 250;
const SECONDS_FOR_QUICK_WORK = 5;

export class Cancelled extends Error {}

/**
 * Runs `work(signal, relabel)`, with its progress at the end of `place` unless it is quick.
 * It throws `Cancelled` if the user cancels, and the signal's reason if the view has moved on.
 * A server that has not answered well after the `seconds`, and any `extra`, has hung, and that is a refusal.
 */
export async function withProgress(
  place,
  { label, seconds = SECONDS_FOR_QUICK_WORK, extra = 0, signal },
  work,
) {
  const controller = new AbortController();
  const patience = Number(seconds) + extra + (catalogue.spare_seconds ?? SECONDS_FOR_QUICK_WORK);
  const text = html("span", {}, label);
  const clock = html("span", { class: "clock" });
  const bar = html("progress", { max: Number(seconds) || 1, "aria-label": "Time used" });
  const cancel = button("Cancel", () => controller.abort(new Cancelled()));
  const box = html("div", { class: "progress" }, html("p", {}, text, clock), bar, cancel);
  const started = performance.now();
  const timer = setInterval(() => {
    const elapsed = (performance.now() - started) / 1000;
    bar.value = elapsed;
    clock.textContent = `${Math.floor(elapsed)} s`;
    if (elapsed > patience) controller.abort(noAnswer());
    if (!box.parentNode) {
      place.append(box);
      announce(label);
    }
  }, QUIET_MILLISECONDS);
  try {
    const signals = [controller.signal, signal].filter(Boolean);
    return await work(AbortSignal.any(signals), (news) => (text.textContent = news));
  } finally {
    clearInterval(timer);
    box.remove();
  }
}
