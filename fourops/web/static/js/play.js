// The Play view: its form deals a puzzle or a sheet, and its board shows the state's `round`.

import { postWithUpdates, Refusal } from "./api.js";
import { Board } from "./board.js";
import { catalogue } from "./catalogue.js";
import { byId, chip, choose, setValue } from "./dom.js";
import { clearErrors, showFailure } from "./errors.js";
import { withProgress } from "./progress.js";
import { edit, go, state } from "./state.js";
import { labelOf } from "./wording.js";

const hasLevels = (game) => catalogue.games[game].size <= catalogue.most_rated;

export class Play {
  #form = byId("deal");
  #board = new Board();
  #signal;
  #dealing = new AbortController();

  constructor() {
    byId("deal-games").append(
      ...Object.keys(catalogue.games).map((name) => chip("radio", "game", name, labelOf(name))),
    );
    byId("levels").append(
      chip("radio", "level", "", "Any"),
      ...catalogue.levels.map((level) => chip("radio", "level", level, level)),
    );
    this.#form.addEventListener("input", ({ target }) => {
      clearErrors(this.#form);
      edit({ deal: { ...state.deal, [target.name]: target.value } });
    });
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#dealRound(byId("deal-status"));
    });
    byId("next").addEventListener("click", () =>
      this.#dealRound(byId("board-status"), { another: state.round.game === state.deal.game }),
    );
    byId("make-sheet").addEventListener("click", () => this.#dealSheet());
    byId("sheet-size").addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      this.#dealSheet();
    });
  }

  drawForm() {
    const { game, level, year, n } = state.deal;
    const fields = this.#form.elements;
    choose(fields.game, game);
    choose(fields.level, hasLevels(game) ? level : "");
    for (const radio of fields.level) radio.disabled = radio.value && !hasLevels(game);
    setValue(fields.year, year);
    setValue(fields.n, n);
    fields.year.parentNode.hidden = !catalogue.games[game].takes_a_year;
  }

  async show(signal, onReady) {
    this.#signal = signal;
    if (state.round) {
      await this.#board.begin(signal);
      if (!signal.aborted) onReady();
    } else {
      byId("board").hidden = true;
      await this.#dealRound(byId("play-status"), { replace: true, reveals: false });
    }
  }

  /** A game that is one puzzle deals that, unless `another` is wanted. */
  #dealRound(status, { another, ...how } = {}) {
    return this.#deal(status, async (deal) => {
      const { game } = state.deal;
      const { puzzles } = await deal("Dealing", { another });
      const [{ numbers, target }] = puzzles;
      go({ round: { game, numbers: numbers.join(" "), target, moves: [] } }, how);
    });
  }

  #dealSheet() {
    return this.#deal(byId("deal-status"), async (deal) => {
      const [n, most] = [Number(state.deal.n), catalogue.most_puzzles];
      if (!Number.isInteger(n) || n < 1 || n > most) {
        throw new Refusal({ field: "n", message: `type a whole number from 1 to ${most}` });
      }
      const { puzzles, sheet } = await deal("Dealing the sheet", { n, as_sheet: true });
      const shortfall = `Your sheet has all ${puzzles.length} such puzzles that there are`;
      go({ sheet: { html: sheet, heading: puzzles.length < n ? shortfall : "Your sheet" } });
    });
  }

  /** `use` gets a function that deals as the form says. A new deal stops the one before. */
  async #deal(status, use) {
    this.#dealing.abort();
    this.#dealing = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#dealing.signal]);
    const { game, level, year } = state.deal;
    const request = { game, year, level: (hasLevels(game) && level) || null };
    const deal = (label, options) =>
      withProgress(status, { label, seconds: catalogue.most_seconds, signal }, (signal, relabel) =>
        postWithUpdates("deal", { ...request, ...options }, signal, ({ progress }) =>
          relabel(`${label}: ${progress.done} of ${progress.total}`),
        ),
      );
    clearErrors(document.querySelector("main"));
    try {
      await use(deal);
    } catch (error) {
      showFailure(error, status, {
        form: this.#form,
        retry: () => this.#deal(status, use),
        reveals: true,
      });
    }
  }
}
