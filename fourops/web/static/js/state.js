// The page's one state. Each entry of the history holds all of it.
//
//   view      "solve", "compare" or "play"
//   form      the user's edits in the puzzle's form, as form.js describes them
//   question  the form as it was last sent, which Solve and Compare answer
//   deal      the form of Play
//   round     the puzzle being played, with its moves
//   sheet     a sheet of puzzles, while it is open
//   fault     what is wrong with the link

import { addressOf, readAddress } from "./address.js";

export let state = {
  view: "solve",
  form: {},
  question: null,
  deal: { game: "24", level: "1", year: String(new Date().getFullYear()), n: "12" },
  round: null,
  sheet: null,
  fault: null,
};
let draw;

function store(change, method) {
  const previous = state;
  state = { ...state, ...change };
  history[method](state, "", state.fault ? location.href : addressOf(state));
  return previous;
}

/** A change within the view, such as a key in a field or a move. */
export function edit(change) {
  draw(store(change, "replaceState"), { restarts: false });
}

/**
 * A change that Back undoes. The view is shown afresh, even if the address stays as it is.
 * `leaves` is a last change to the entry that Back returns to.
 */
export function go(change, { replace = false, reveals = true, leaves = {} } = {}) {
  const next = { ...state, sheet: null, fault: null, ...change };
  const isNew = !replace && (next.sheet || addressOf(next) !== location.hash);
  if (isNew) store(leaves, "replaceState");
  draw(store(next, isNew ? "pushState" : "replaceState"), { restarts: true, reveals });
}

/** Back and Forward bring back one view, and leave the others as they were last seen. */
function onScreen({ form, question, deal, round, ...frame }) {
  return frame.view === "play" ? { ...frame, deal, round } : { ...frame, form, question };
}

/** `onChange(previous, how)` draws the page: now, and after each change. */
export function follow(onChange) {
  draw = onChange;
  state = history.state ?? state;
  function arrive() {
    const change = history.state ? onScreen(history.state) : readAddress(location.hash, state);
    const previous = store(change, "replaceState");
    draw(previous, { restarts: true, reveals: true });
  }
  addEventListener("popstate", arrive);
  arrive();
}
