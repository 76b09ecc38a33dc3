// A field for each rule that the server lists.

import { catalogue, usualValue } from "./catalogue.js";
import { byId, html } from "./dom.js";
import { rulesStatedBy, valueOf } from "./form.js";
import { controlFor } from "./rule-controls.js";
import { labelOf } from "./wording.js";

function fieldFor(rule, { element }) {
  // The control already shows the default, which under a game may be another one.
  const help = rule.help.replace(/ \(default[^)]*\)/g, "");
  return html(
    "div",
    { class: "field setting", "data-field": rule.name },
    html(
      "label",
      { id: `label-${rule.name}`, for: !rule.members && element.id },
      labelOf(rule.name),
    ),
    element,
    html("p", { id: `help-${rule.name}`, class: "help", hidden: Boolean(rule.members) }, help),
  );
}

export class RuleFields {
  #controls = catalogue.rules.map((rule) => [rule, controlFor(rule)]);

  /** `onInput` is called with a function that makes the edit in a form. */
  constructor(onInput) {
    for (const [rule, control] of this.#controls) {
      control.element.addEventListener("input", ({ target }) =>
        onInput((form) => control.edited(form, target)),
      );
      byId("rule-fields").append(fieldFor(rule, control));
    }
  }

  /** Each rule as the form states it, or else as its game has it. */
  draw(form) {
    const stated = rulesStatedBy(form);
    let count = 0;
    for (const [rule, control] of this.#controls) {
      const usual = usualValue(rule, form.game);
      control.write(valueOf(form, rule), usual);
      if ((stated[rule.name] ?? usual) !== usual) count++;
    }
    Object.assign(byId("rules-changed"), { hidden: !count, textContent: `${count} changed` });
    byId("reset-rules").ariaDisabled = String(!count);
  }
}
