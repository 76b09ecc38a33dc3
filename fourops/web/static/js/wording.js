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
  "z3:model=textbook": "z3 (textbook)",
  "cpsat:model=textbook": "CP-SAT (textbook)",
};

const MEANINGS_OF_A_COUNT = {
  algebraic: "solutions that are rearranged, as 2 + 3 and 3 + 2 are, count as one",
  written: "solutions that read differently, as 2 + 3 and 3 + 2 do, count apart",
  essential:
    "solutions that are rearranged, or differ only in an idle part such as × 1, count as one",
};
const MOST_DECIMALS = 20;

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
    .replace("cannot be ''", "cannot be empty")
    .replace(/^\w+(?= cannot be| must | does not )/, labelOf)
    .replace(/('[^']*')|; (\w)/g, (_, quote, letter) => quote ?? `. ${letter.toUpperCase()}`);
  return `${capitalised(text)}.`;
}

export const showValue = (value) => String(value).replaceAll("-", "−");

/** For a fraction, the words that give it as a decimal too: to two places, or three digits below 1. */
export function asDecimal(value) {
  const [top, bottom] = value.replace("-", "").split("/").map(BigInt);
  if (!bottom) return "";
  let [places, scale] = [2, 100n];
  for (; top * scale < 100n * bottom; scale *= 10n) if (++places > MOST_DECIMALS) return "";
  const rounded = (2n * top * scale + bottom) / (2n * bottom);
  const decimals = `.${String(rounded % scale).padStart(places, "0")}`.replace(/\.?0*$/, "");
  const about = (top * scale) % bottom ? "about " : "";
  return ` (${about}${value.startsWith("-") ? "−" : ""}${showCount(rounded / scale)}${decimals})`;
}

export const showCount = (count) => BigInt(count).toLocaleString("en");

export function plural(count, noun) {
  return `${showCount(count)} ${noun}${BigInt(count) === 1n ? "" : "s"}`;
}

export function meaningOfCount(distinct = "algebraic") {
  return `“Distinct” is ${distinct}: ${MEANINGS_OF_A_COUNT[distinct]}.`;
}

export function showSeconds(seconds) {
  const figure = (value) => Number(value.toPrecision(3));
  return seconds < 1 ? `${figure(seconds * 1000)} ms` : `${figure(seconds)} s`;
}

/** A written number without the brackets that a negative or fractional one has in ASCII. */
export const bare = (text) => text.replace(/^\((.*)\)$/, "$1");

export const showLeaf = (text) => showValue(bare(text));
