// Shows what went wrong: beside the field at fault if there is one, and else in a notice.

import { Refusal } from "./api.js";
import { button, html } from "./dom.js";
import { Cancelled } from "./progress.js";
import { inPlainWords } from "./wording.js";

export function clearErrors(scope) {
  for (const error of scope.querySelectorAll(".field > .error, .failure")) error.remove();
  for (const control of scope.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-errormessage");
  }
}

/** Whether the form has the refusal's field, and so shows it. */
export function showBesideField(form, refusal) {
  const fields = [form, ...form.querySelectorAll("[data-field]")];
  const field = refusal.field && fields.find((each) => each.dataset.field === refusal.field);
  if (!field || field.closest("[hidden]")) return false;
  clearErrors(form);
  const id = `${form.id}-error`;
  field.append(html("p", { id, class: "error", role: "alert" }, inPlainWords(refusal.message)));
  field.closest("details")?.setAttribute("open", "");
  const control =
    field.querySelector("input:not([type=radio], [type=checkbox]), select") ??
    field.querySelector("input");
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-errormessage", id);
  control.focus();
  return true;
}

/** For work that ended with no answer. Work that the view has left behind ends in silence. */
export function showFailure(error, place, { form, retry, reveals } = {}) {
  if (error.name === "AbortError") return;
  const isCancelled = error instanceof Cancelled;
  if (!isCancelled && !(error instanceof Refusal)) throw error;
  if (form && showBesideField(form, error)) return;
  const again = retry && button("Try again", retry);
  const text = isCancelled ? "Cancelled before there was an answer." : inPlainWords(error.message);
  place.append(html("div", { class: "notice failure", role: "alert" }, html("p", {}, text), again));
  if (reveals) place.lastChild.scrollIntoView({ block: "nearest" });
  // The Cancel button has gone, and took the focus with it.
  if (isCancelled) again?.focus();
}
