// The kinds of control that a rule may have. Each reads and writes the rule's value as text.

import { chip, html, setValue } from "./dom.js";

function attributesFor(rule) {
  return { id: `rule-${rule.name}`, "aria-describedby": `help-${rule.name}` };
}

function checkbox(rule) {
  const element = html("input", { ...attributesFor(rule), type: "checkbox" });
  return {
    element,
    read: () => String(element.checked),
    write: (text) => (element.checked = text === "true"),
  };
}

function menu(rule) {
  const element = html(
    "select",
    attributesFor(rule),
    rule.choices.map((name) => html("option", {}, name)),
  );
  return { element, read: () => element.value, write: (text) => (element.value = text) };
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
    read: () =>
      boxes
        .filter((box) => box.checked)
        .map((box) => box.value)
        .join(rule.separator),
    write(text) {
      const values = text.split(rule.separator).map((value) => value.trim());
      for (const box of boxes) box.checked = values.includes(box.value);
    },
  };
}

function textField(rule) {
  const element = html("input", {
    ...attributesFor(rule),
    spellcheck: "false",
    autocapitalize: "off",
  });
  return { element, read: () => element.value, write: (text) => setValue(element, text) };
}

export function controlFor(rule) {
  if (typeof rule.default === "boolean") return checkbox(rule);
  if (rule.members) return chips(rule);
  return rule.choices.length ? menu(rule) : textField(rule);
}
