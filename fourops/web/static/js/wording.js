// Names, numbers and messages as people read them.

const LABELS = {
  make10: "Make 10",
  nctm: "NCTM",
  ops: "Operators",
  unary: "Unary operators",
  concat: "Join digits",
  timeout: "Time limit",
  n: "Puzzles on a sheet",
  cpsat: "CP-SAT",
  z3: "z3",
  sat: "MiniSat",
  "z3:model=textbook": "z3, textbook",
  "cpsat:model=textbook": "CP-SAT, textbook",
};

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The label of a game, a rule, a back end or another keyword. */
export function labelOf(name) {
  if (Object.hasOwn(LABELS, name)) return LABELS[name];
  return name.includes(":") ? name : capitalised(name.replace(/[-_]/g, " "));
}

/** A message of the library as sentences, with each keyword as the label of its field. */
export function inPlainWords(message) {
  const text = message
    // The page has no such fields.
    .replace(/; (raise|choose another|use) `(memory|backend)\b.*/, "")
    .replace(/=(True|False)`/g, (_, value) => `=${value === "True" ? "on" : "off"}\``)
    .replace(
      /`(\w+)(?:="?([^`"]*)"?)?`/g,
      (_, name, value) => `“${labelOf(name)}${value ? `: ${value}` : ""}”`,
    )
    .replace(/^\w+(?= cannot be| must | does not )/, labelOf)
    .replace(/('[^']*')|; (\w)/g, (_, quote, letter) => quote ?? `. ${letter.toUpperCase()}`);
  return `${capitalised(text)}.`;
}

export const showValue = (value) => String(value).replaceAll("-", "−");

/** For a fraction, the words that give it as a decimal too. */
export function roughly(value) {
  const [top, bottom] = value.split("/").map(Number);
  const quotient = top / bottom;
  if (!Number.isFinite(quotient) || !quotient) return "";
  const digits =
    Math.abs(quotient) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
  return ` (about ${showValue(quotient.toLocaleString("en", digits))})`;
}

export function plural(count, noun) {
  return `${BigInt(count).toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function showSeconds(seconds) {
  const figure = (value) => Number(value.toPrecision(3));
  return seconds < 1 ? `${figure(seconds * 1000)} ms` : `${figure(seconds)} s`;
}

/** A written number without the brackets that a negative or fractional one has in ASCII. */
export const bare = (text) => text.replace(/^\((.*)\)$/, "$1");

export const showLeaf = (text) => showValue(bare(text));
