// Shows the state's `sheet`, to print or to keep. Closing it is going back.

import { byId, download } from "./dom.js";
import { state } from "./state.js";

const dialog = byId("sheet");
// A browser prints only as much of a frame as is in view, so its own Print gets this copy.
const printed = byId("printed").attachShadow({ mode: "open" });
const frame = () => dialog.querySelector("iframe");

dialog.addEventListener("close", () => state.sheet && history.back());
byId("close-sheet").addEventListener("click", () => dialog.close());
byId("print-sheet").addEventListener("click", () => frame().contentWindow.print());
byId("save-sheet").addEventListener("click", () => {
  download("sheet.html", new Blob([state.sheet.html], { type: "text/html" }));
});

export function drawSheet() {
  if (!state.sheet) dialog.close();
  if (!state.sheet || dialog.open) return;
  byId("sheet-heading").textContent = state.sheet.heading;
  // A new frame for each sheet, as a second page in the old one would enter the history.
  const fresh = frame().cloneNode();
  fresh.srcdoc = state.sheet.html;
  // Keys that are pressed in the frame never reach the dialog.
  fresh.addEventListener("load", () =>
    fresh.contentDocument.addEventListener(
      "keydown",
      ({ key }) => key === "Escape" && dialog.close(),
    ),
  );
  frame().replaceWith(fresh);
  const copy = new DOMParser().parseFromString(state.sheet.html, "text/html");
  printed.replaceChildren(copy.querySelector("style"), copy.body);
  dialog.showModal();
}
