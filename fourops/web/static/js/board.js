// The table of the Play view. The server judges every move, and this draws the board that it sends.

import { post, Refusal } from "./api.js";
import { catalogue } from "./catalogue.js";
import { announce, button, byId, html } from "./dom.js";
import { clearErrors, showBesideField, showFailure } from "./errors.js";
import { withProgress } from "./progress.js";
import { asNumber, asSwitch } from "./question.js";
import { edit, state } from "./state.js";
import { stepItems, withBars } from "./steps.js";
import { inPlainWords, showValue } from "./wording.js";

const SECONDS_FOR_A_MOVE = 5;

export class Board {
  #element = byId("board");
  #board;
  #signal;
  // What has been picked for the next move: the place of a tile, and a key.
  #place = null;
  #key = null;

  constructor() {
    const onClick = (id, change) => byId(id).addEventListener("click", () => this.#play(change()));
    onClick("undo", () => ({
      moves: state.round.moves.slice(0, state.round.declared ? undefined : -1),
    }));
    onClick("hint", () => ({ hint: "true" }));
    onClick("declare", () => ({ declared: String(this.#place) }));
    onClick("follow", () => ({ moves: this.#board.advice.moves }));
    byId("typing").addEventListener("input", () => clearErrors(byId("typing")));
    byId("typing").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#play({}, { typed: byId("typed").value });
    });
    this.#element.addEventListener("keydown", (event) => this.#press(event));
  }

  /** Shows the state's round. */
  async begin(signal) {
    this.#signal = signal;
    byId("typed").value = "";
    try {
      this.#show(await this.#ask(state.round, {}, byId("play-status")));
      announce(`Make ${this.#board.target} from ${this.#board.numbers.join(", ")}`);
    } catch (error) {
      if (signal.aborted) return;
      this.#element.hidden = true;
      showFailure(error, byId("play-status"), { retry: () => this.#beginAgain() });
    }
  }

  #beginAgain() {
    clearErrors(byId("playing"));
    this.begin(this.#signal);
  }

  async #ask({ hint, declared, ...round }, move, status) {
    const seconds = hint || declared ? catalogue.default_seconds : SECONDS_FOR_A_MOVE;
    const options = { advise: asSwitch(hint), declared: asNumber(declared), timeout: seconds };
    const label = hint ? "Looking for a hint" : "Waiting for the server";
    const signal = this.#signal;
    this.#element.ariaBusy = "true";
    try {
      return await withProgress(status, { label, seconds, signal }, (signal) =>
        post("play", { ...round, ...options, ...move }, signal),
      );
    } finally {
      // Another round may have begun meanwhile, and be waiting too.
      if (signal === this.#signal) this.#element.ariaBusy = null;
    }
  }

  /** Changes the round, or makes a move in it. If the server refuses, the round stays as it was. */
  async #play(change, move = {}) {
    if (this.#element.ariaBusy) return;
    clearErrors(this.#element);
    const round = { ...state.round, hint: null, declared: null, ...change };
    try {
      const board = await this.#ask(round, move, byId("board-status"));
      edit({ round: { ...round, moves: board.moves } });
      if (byId("typed").value === move.typed) byId("typed").value = "";
      this.#show(board);
      if (board.advice) byId("advice").focus();
    } catch (error) {
      if (error.status !== 422) {
        showFailure(error, byId("board-status"), {
          retry: () => this.#play(change, move),
          reveals: true,
        });
      } else if ("typed" in move) {
        showBesideField(byId("typing"), new Refusal({ field: "typed", message: error.message }));
      } else {
        this.#pick(this.#place, null, error.message);
      }
    }
  }

  #press(event) {
    if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = this.#board.keys.find(({ name }) => name === event.key);
    if (!key) return;
    event.preventDefault();
    this.#tapKey(key);
  }

  #tapTile(place) {
    if (this.#element.ariaBusy || this.#isOver) return;
    if (this.#key && place !== this.#place) {
      this.#play({}, { key: this.#key.name, tiles: [this.#place, place] });
    } else {
      this.#pick(place === this.#place ? null : place, null);
    }
  }

  #tapKey(key) {
    if (this.#element.ariaBusy || this.#isOver) return;
    if (this.#place === null) this.#pick(null, null, "pick a tile first");
    else if (key.arity === 1) this.#play({}, { key: key.name, tiles: [this.#place] });
    else this.#pick(this.#place, key === this.#key ? null : key);
  }

  get #isOver() {
    return this.#board.is_won || Boolean(state.round.declared);
  }

  #show(board) {
    this.#board = board;
    const { target, tiles, keys, lines, latest, advice, is_won } = board;
    const hadFocus = this.#element.contains(document.activeElement);
    byId("goal").replaceChildren("Make ", html("b", {}, showValue(target)));
    byId("play-rules").textContent = board.plain_rules.join(" ");
    byId("tiles").replaceChildren(
      ...tiles.map(({ text, is_result }, place) => {
        const kind = is_won && place === latest ? "winning" : is_result && "result";
        return button(withBars(text), () => this.#tapTile(place), { class: kind });
      }),
    );
    byId("operators").replaceChildren(
      ...keys.map((key) => {
        const kind = key.sign.length > 1 && "worded";
        const attributes = { "aria-label": key.spoken, title: key.spoken, class: kind };
        return button(key.sign, () => this.#tapKey(key), attributes);
      }),
    );
    byId("moves").replaceChildren(...stepItems(lines));
    byId("moves").parentNode.hidden = !lines.length;
    byId("advice").hidden = !advice;
    byId("advice-text").replaceChildren(...withBars(advice?.text ?? ""));
    byId("follow").hidden = !advice?.moves;
    byId("follow").textContent = advice?.moves?.length < lines.length ? "Go back" : "Play it";
    byId("undo").ariaDisabled = String(!lines.length && !this.#isOver);
    byId("next").classList.toggle("primary", this.#isOver);
    this.#element.classList.toggle("over", this.#isOver);
    this.#element.classList.toggle("won", is_won);
    this.#element.hidden = false;
    this.#pick(latest, null);
    if (!hadFocus) return;
    // The button that had the focus may have gone.
    if (this.#isOver) byId("next").focus();
    else if (
      !this.#element.contains(document.activeElement) ||
      !document.activeElement.offsetParent
    ) {
      byId("tiles").children[latest ?? 0].focus();
    }
  }

  #pick(place, key, refusal) {
    [this.#place, this.#key] = [place, key];
    const { tiles, keys, latest, remark } = this.#board;
    const tile = tiles[place];
    tiles.forEach((_, at) => (byId("tiles").children[at].ariaPressed = String(at === place)));
    keys.forEach((each, at) => {
      if (each.arity === 2) byId("operators").children[at].ariaPressed = String(each === key);
    });
    byId("declare").hidden = !tile?.is_answer;
    byId("declare").replaceChildren("Declare ", ...withBars(tile?.text ?? ""));
    let prompt = tile ? `${tile.text} … now pick an operator.` : "Pick a tile.";
    if (key) prompt = `${tile.text} ${key.sign} … now pick another tile.`;
    else if (remark && place === latest) prompt = remark;
    byId("prompt").replaceChildren(...withBars(refusal ? inPlainWords(refusal) : prompt));
    byId("prompt").classList.toggle("refused", Boolean(refusal));
  }
}
