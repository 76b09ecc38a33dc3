// Starts the page, and draws it from the state.

import { addressOf } from "./address.js";
import { getCatalogue } from "./api.js";
import { catalogue } from "./catalogue.js";
import { showComparison } from "./compare.js";
import { byId, reveal } from "./dom.js";
import { clearErrors, showFailure } from "./errors.js";
import { Play } from "./play.js";
import { withProgress } from "./progress.js";
import { PuzzleForm } from "./puzzle-form.js";
import { switchTo } from "./question.js";
import { drawSheet } from "./sheet.js";
import { showAnswer } from "./solve.js";
import { follow, state } from "./state.js";
import { labelOf } from "./wording.js";

const main = document.querySelector("main");
const tabs = document.querySelectorAll("nav a");

function drawFrame() {
  const { view, fault, question, round } = state;
  for (const part of document.querySelectorAll("[data-views]")) {
    part.hidden = Boolean(fault) || !part.dataset.views.split(" ").includes(view);
  }
  for (const tab of tabs) {
    tab.ariaCurrent = tab.dataset.view === view && !fault ? "page" : null;
    tab.href = addressOf({ ...state, view: tab.dataset.view });
  }
  Object.assign(byId("link-fault"), { hidden: !fault, textContent: fault });
  byId("heading").textContent = labelOf(view);
  const numbers = (view === "play" ? round : question)?.numbers;
  document.title = [numbers, labelOf(view), "fourops"].filter(Boolean).join(" · ");
}

function openTab(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { view } = event.currentTarget.dataset;
  switchTo(view);
  byId(view === "play" ? "playing" : "puzzle").focus({ preventScroll: true });
}

function start() {
  const form = new PuzzleForm();
  const play = new Play();
  const views = {
    solve: showAnswer,
    compare: showComparison,
    play: (signal, onReady) => play.show(signal, onReady),
  };
  const places = { solve: "answer", compare: "comparison", play: "playing" };
  let leaving = null;

  for (const tab of tabs) tab.addEventListener("click", openTab);
  byId("version").textContent = `fourops ${catalogue.version}`;
  follow((previous, { restarts, reveals }) => {
    drawFrame();
    form.draw();
    play.drawForm();
    drawSheet();
    const isUnderSheet =
      (state.sheet || previous.sheet) && addressOf(state) === addressOf(previous);
    if (!restarts || (leaving && isUnderSheet)) return;
    // Closing its connections stops the last view's work on the server.
    leaving?.abort();
    leaving = new AbortController();
    clearErrors(main);
    const { view, fault } = state;
    if (!fault) views[view](leaving.signal, () => reveals && reveal(byId(places[view])));
  });
}

withProgress(main, { label: "Loading" }, getCatalogue).then(
  (offered) => {
    Object.assign(catalogue, offered);
    start();
  },
  (error) => showFailure(error, main, { retry: () => location.reload() }),
);
