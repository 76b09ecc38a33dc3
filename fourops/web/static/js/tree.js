// A tree as a picture: the result at the top, and the given numbers at the ends of its branches.

import { catalogue } from "./catalogue.js";
import { html, svg } from "./dom.js";
import { withBars } from "./steps.js";
import { showLeaf, showValue } from "./wording.js";

const LEVEL_HEIGHT = 66;
const BOX_HEIGHT = 28;
const OPERATOR_DROP = 26;
const GAP = 10;
const SMALLEST_SCALE = 0.7;

const barred = (digits) => svg("tspan", { class: "repeats" }, digits);

/** Each node gets a column as wide as its own box or its operands' columns, whichever is wider. */
function measure(node) {
  const label = node.operator ? showValue(node.value) : showLeaf(node.text);
  const boxWidth = Math.max(32, 14 + 10.5 * label.length);
  const operands = (node.operands ?? []).map(measure);
  const below = operands.reduce((sum, each) => sum + each.width, 0);
  const levels = Math.max(0, ...operands.map((each) => each.levels + 1));
  return { node, label, boxWidth, operands, below, levels, width: Math.max(boxWidth + GAP, below) };
}

function draw(column, left, y, branches, shapes) {
  const { node, label, boxWidth, width } = column;
  let next = left + (width - column.below) / 2;
  const ends = column.operands.map((operand) => {
    next += operand.width;
    return draw(operand, next - operand.width, y + LEVEL_HEIGHT, branches, shapes);
  });
  const middle = ends.length ? (ends[0] + ends.at(-1)) / 2 : left + width / 2;
  const half = (boxWidth + GAP) / 2;
  const x = Math.min(Math.max(middle, left + half), left + width - half);
  if (node.operator) {
    const joint = y + OPERATOR_DROP;
    branches.push(
      ends.map((end) =>
        svg("path", { d: `M${x} ${joint}Q${end} ${joint} ${end} ${y + LEVEL_HEIGHT}` }),
      ),
    );
    const sign = svg("text", { x, y: joint }, catalogue.operators[node.operator].sign);
    shapes.push(svg("g", { class: "operator" }, svg("circle", { cx: x, cy: joint, r: 11 }), sign));
  }
  const box = {
    x: x - boxWidth / 2,
    y: y - BOX_HEIGHT / 2,
    width: boxWidth,
    height: BOX_HEIGHT,
    rx: 7,
  };
  const kind = y === 0 ? "root" : node.operator ? "step" : "given";
  shapes.push(
    svg("g", { class: kind }, svg("rect", box), svg("text", { x, y }, withBars(label, barred))),
  );
  return x;
}

function spoken(node) {
  if (!node.operator) return showValue(node.text);
  const word = catalogue.operators[node.operator].spoken;
  const [first, second] = node.operands.map(spoken);
  return `(${second ? `${first} ${word} ${second}` : `${word} ${first}`})`;
}

export function treePicture(tree) {
  const column = measure(tree);
  const [branches, shapes] = [[], []];
  draw(column, 0, 0, branches, shapes);
  const top = BOX_HEIGHT / 2 + 1;
  const viewBox = `0 ${-top} ${column.width} ${column.levels * LEVEL_HEIGHT + 2 * top}`;
  const picture = svg(
    "svg",
    { viewBox, role: "img", "aria-label": `Tree of ${spoken(tree)}` },
    branches,
    shapes,
  );
  Object.assign(picture.style, {
    maxWidth: `${column.width}px`,
    minWidth: `${column.width * SMALLEST_SCALE}px`,
  });
  return html("div", { class: "tree scrolls" }, picture);
}
