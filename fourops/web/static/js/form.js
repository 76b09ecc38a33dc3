// The form that Solve and Compare share, as a value. It holds the user's edits and nothing else:
// what a game, a mark or another rule implies is never written into it, and so goes with its cause.
//
// Each field is text, as it was typed or as a link gave it, with two exceptions. A rule that is a
// set holds the members that were ticked or unticked, as in `unary: { factorial: false }`. And
// `aside` keeps the numbers and the target that a game has replaced with its own.

import { catalogue, usualValue } from "./catalogue.js";

const OF_COMPARE = ["backends", "variants", "count"];
const OF_A_GAME = ["numbers", "target"];

/** A field that is null goes. */
export function withFields(form, fields) {
  const entries = Object.entries({ ...form, ...fields });
  return Object.fromEntries(entries.filter(([, value]) => value != null));
}

/** What is typed into a field also takes the place of what was set aside from it. */
export function withText(form, name, text) {
  const aside = form.aside && withFields(form.aside, { [name]: null });
  return withFields(form, { [name]: text || null, aside });
}

export function withRule(form, rule, value) {
  return withFields(form, { [rule.name]: value === usualValue(rule, form.game) ? null : value });
}

export function withMember(form, rule, member, isTicked) {
  const isUsual = membersIn(rule, usualValue(rule, form.game)).includes(member) === isTicked;
  const ticks = withFields(ticksOf(form, rule), { [member]: isUsual ? null : isTicked });
  return withFields(form, { [rule.name]: ticks });
}

export function withGame(form, name) {
  const fields = { game: name || null, aside: {} };
  for (const field of OF_A_GAME) {
    const typed = form[field] || form.aside?.[field];
    const isReplaced = catalogue.games[name]?.[field] != null;
    fields[field] = isReplaced ? null : typed;
    if (isReplaced && typed) fields.aside[field] = typed;
  }
  for (const rule of catalogue.rules) if (rule.members) fields[rule.name] = ticksOf(form, rule);
  return withFields(form, fields);
}

export function membersIn(rule, text) {
  return text
    .split(rule.separator)
    .map((member) => member.trim())
    .filter(Boolean);
}

/** A link gives a whole set. Its edits are the members in which it differs from the game's. */
function ticksOf(form, rule) {
  const edited = form[rule.name] ?? {};
  if (typeof edited !== "string") return edited;
  const [given, usual] = [edited, usualValue(rule, form.game)].map((text) => membersIn(rule, text));
  const ticks = rule.members.map(({ value }) => [value, given.includes(value)]);
  return Object.fromEntries(
    ticks.filter(([value, isTicked]) => usual.includes(value) !== isTicked),
  );
}

/** A rule's value as text: the game's, with the edits. */
export function valueOf(form, rule) {
  const usual = usualValue(rule, form.game);
  const edited = form[rule.name] ?? usual;
  if (typeof edited === "string") return edited;
  return rule.members
    .map(({ value }) => value)
    .filter((member) => edited[member] ?? membersIn(rule, usual).includes(member))
    .join(rule.separator);
}

/** The rules that the form states, as text. A field that is left empty states nothing. */
export function rulesStatedBy(form) {
  const stated = catalogue.rules.filter((rule) => {
    const edited = form[rule.name];
    if (typeof edited === "string") return rule.members || edited.trim();
    return valueOf(form, rule) !== usualValue(rule, form.game);
  });
  return Object.fromEntries(stated.map((rule) => [rule.name, valueOf(form, rule)]));
}

/** All that the form asks of a view, as text, and always in the same order. */
export function fieldsOf(form, view) {
  const { game, numbers, target, distinct, timeout } = form;
  const ofCompare = view === "compare" ? OF_COMPARE.map((name) => [name, form[name]]) : [];
  return withFields(
    { game, numbers, target, ...rulesStatedBy(form), distinct, timeout },
    Object.fromEntries(ofCompare),
  );
}

export function fieldNames() {
  const rules = catalogue.rules.map((rule) => rule.name);
  return ["game", ...OF_A_GAME, ...rules, "distinct", "timeout", ...OF_COMPARE];
}
