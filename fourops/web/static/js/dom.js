// Builds elements. Text only ever enters the page as text nodes, never as markup.

function builder(namespace) {
  return (name, attributes = {}, ...children) => {
    const element = document.createElementNS(namespace, name);
    for (const [key, value] of Object.entries(attributes)) {
      if (typeof value === "function") element.addEventListener(key.replace(/^on/, ""), value);
      else if (value === true) element.setAttribute(key, "");
      else if (value !== false && value != null) element.setAttribute(key, value);
    }
    element.append(...children.flat(Infinity).filter((child) => child || child === 0));
    return element;
  };
}

export const html = builder("http://www.w3.org/1999/xhtml");
export const svg = builder("http://www.w3.org/2000/svg");
export const mathml = builder("http://www.w3.org/1998/Math/MathML");

export const byId = (id) => document.getElementById(id);

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/** A radio button or a checkbox that looks like a pill. */
export function chip(type, name, value, label) {
  return html(
    "label",
    { class: "chip" },
    html("input", { type, name, value }),
    html("span", {}, label),
  );
}

export function choose(radios, value) {
  for (const radio of radios) radio.checked = radio.value === value;
}

/** Setting a field's value moves its caret, so that is done only if it differs. */
export function setValue(field, value) {
  if (field.value !== value) field.value = value;
}

/** Scrolls to the element and gives it the focus, unless it starts in the top half of the screen. */
export function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (top >= 0 && top < innerHeight / 2) return;
  element.scrollIntoView();
  element.focus({ preventScroll: true });
}

/** Says something to a screen reader. */
export function announce(text) {
  byId("announcer").textContent = text;
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
