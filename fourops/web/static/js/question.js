// The question that Solve and Compare answer: asking it, and having the server read it.

import { post } from "./api.js";
import { catalogue, usualValue } from "./catalogue.js";
import { withProgress } from "./progress.js";
import { edit, go, state } from "./state.js";

/** Text that is no switch or number goes as it is, so that the server says what is wrong. */
export const asSwitch = (text) => (["true", "false"].includes(text) ? text === "true" : text);
export const asNumber = (text) => (text && Number.isFinite(Number(text)) ? Number(text) : text);

export function ask(form, view = state.view, how = {}) {
  // Even when empty, `numbers` tells a question from a first visit.
  const question = { ...form, numbers: form.numbers ?? "" };
  go({ view, form: question, question }, how);
}

/** Solve and Compare share their form, and each answers it as it stands. */
export function switchTo(view) {
  const { form } = state;
  if (view === "play") go({ view }, { reveals: false });
  else if (form.numbers || catalogue.games[form.game]?.numbers) ask(form, view, { reveals: false });
  else go({ view, question: null }, { reveals: false });
}

/** The same puzzle with another target. Marks among its numbers may have set a rule. */
export function askForTarget({ numbers, rules }, target) {
  const { game } = state.question;
  const implied = catalogue.rules
    .filter((rule) => rule.name in rules && !(rule.name in state.question))
    .filter((rule) => String(rules[rule.name]) !== usualValue(rule, game))
    .map((rule) => [rule.name, String(rules[rule.name])]);
  ask({ ...state.form, ...Object.fromEntries(implied), game, numbers: numbers.join(" "), target });
}

/** The server's reading of the question, and the keywords with which to ask about it. */
export async function readQuestion(place, signal) {
  const { question } = state;
  const changed = catalogue.rules.filter((rule) => rule.name in question);
  const request = {
    game: question.game,
    numbers: question.numbers,
    target: question.target?.trim() || null,
    strict: true,
    ...Object.fromEntries(changed.map(({ name }) => [name, asSwitch(question[name])])),
  };
  const reading = await withProgress(place, { label: "Reading the puzzle", signal }, (signal) =>
    post("read", request, signal),
  );
  // A rule has many spellings, but its control can show only the server's own.
  const spelled = changed.map((rule) => [
    rule.name,
    String(reading.rules[rule.name] ?? usualValue(rule)),
  ]);
  const asRead = { ...question, ...Object.fromEntries(spelled) };
  edit({ question: asRead, form: state.form === question ? asRead : state.form });
  const { numbers, target, rules } = reading;
  const timeout = asNumber(question.timeout?.trim() || String(catalogue.default_seconds));
  return { reading, puzzle: { numbers, target, rules, distinct: question.distinct, timeout } };
}
