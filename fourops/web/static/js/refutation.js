// "No solution": its certificate and its theorem, and the nearest miss.

import { post, postForFile } from "./api.js";
import { button, download, html } from "./dom.js";
import { showFailure } from "./errors.js";
import { followUp } from "./follow-up.js";
import { withProgress } from "./progress.js";
import { solutionInFull } from "./solution.js";
import { asDecimal, inPlainWords, showValue } from "./wording.js";

const CERTIFICATE = {
  route: "certificate",
  name: "certificate.json",
  about: "A certificate is a proof in a file. Check it with ",
  checker: "fourops verify",
};
const THEOREM = {
  route: "theorem",
  name: "no_solution.v",
  about: "The theorem is for the proof assistant Coq, which has not seen it yet. Check it with ",
  checker: "coqc",
};

export function proofOffers(puzzle, { no_certificate, no_theorem }, signal) {
  if (no_certificate) {
    return [
      html("p", { class: "notice" }, inPlainWords(`there is no certificate, as ${no_certificate}`)),
    ];
  }
  const files = no_theorem ? [CERTIFICATE] : [CERTIFICATE, THEOREM];
  return files.flatMap((file) => fileOffer(file, puzzle, signal));
}

function fileOffer({ route, name, about, checker }, puzzle, signal) {
  const status = html("div");
  const save = button(`Download the ${route}`, async () => {
    if (save.ariaDisabled) return;
    save.ariaDisabled = "true";
    status.replaceChildren();
    try {
      const work = { label: `Building the ${route}`, seconds: puzzle.timeout, signal };
      const request = { ...puzzle, distinct: undefined };
      download(
        name,
        await withProgress(status, work, (signal) => postForFile(route, request, signal)),
      );
    } catch (error) {
      showFailure(error, status);
    }
    save.ariaDisabled = null;
  });
  const help = html("p", { class: "help" }, about, html("code", {}, `${checker} ${name}`), ".");
  return [html("div", { class: "notice" }, save, help), status];
}

export function nearestMissCard(puzzle, { timeout, signal }, prefer) {
  const heading = html("h2", {}, "Nearest miss");
  const [body, status] = [html("div"), html("div")];

  function load() {
    return followUp(
      status,
      { label: "Looking for the nearest miss", timeout, signal },
      async (seconds, signal) => {
        const request = { ...puzzle, closest: true, trees: true, timeout: seconds };
        let { closest, message } = await post("solve", { ...request, prefer }, signal);
        if (!closest && prefer) ({ closest, message } = await post("solve", request, signal));
        if (closest) {
          const { value, distance } = closest;
          heading.textContent = `Nearest miss: ${showValue(value)}${asDecimal(value)}, off by ${distance}${asDecimal(distance)}`;
          body.replaceChildren(solutionInFull(closest.tree));
        } else if (!message) {
          body.replaceChildren("These numbers make nothing at all under these rules.");
        }
        return message;
      },
    );
  }

  return {
    card: html("section", { class: "card", "aria-label": "Nearest miss" }, heading, body, status),
    load,
  };
}
