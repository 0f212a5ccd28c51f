// A panel with a lane for each member, or for each partition. The work goes with the pixels and the stretches in view.
import { MERGED_LOOK, fillOf, setFont } from "./paint.js";
import { NOT_MERGED, stretchesIn } from "./run.js";

const TALLEST_LANE = 22;
const TALLEST_PANEL = 240;
const LINE_HEIGHT = 14;

// As in the fixed picture, a state shows if it takes this share of a pixel or lasts this long. Frequent short pauses
// would otherwise fill a long run's panel.
const LEAST_SHARE = 1 / 8;
const LEAST_LENGTH = 30000;

// Enters a row in a line of pixels, which other rows may share. The gravest value of a pixel wins.
function enterRow(line, row, lookOf, run, view) {
  const width = line.values.length;
  const scale = width / (view.to - view.from);
  const shares = new Float64Array(run.stateNames.length);
  const [first, end] = stretchesIn(row, view);
  let column = -1;
  for (let i = first; i < end; i++) {
    const isMerged = row.gravest[i] !== NOT_MERGED;
    const value = isMerged && lookOf(row.gravest[i]).isAlwaysShown ? row.gravest[i] : row.value[i];
    const look = lookOf(value);
    const until = row.from[i + 1] ?? run.to;
    const left = Math.max((row.from[i] - view.from) * scale, 0);
    const right = Math.min((until - view.from) * scale, width);
    const isTelling = look.isAlwaysShown || (!isMerged && until - row.from[i] >= LEAST_LENGTH);
    const middle = Math.floor((left + right) / 2);
    for (let x = Math.floor(left); x < right; x++) {
      if (x !== column) shares.fill(0);
      column = x;
      shares[look.kind] += Math.min(right, x + 1) - Math.max(left, x);
      if (shares[look.kind] >= LEAST_SHARE || (isTelling && x === middle)) line.values[x] = Math.max(line.values[x], value);
      if (isMerged && right - left >= 2) line.merged[x] = 1;
    }
  }
}

function forEachSpan(values, visit) {
  for (let from = 0, to = 1; from < values.length; from = to++) {
    while (to < values.length && values[to] === values[from]) to++;
    if (values[from] > 0) visit(values[from], from, to);
  }
}

function labelBox(context, look, left, top, width, height) {
  const room = context.measureText(look.text).width + 6 * devicePixelRatio;
  if (room > width) return;
  const [x, y] = [left + width / 2, top + height / 2];
  if (look.pattern) {
    context.fillStyle = "#fff";
    context.fillRect(x - room / 2, y - 6.5 * devicePixelRatio, room, 13 * devicePixelRatio);
  }
  context.fillStyle = look.isDark ? "#fff" : "#000";
  context.fillText(look.text, x, y);
}

// The end of a name tells most, since that is where pods and partitions have their numbers.
function shortened(context, name, room) {
  let letters = [...name].slice(-40);
  if (context.measureText(name).width <= room) return name;
  while (letters.length > 1 && context.measureText(`…${letters.join("")}`).width > room) letters = letters.slice(1);
  return `…${letters.join("")}`;
}

function labelLanes({ ctx: context, bbox: box }, names) {
  const pitch = box.height / names.length;
  const half = (LINE_HEIGHT * devicePixelRatio) / 2;
  setFont(context, "right");
  for (let i = 0; i < names.length; i += Math.ceil((2 * half) / pitch)) {
    const y = box.top + (i + 0.5) * pitch;
    if (y + half <= context.canvas.height)
      context.fillText(shortened(context, names[i], box.left - half), box.left - half / 2, y);
  }
}

// Returns the looks that it used, for the legend.
function drawLanes(plot, rows, lookOf, run, view) {
  const { ctx: context, bbox: box } = plot;
  const width = Math.max(Math.round(box.width / devicePixelRatio), 1);
  const lineCount = Math.min(rows.length, TALLEST_PANEL);
  const pitch = box.height / lineCount;
  const gap = pitch >= 6 * devicePixelRatio ? devicePixelRatio : 0;
  const xOf = (column) => Math.round(box.left + (column * box.width) / width);
  const used = [];
  let hasMerged = false;
  setFont(context, "center");
  for (let number = 0, next = 0; number < lineCount; number++) {
    const line = { values: new Float64Array(width), merged: new Uint8Array(width) };
    for (; next < ((number + 1) * rows.length) / lineCount; next++) enterRow(line, rows[next], lookOf, run, view);
    const top = Math.round(box.top + number * pitch);
    const height = Math.round(box.top + (number + 1) * pitch) - top - gap;
    const paint = (look, from, to) => {
      context.fillStyle = fillOf(look);
      context.fillRect(xOf(from), top, xOf(to) - xOf(from), height);
    };
    forEachSpan(line.values, (value, from, to) => {
      const look = lookOf(value);
      used[look.kind] ??= look;
      paint(look, from, to);
      if (pitch >= LINE_HEIGHT * devicePixelRatio && to - from > 16 && !line.merged[(from + to) >> 1])
        labelBox(context, look, xOf(from), top, xOf(to) - xOf(from), height);
    });
    forEachSpan(line.merged, (_, from, to) => {
      hasMerged = true;
      paint(MERGED_LOOK, from, to);
    });
  }
  return [...used.filter(Boolean), ...(hasMerged ? [MERGED_LOOK] : [])];
}

// `shown` gives the numbers of the rows that the filter leaves.
export function lanesPanel(run, state, { title, rows, names, lookOf, shown, describe }) {
  return {
    title,
    height: () => Math.min(Math.max(shown().length, 1) * TALLEST_LANE, TALLEST_PANEL),
    draw(plot) {
      if (shown().length === 0) {
        setFont(plot.ctx, "left");
        plot.ctx.fillText("None fits the filter.", plot.bbox.left, plot.bbox.top + plot.bbox.height / 2);
        return [];
      }
      labelLanes(plot, shown().map((i) => names[i]));
      return drawLanes(plot, shown().map((i) => rows[i]), lookOf, run, state.view);
    },
    tell(time, depth) {
      const i = shown()[Math.floor(depth * shown().length)];
      return i === undefined ? "" : `${names[i]}: ${describe(i, time)}`;
    },
  };
}
