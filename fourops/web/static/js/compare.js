// The Compare view: the back ends on one puzzle, each shown as soon as it ends.

import { postWithUpdates } from "./api.js";
import { catalogue } from "./catalogue.js";
import { timeChart } from "./chart.js";
import { announce, byId, html } from "./dom.js";
import { showFailure } from "./errors.js";
import { withProgress } from "./progress.js";
import { ask, asSwitch, readQuestion, showRefusal } from "./question.js";
import { state } from "./state.js";
import { rulesOf, statement } from "./statement.js";
import { welcome } from "./welcome.js";
import { inPlainWords, labelOf, meaningOfCount, showCount, showSeconds } from "./wording.js";

const VERDICTS = {
  solved: "Solved",
  unsolvable: "No solution",
  unknown: "Unknown",
  unfinished: "Count unfinished",
  unsupported: "Not supported",
  error: "Failed",
};
const EXAMPLES = [
  ["Find the one solution", { numbers: "3 3 8 8", target: "24" }],
  ["Count them all", { numbers: "1 2 3 4 5", target: "10", count: true }],
  ["Show that there is none", { numbers: "2 3 5 7 9 10", target: "9973" }],
  [
    "Three models for z3",
    { numbers: "2 3 5 7", target: "997", backends: "z3,z3:model=textbook,z3:model=steps" },
  ],
];

const statusOf = ({ status, complete }) =>
  status === "solved" && !complete ? "unfinished" : status;

/** In the order in which the server starts them. */
function backendsOf({ backends = catalogue.backends.join(), variants }) {
  const names = new Set(`${backends},${variants ?? ""}`.split(/[\s,]+/).filter(Boolean));
  return [...names].sort((one, other) => (other === "search") - (one === "search"));
}

function countOf({ count, complete }) {
  return count === null ? "–" : `${complete ? "" : "≥ "}${showCount(count)}`;
}

function rowOf(name, result, absence) {
  const heading = html("th", { scope: "row" }, labelOf(name));
  if (!result) return html("tr", {}, heading, html("td", { colspan: 3, class: "help" }, absence));
  const detail = result.message
    ? inPlainWords(result.message)
    : html("code", {}, result.solutions[0]);
  return html(
    "tr",
    {},
    heading,
    html(
      "td",
      {},
      html("span", { class: `badge ${statusOf(result)}` }, VERDICTS[statusOf(result)]),
      html("p", { class: "help" }, detail),
    ),
    html("td", {}, countOf(result)),
    html("td", {}, wasRun(result) ? showSeconds(result.seconds) : "–"),
  );
}

const wasRun = (result) => !["unsupported", "error"].includes(result.status);

function conclusion({ agree, results }) {
  if (agree === null) return "Too few back ends finished to compare";
  if (!agree) return "The back ends disagree";
  return results.every((each) => each.complete)
    ? "The back ends agree"
    : "Those that finished agree";
}

function whoFinished({ results }) {
  const names = (isComplete) =>
    results
      .filter((each) => wasRun(each) && each.complete === isComplete)
      .map((each) => labelOf(each.backend))
      .join(", ");
  return (
    names(false) &&
    html("p", {}, `Finished: ${names(true) || "none"}. Did not finish: ${names(false)}.`)
  );
}

function difference({ found_by, missed_by, solutions }) {
  return html(
    "p",
    { class: "error" },
    `${labelOf(missed_by)} misses what ${labelOf(found_by)} found: ${solutions.join(", ")}`,
  );
}

async function compare(place, reading, puzzle, signal) {
  const backends = backendsOf(state.question);
  const count = asSwitch(state.question.count);
  const results = new Map();
  const heading = html("h2", {}, "Running the back ends");
  const [status, rows] = [html("div", { class: "stack" }), html("tbody")];
  const columns = ["Back end", "Verdict", "Count", "Time"].map((name) =>
    html("th", { scope: "col" }, name),
  );
  const table = html("table", {}, html("thead", {}, html("tr", {}, columns)), rows);
  const card = html(
    "section",
    { class: "card" },
    statement(reading.numbers, reading.target),
    heading,
    html("div", { class: "scrolls" }, table),
    count && html("p", { class: "help" }, meaningOfCount(puzzle.distinct)),
    status,
    rulesOf(reading),
  );
  const chart = html("section", { class: "card", hidden: true });

  function draw({ isOver = false } = {}) {
    const atWork = backends.filter((name) => !results.has(name)).slice(0, catalogue.cores);
    const absence = (name) =>
      isOver ? "No verdict" : atWork.includes(name) ? "Working…" : "Waiting";
    rows.replaceChildren(...backends.map((name) => rowOf(name, results.get(name), absence(name))));
    const timed = backends
      .map((name) => results.get(name))
      .filter((result) => result && wasRun(result));
    chart.hidden = !timed.length;
    if (chart.hidden) return;
    const note = "The scale is logarithmic. Loading a solver is no part of its time.";
    chart.replaceChildren(
      html("h2", {}, "Time"),
      timeChart(timed),
      html("p", { class: "help" }, note),
    );
  }

  function onUpdate({ finished }) {
    results.set(finished.backend, finished);
    announce(`${labelOf(finished.backend)}: ${VERDICTS[statusOf(finished)]}`);
    draw();
  }

  place.replaceChildren(card, chart);
  draw();
  try {
    const request = { ...puzzle, backends, count };
    const turns = Math.ceil(backends.length / catalogue.cores);
    const [seconds, extra] = [turns * puzzle.timeout, turns * catalogue.seconds_to_load];
    const work = { label: "Comparing", seconds, extra, signal };
    const comparison = await withProgress(status, work, (signal) =>
      postWithUpdates("compare", request, signal, onUpdate),
    );
    heading.textContent = conclusion(comparison);
    status.append(whoFinished(comparison), ...comparison.differences.map(difference));
    announce(heading.textContent);
  } catch (error) {
    if (error.field) throw error;
    heading.textContent = "The comparison did not finish";
    draw({ isOver: true });
    showFailure(error, status, { retry: () => ask() });
  }
}

export async function showComparison(signal, onReady) {
  const place = byId("comparison");
  if (!state.question) {
    const text =
      "A back end is a way to solve puzzles. z3 and CP-SAT are constraint solvers, and Search tabulates values. Each runs in a process of its own.";
    place.replaceChildren(welcome("compare", "Race the solvers", text, EXAMPLES));
    return;
  }
  const waiting = html("div", { class: "waiting" });
  place.replaceChildren(waiting);
  try {
    const { reading, puzzle } = await readQuestion(waiting, signal);
    onReady();
    await compare(place, reading, puzzle, signal);
  } catch (error) {
    if (!signal.aborted) showRefusal(error, place);
  }
}
