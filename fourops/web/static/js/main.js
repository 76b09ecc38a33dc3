// Starts the page, and shows the view that the address names.

import { addressOf, go, readAddress } from "./address.js";
import { getCatalogue } from "./api.js";
import { showComparison } from "./compare.js";
import { byId } from "./dom.js";
import { showFailure } from "./errors.js";
import { learnOperators } from "./operators.js";
import { Play } from "./play.js";
import { PuzzleForm } from "./puzzle-form.js";
import { showAnswer } from "./solve.js";
import { labelOf } from "./wording.js";

function showOnly(view) {
  for (const part of document.querySelectorAll("[data-views]")) {
    part.hidden = !part.dataset.views.split(" ").includes(view);
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
  byId("heading").textContent = labelOf(view);
}

function start(catalogue) {
  learnOperators(catalogue);
  const form = new PuzzleForm(catalogue);
  const play = new Play(catalogue);
  const views = {
    solve: (state, signal) => showAnswer(form, catalogue, state, signal),
    compare: (state, signal) => showComparison(form, state, signal),
    play: (state, signal) => play.show(state, signal),
  };
  const linkTo = (view) => document.querySelector(`nav [data-view=${view}]`);
  let view;
  let leaving = new AbortController();

  function follow() {
    // Closing its connections stops the last view's work on the server.
    leaving.abort();
    leaving = new AbortController();
    const { view: named, state } = readAddress();
    view = Object.hasOwn(views, named) ? named : "solve";
    showOnly(view);
    document.title = [state.numbers, labelOf(view), "fourops"].filter(Boolean).join(" · ");
    // Each view is found again as it was left, and Solve and Compare share their puzzle.
    for (const each of view === "play" ? ["play"] : ["solve", "compare"])
      linkTo(each).href = addressOf(each, state);
    if (view !== "play") form.fill(state);
    views[view](state, leaving.signal);
  }

  form.element.addEventListener("input", () => {
    for (const each of ["solve", "compare"]) linkTo(each).href = addressOf(each, form.state(each));
  });
  form.element.addEventListener("submit", (event) => {
    event.preventDefault();
    // Even when empty, `numbers` tells a question from a first visit.
    const state = form.state(view);
    go(view, { ...state, numbers: state.numbers ?? "" });
    // On a phone the answer is below the form.
    if (!form.element.querySelector(".error") && byId(view).offsetTop > form.element.offsetTop) {
      byId(view).scrollIntoView();
    }
  });
  addEventListener("hashchange", follow);
  byId("version").textContent = `fourops ${catalogue.version}`;
  follow();
}

getCatalogue().then(start, (error) => {
  showFailure(error, document.querySelector("main"), { retry: () => location.reload() });
});
