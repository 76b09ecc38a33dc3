// The address holds the part of the state that is on the screen, as in
// #solve?numbers=3+3+8+8&target=24.

import { catalogue } from "./catalogue.js";

const OF_COMPARE = ["backends", "variants", "count"];
const OF_PLAY = ["game", "level", "year", "numbers", "target", "move", "hint", "declared"];
// In an address a + stands for a space, but not in these.
const OF_SIGNS = ["ops", "stock"];

class LinkFault extends Error {}

export function addressOf({ view, form, question, deal, round }) {
  let fields = question ?? { ...form, numbers: null, target: null };
  if (view === "play") fields = { game: deal.game, level: deal.level || null, ...round };
  const pairs = Object.entries(fields)
    .filter(([name, value]) => value != null && (view !== "solve" || !OF_COMPARE.includes(name)))
    .flatMap(([name, value]) =>
      name === "moves" ? value.map((move) => ["move", move]) : [[name, value]],
    );
  return pairs.length ? `#${view}?${new URLSearchParams(pairs)}` : `#${view}`;
}

/** What a link changes in the state. Whether its values make a puzzle is for the server to say. */
export function readAddress(hash, state) {
  const [name, ...query] = hash.slice(1).split("?");
  const view = name.toLowerCase() || "solve";
  const pairs = new URLSearchParams(query.join("?"));
  try {
    if (!["solve", "compare", "play"].includes(view)) {
      throw new LinkFault(`there is no view '${name}'`);
    }
    const change = view === "play" ? readRound(pairs, state.deal) : readPuzzle(pairs);
    return { ...change, view, sheet: null, fault: null };
  } catch (error) {
    if (!(error instanceof LinkFault)) throw error;
    return { sheet: null, fault: `This link cannot be read: ${error.message}.` };
  }
}

function fieldsOf(pairs, names) {
  for (const name of pairs.keys()) {
    if (!names.includes(name)) throw new LinkFault(`this view has no setting '${name}'`);
    if (name !== "move" && pairs.getAll(name).length > 1) {
      throw new LinkFault(`it gives '${name}' twice`);
    }
  }
  const { game, ...fields } = Object.fromEntries(pairs);
  if (game && !Object.hasOwn(catalogue.games, game.toLowerCase())) {
    throw new LinkFault(`there is no game '${game}'`);
  }
  return game ? { game: game.toLowerCase(), ...fields } : fields;
}

function readPuzzle(pairs) {
  const rules = catalogue.rules.map((rule) => rule.name);
  const names = ["game", "numbers", "target", "distinct", "timeout", ...rules, ...OF_COMPARE];
  const form = fieldsOf(pairs, names);
  for (const name of OF_SIGNS) if (form[name]) form[name] = form[name].replaceAll(" ", "+");
  if (form.backends) {
    const listed = form.backends.split(",");
    const isPlain = (name) => [...catalogue.backends, ...catalogue.more_backends].includes(name);
    const variants = [...listed.filter((name) => !isPlain(name)), form.variants].filter(Boolean);
    form.backends = listed.filter(isPlain).join();
    form.variants = variants.join(", ") || null;
  }
  return { form, question: "numbers" in form || "target" in form ? form : null };
}

function readRound(pairs, deal) {
  const fields = fieldsOf(pairs, OF_PLAY);
  const { game = "24", year = deal.year, numbers, target, hint, declared } = fields;
  const level = fields.level ?? (fields.game ? "" : deal.level);
  if (level && !catalogue.levels.map(String).includes(level)) {
    throw new LinkFault(`there is no level '${level}'`);
  }
  const moves = pairs.getAll("move");
  const isDealt = numbers || target || moves.length;
  return {
    deal: { ...deal, game, level, year },
    round: isDealt ? { game, numbers, target, moves, hint, declared } : null,
  };
}
