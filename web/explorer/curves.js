// A panel of curves. Each value is of a whole step of the series, so it is drawn level across that step, and a band
// reaches down to the least of the step.
import { countUntil } from "./run.js";
import { amountText, element, lengthText } from "./words.js";

const LINE_LOOKS = [
  { colour: "#0072b2", dash: [] },
  { colour: "#1a1a1a", dash: [6, 3] },
  { colour: "#666666", dash: [2, 2] },
  { colour: "#a8508a", dash: [8, 3, 2, 3] },
  { colour: "#007a5a", dash: [12, 4] },
  { colour: "#b36b00", dash: [4, 6] },
];
const TARGET_LOOK = { colour: "#d55e00", dash: [10, 3, 2, 3, 2, 3] };

// Latencies span powers of ten, so their axis is logarithmic.
const LATENCY_TICKS = [0.1, 1, 10, 100, 1e3, 1e4, 6e4, 6e5, 36e5, 36e6, 36e7];

// The place of the step that holds the moment, which is that of the point at its end.
function stepAt(run, time) {
  return Math.min(Math.max(countUntil(run.at, time), 1), run.at.length - 1);
}

export function curveText(run, curve, line, time) {
  const step = stepAt(run, time);
  const [least, most] = [(line.least ?? line.most)[step], line.most[step]];
  if (most === null) return `${line.name}: none`;
  const amounts = [...new Set([least, most])].map((amount) => amountText(amount, curve.unit));
  return `${line.name}: ${amounts.join(" to ")}`;
}

function rangeInView(run, curve, view) {
  const shown = curve.lines.flatMap((line) => line.most.slice(stepAt(run, view.from), stepAt(run, view.to) + 1));
  const values = [...shown.filter((value) => value !== null), ...curve.targets.map((target) => target.value)];
  const greatest = Math.max(...values, 1);
  if (curve.unit !== "ms") return [0, 1.08 * greatest];
  const floor = LATENCY_TICKS.findLast((tick) => tick <= Math.min(...values, greatest)) ?? LATENCY_TICKS[0];
  return [floor, Math.max(1.5 * greatest, 10 * floor)];
}

function lineEntry(name, { colour, dash }) {
  const swatch = Object.assign(document.createElement("canvas"), { width: 48, height: 24, className: "line" });
  const context = Object.assign(swatch.getContext("2d"), { strokeStyle: colour, lineWidth: 4 });
  context.setLineDash(dash.map((length) => 2 * length));
  context.moveTo(0, 12);
  context.lineTo(48, 12);
  context.stroke();
  const entry = element("span");
  entry.append(swatch, name);
  return entry;
}

function axisOf(curve) {
  if (curve.unit === "ms") {
    const splits = (_plot, _axis, least, most) =>
      LATENCY_TICKS.filter((tick) => tick >= least && tick <= most).filter((_, i) => most < 1e6 * least || i % 2 === 0);
    return { splits, filter: (_, ticks) => ticks, values: (_, ticks) => ticks.map(lengthText) };
  }
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return {
    space: 22,
    filter: (_, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? tick : null)),
    values: (_, ticks) => ticks.map((tick) => (tick === null ? "" : compact.format(tick))),
  };
}

export function curvePanel(run, state, curve) {
  const targets = curve.targets.map(({ name, value }) => ({
    name: `${name}: ${amountText(value, curve.unit)}`,
    most: Array.from(run.at, () => value),
  }));
  const lines = [...curve.lines, ...targets];
  const lookOf = (i) => (i < curve.lines.length ? LINE_LOOKS[i] : TARGET_LOOK);
  const level = { paths: uPlot.paths.stepped({ align: -1 }), points: { show: false } };
  const series = lines.map((_, i) => ({
    ...level,
    stroke: lookOf(i).colour,
    dash: lookOf(i).dash.map((length) => length * devicePixelRatio),
    width: 1.5,
  }));
  const data = lines.map((line) => line.most);
  const bands = [];
  if (lines[0].least) {
    data.push(lines[0].least);
    series.push({ ...level, stroke: "#0072b255", width: 1 });
    bands.push({ series: [1, series.length], fill: "#0072b233" });
  }
  return {
    title: curve.title,
    height: () => (["pods", "a second"].includes(curve.unit) ? 50 : 90),
    legend: lines.length > 1 ? lines.map((line, i) => lineEntry(line.name, lookOf(i))) : [],
    chart: {
      data,
      series,
      bands,
      axis: axisOf(curve),
      isLogarithmic: curve.unit === "ms",
      range: () => rangeInView(run, curve, state.view),
    },
    tell: (time) => curve.lines.map((line) => curveText(run, curve, line, time)).join("\n"),
  };
}
