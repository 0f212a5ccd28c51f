// How the values of the lanes look. Each kind of trouble has a pattern or is dark, so none rests on its hue.
import { holdersText } from "./run.js";

export const INK = "#1a1a1a";
export const VERMILION = "#d55e00";
export const MERGED_LOOK = { name: "detail not kept", pattern: "dots" };

const OWNER_COLOURS = ["#9ecae9", "#b8e0c8", "#f3e6b3", "#d9cbe8", "#cfe8f3", "#dfe8c0", "#e3d5c8"];

// By ConsumerState of sim/observe/timeline.h.
const STATE_PATTERNS = [null, null, null, null, "level", "upright", "rising", "falling", null];
const STATE_PAUSED = 8;

// The strokes of one tile of 8 by 8 pixels.
const STROKES = {
  level: [[0, 4, 8, 4]],
  upright: [[4, 0, 4, 8]],
  rising: [[0, 8, 8, 0]],
  falling: [[0, 0, 8, 8]],
  crossed: [[0, 8, 8, 0], [0, 0, 8, 8]],
  dots: [[1, 2, 2.5, 2], [5, 6, 6.5, 6]],
};

const fills = new Map();

export function fillOf({ colour = "transparent", pattern }) {
  const key = `${colour} ${pattern} ${devicePixelRatio}`;
  if (pattern && !fills.has(key)) {
    const size = Math.round(8 * devicePixelRatio);
    const tile = Object.assign(document.createElement("canvas"), { width: size, height: size }).getContext("2d");
    tile.scale(size / 8, size / 8);
    tile.fillStyle = colour;
    tile.fillRect(0, 0, 8, 8);
    for (const [x0, y0, x1, y1] of STROKES[pattern]) {
      tile.moveTo(x0, y0);
      tile.lineTo(x1, y1);
    }
    tile.strokeStyle = "#000a";
    tile.stroke();
    fills.set(key, tile.createPattern(tile.canvas, "repeat"));
  }
  return pattern ? fills.get(key) : colour;
}

// Each of these two gives a function from a value to its look. Looks of one `kind` share an entry of the legend, and
// a greater kind is graver.
export function stateLooks(run) {
  const looks = run.stateNames.map((name, kind) => ({
    kind,
    name,
    text: name,
    colour: run.stateColours[kind],
    pattern: STATE_PATTERNS[kind],
    isDark: kind === STATE_PAUSED,
  }));
  return (value) => looks[value];
}

export function holderLooks(run) {
  const looks = new Map();
  const make = (value) => {
    if (value > run.heldByNone)
      return { kind: 3, name: "two owners", colour: VERMILION, pattern: "crossed", isAlwaysShown: true };
    if (value === run.heldByNone) return { kind: 2, name: "no running owner", colour: "#333", isDark: true };
    return { kind: Math.min(value, 1), name: "one owner", colour: OWNER_COLOURS.at((value - 1) % OWNER_COLOURS.length) };
  };
  return (value) => {
    if (!looks.has(value)) looks.set(value, { ...make(value), text: holdersText(run, value) });
    return looks.get(value);
  };
}

export function legendEntry(look) {
  const swatch = Object.assign(document.createElement("canvas"), {
    width: 16 * devicePixelRatio,
    height: 12 * devicePixelRatio,
  });
  const context = swatch.getContext("2d");
  context.fillStyle = fillOf(look);
  context.fillRect(0, 0, swatch.width, swatch.height);
  const entry = document.createElement("span");
  entry.append(swatch, look.name);
  return entry;
}

export function setFont(context, align, colour = INK) {
  Object.assign(context, {
    font: `${12 * devicePixelRatio}px system-ui, sans-serif`,
    textAlign: align,
    textBaseline: "middle",
    fillStyle: colour,
  });
}
