// The form that Solve and Compare share. It shows the state's `form`, and each input edits that.

import { catalogue } from "./catalogue.js";
import { byId, chip, choose, setValue } from "./dom.js";
import { clearErrors } from "./errors.js";
import { withFields, withGame, withText } from "./form.js";
import { ask, isOutdated } from "./question.js";
import { RuleFields } from "./rule-fields.js";
import { edit, state } from "./state.js";
import { labelOf } from "./wording.js";

const SAMPLE_HANDS = { make10: "1 1 5 8", countdown: "25 50 75 100 3 6" };
const USUAL_DISTINCT = "algebraic";
const TEXTS = ["numbers", "target", "timeout", "variants"];

export class PuzzleForm {
  #element = byId("puzzle");
  #fields = this.#element.elements;
  #rules = new RuleFields((edited) => edit({ form: edited(state.form) }));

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
      if (target.name) edit({ form: this.#edited(state.form, target) });
    });
    byId("reset-rules").addEventListener("click", () => {
      clearErrors(this.#element);
      const unset = Object.fromEntries(catalogue.rules.map(({ name }) => [name, null]));
      edit({ form: withFields(state.form, unset) });
    });
    byId("ask-again").addEventListener("click", () => {
      ask();
      byId(state.view === "solve" ? "answer" : "comparison").focus({ preventScroll: true });
    });
    this.#element.addEventListener("submit", (event) => {
      event.preventDefault();
      ask();
    });
  }

  draw() {
    const { form } = state;
    const fields = this.#fields;
    const game = catalogue.games[form.game];
    choose(fields.game, form.game ?? "");
    for (const name of TEXTS) setValue(fields[name], form[name] ?? "");
    fields.distinct.value = form.distinct ?? USUAL_DISTINCT;
    fields.count.checked = form.count === "true";
    const ticked = form.backends?.split(",") ?? catalogue.backends;
    for (const box of fields.backend) box.checked = ticked.includes(box.value);
    const sample = game?.takes_a_year ? state.deal.year : SAMPLE_HANDS[form.game];
    fields.numbers.placeholder = game?.numbers?.join(" ") ?? sample ?? "3 3 8 8";
    fields.target.placeholder = game ? (game.target ?? game.targets.join("–")) : 24;
    for (const name of ["numbers", "target"]) {
      fields[name].classList.toggle("has-default", game?.[name] != null);
    }
    this.#rules.draw(form);
    byId("outdated").hidden = !isOutdated();
  }

  #edited(form, { name, value, checked }) {
    if (name === "game") return withGame(form, value);
    if (name === "count") return withFields(form, { count: checked ? "true" : null });
    if (name === "distinct") return withText(form, name, value === USUAL_DISTINCT ? "" : value);
    if (name !== "backend") return withText(form, name, value);
    const ticked = [...this.#fields.backend].filter((box) => box.checked);
    const backends = ticked.map((box) => box.value).join();
    return withFields(form, { backends: backends === catalogue.backends.join() ? null : backends });
  }
}
