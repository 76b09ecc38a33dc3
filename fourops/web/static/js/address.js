// The address holds the part of the state that is on the screen, as in
// #solve?numbers=3+3+8+8&target=24.

import { catalogue } from "./catalogue.js";
import { fieldNames, fieldsOf } from "./form.js";

const OF_PLAY = ["game", "level", "year", "numbers", "target", "move", "hint", "declared"];
// In an address a + stands for a space, but not in these.
const OF_SIGNS = ["ops", "stock"];

class LinkFault extends Error {}

export function addressOf({ view, form, question, deal, round }) {
  // Even when empty, `numbers` tells a question from a first visit.
  const shown = question
    ? { ...question, numbers: question.numbers ?? "" }
    : { ...form, numbers: null, target: null };
  const pairs = Object.entries(view === "play" ? fieldsOfPlay(deal, round) : fieldsOf(shown, view))
    .filter(([, value]) => value != null)
    .flatMap(([name, value]) =>
      name === "moves" ? value.map((move) => ["move", move]) : [[name, value]],
    );
  return pairs.length ? `#${view}?${new URLSearchParams(pairs)}` : `#${view}`;
}

function fieldsOfPlay({ game, level, year }, round) {
  const hasYear = catalogue.games[round?.game ?? game].takes_a_year;
  return { game, level: level || null, year: hasYear ? year : null, ...round };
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

function readFields(pairs, names) {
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
  const form = readFields(pairs, fieldNames());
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
  const fields = readFields(pairs, OF_PLAY);
  const { game = "24", numbers, target, hint, declared } = fields;
  const digits = catalogue.games[game].takes_a_year && numbers?.replaceAll(" ", "");
  const year = fields.year ?? (/^\d{4}$/.test(digits) ? digits : deal.year);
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
