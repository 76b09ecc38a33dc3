// The kinds of control that a rule may have. Each writes the rule's value from text, and
// gives the form with the edit that was just made in it.

import { chip, html, setValue } from "./dom.js";
import { membersIn, withMember, withRule } from "./form.js";

function attributesFor(rule) {
  return { id: `rule-${rule.name}`, "aria-describedby": `help-${rule.name}` };
}

function checkbox(rule) {
  const element = html("input", { ...attributesFor(rule), type: "checkbox" });
  return {
    element,
    edited: (form) => withRule(form, rule, String(element.checked)),
    write: (text) => (element.checked = text === "true"),
  };
}

function menu(rule) {
  const element = html(
    "select",
    attributesFor(rule),
    rule.choices.map((name) => html("option", {}, name)),
  );
  return {
    element,
    edited: (form) => withRule(form, rule, element.value),
    write: (text) => (element.value = text),
  };
}

/** For a rule that holds any of a few members, such as the operators. */
function chips(rule) {
  const labels = rule.members.map(({ value, sign }) => chip("checkbox", null, value, sign));
  const boxes = labels.map((label) => label.firstChild);
  boxes.forEach((box, index) => (box.ariaLabel = rule.members[index].name));
  const attributes = {
    ...attributesFor(rule),
    class: "chips",
    role: "group",
    "aria-labelledby": `label-${rule.name}`,
  };
  return {
    element: html("div", attributes, labels),
    edited: (form, box) => withMember(form, rule, box.value, box.checked),
    write(text) {
      for (const box of boxes) box.checked = membersIn(rule, text).includes(box.value);
    },
  };
}

function textField(rule) {
  const element = html("input", {
    ...attributesFor(rule),
    spellcheck: "false",
    autocapitalize: "off",
  });
  return {
    element,
    edited: (form) => withRule(form, rule, element.value),
    write(text, usual) {
      setValue(element, text);
      element.placeholder = usual;
    },
  };
}

export function controlFor(rule) {
  if (typeof rule.default === "boolean") return checkbox(rule);
  if (rule.members) return chips(rule);
  return rule.choices.length ? menu(rule) : textField(rule);
}
