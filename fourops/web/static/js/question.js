// The question that Solve and Compare answer: asking it, and having the server read it.

import { post } from "./api.js";
import { catalogue } from "./catalogue.js";
import { byId } from "./dom.js";
import { showFailure } from "./errors.js";
import { fieldsOf, membersIn, rulesStatedBy, withText } from "./form.js";
import { withProgress } from "./progress.js";
import { edit, go, state } from "./state.js";

/** Text that is no switch or number goes as it is, so that the server says what is wrong. */
export const asSwitch = (text) => (["true", "false"].includes(text) ? text === "true" : text);
export const asNumber = (text) => (text && Number.isFinite(Number(text)) ? Number(text) : text);

/** The edits go with the new question, so Back finds the last one beside its own form. */
export function ask(view = state.view, how = {}) {
  const { form, question } = state;
  go({ view, question: form }, { ...how, leaves: { form: question ?? form } });
}

/** Solve and Compare share their form, and each answers it as it stands. */
export function switchTo(view) {
  const { form } = state;
  if (view === "play") go({ view }, { reveals: false });
  else if (form.numbers || catalogue.games[form.game]?.numbers) ask(view, { reveals: false });
  else go({ view, question: null }, { reveals: false });
}

/** The question with another target. Edits that were not sent stay behind, for Back. */
export function askForTarget(reading, target) {
  const { game, numbers: typed } = state.question;
  // What was typed may hold the old target too. And one number more than the game deals would be
  // taken for the new target again, if it is equal to that.
  const isSpare = reading.numbers.length > catalogue.games[game]?.size;
  const isDoubtful = isSpare && String(reading.numbers.at(-1)) === target;
  const numbers = typed && (isDoubtful ? `${reading.hand} = ${target}` : reading.hand);
  const form = { ...withText(state.question, "target", target), numbers };
  go({ form, question: form });
}

/** Whether the form now asks something other than the question that is answered beside it. */
export function isOutdated() {
  const { view, form, question } = state;
  const asked = (each) =>
    JSON.stringify(fieldsOf({ ...each, numbers: each.numbers ?? "", timeout: null }, view));
  return Boolean(question) && asked(form) !== asked(question);
}

/** For a question that got no answer. A field that has changed since is not the one at fault. */
export function showRefusal(error, place) {
  place.replaceChildren();
  showFailure(error, place, { form: !isOutdated() && byId("puzzle"), retry: () => ask() });
}

/** The server's reading of the question, and the keywords with which to ask about it. */
export async function readQuestion(place, signal) {
  const { question } = state;
  const stated = Object.entries(rulesStatedBy(question));
  const request = {
    game: question.game,
    numbers: question.numbers ?? "",
    target: question.target?.trim() || null,
    strict: true,
    ...Object.fromEntries(stated.map(([name, value]) => [name, asSwitch(value)])),
  };
  const reading = await withProgress(place, { label: "Reading the puzzle", signal }, (signal) =>
    post("read", request, signal),
  );
  edit({ question: respelled(question, reading), form: respelled(state.form, reading) });
  const { numbers, target, rules } = reading;
  const timeout = asNumber(question.timeout?.trim() || String(catalogue.default_seconds));
  return { reading, puzzle: { numbers, target, rules, distinct: question.distinct, timeout } };
}

/** A link may spell a set in many ways, but its control can show only the server's own. */
function respelled(form, { rules }) {
  const isForeign = (rule) =>
    rule.members &&
    typeof form[rule.name] === "string" &&
    membersIn(rule, form[rule.name]).some((each) => !rule.members.some((m) => m.value === each));
  const spelled = catalogue.rules.filter(isForeign).map(({ name }) => [name, rules[name] ?? ""]);
  return { ...form, ...Object.fromEntries(spelled) };
}
