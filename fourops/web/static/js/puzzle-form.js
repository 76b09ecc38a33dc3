// The form that Solve and Compare share. It shows the state's `form`, and each input edits that.

import { catalogue, usualValue } from "./catalogue.js";
import { byId, chip, choose, setValue } from "./dom.js";
import { clearErrors } from "./errors.js";
import { ask } from "./question.js";
import { RuleFields } from "./rule-fields.js";
import { edit, state } from "./state.js";
import { labelOf } from "./wording.js";

const SAMPLE_HANDS = { make10: "1 1 5 8", countdown: "25 50 75 100 3 6" };
const TEXTS = ["numbers", "target", "timeout", "variants"];

/** A field that is null goes, since the form holds only what differs from the defaults. */
function change(fields) {
  const entries = Object.entries({ ...state.form, ...fields });
  edit({ form: Object.fromEntries(entries.filter(([, value]) => value != null)) });
}

/** What a game brings takes the place of what the last one, or the last question, left behind. */
function fieldsFor(name) {
  const { form, question } = state;
  const [game, last] = [catalogue.games[name], catalogue.games[form.game]];
  if (!game) return { game: null };
  const isTargetNew = ![question?.target, String(last?.target)].includes(form.target);
  const numbers = form.numbers === last?.numbers?.join(" ") ? null : form.numbers;
  return {
    game: name,
    numbers: game.numbers?.join(" ") ?? numbers,
    target: game.target?.toString() ?? (isTargetNew ? form.target : null),
  };
}

export class PuzzleForm {
  #element = byId("puzzle");
  #fields = this.#element.elements;
  #rules = new RuleFields((rule, value) =>
    change({ [rule.name]: value === usualValue(rule, state.form.game) ? null : value }),
  );

  constructor() {
    byId("puzzle-games").append(
      chip("radio", "game", "", "Any puzzle"),
      ...Object.keys(catalogue.games).map((name) => chip("radio", "game", name, labelOf(name))),
    );
    byId("backends").append(
      ...[...catalogue.backends, ...catalogue.more_backends].map((name) =>
        chip("checkbox", "backend", name, labelOf(name)),
      ),
    );
    byId("timeout-help").textContent = `In seconds, up to ${catalogue.most_seconds}.`;
    this.#fields.timeout.placeholder = catalogue.default_seconds;
    this.#element.addEventListener("input", ({ target }) => {
      clearErrors(this.#element);
      if (target.name) change(this.#read(target));
    });
    byId("reset-rules").addEventListener("click", () => {
      clearErrors(this.#element);
      change(Object.fromEntries(catalogue.rules.map(({ name }) => [name, null])));
    });
    this.#element.addEventListener("submit", (event) => {
      event.preventDefault();
      ask(state.form);
    });
  }

  draw() {
    const { form } = state;
    const fields = this.#fields;
    const game = catalogue.games[form.game];
    choose(fields.game, form.game ?? "");
    for (const name of TEXTS) setValue(fields[name], form[name] ?? "");
    fields.distinct.value = form.distinct ?? "algebraic";
    fields.count.checked = form.count === "true";
    const ticked = form.backends?.split(",") ?? catalogue.backends;
    for (const box of fields.backend) box.checked = ticked.includes(box.value);
    const sample = game?.takes_a_year ? state.deal.year : SAMPLE_HANDS[form.game];
    fields.numbers.placeholder = game?.numbers?.join(" ") ?? sample ?? "3 3 8 8";
    fields.target.placeholder = game ? (game.target ?? game.targets.join("–")) : 24;
    this.#rules.draw(form);
  }

  #read({ name, value, checked }) {
    if (name === "game") return fieldsFor(value);
    if (name === "count") return { count: checked ? "true" : null };
    if (name !== "backend") return { [name]: value || null };
    const ticked = [...this.#fields.backend].filter((box) => box.checked);
    return { backends: ticked.map((box) => box.value).join() };
  }
}
