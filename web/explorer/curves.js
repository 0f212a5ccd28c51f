// A panel of curves. Each value is of a whole step of the series, so it is drawn level across that step, and a band
// reaches down to the least of the step.
import { countUntil } from "./run.js";
import { amountText, element, lengthText } from "./words.js";

const LINE_LOOKS = [
  { colour: "#0072b2", dash: [] },
  { colour: "#1a1a1a", dash: [6, 3] },
  { colour: "#b36b00", dash: [2, 2] },
  { colour: "#a8508a", dash: [8, 3, 2, 3] },
  { colour: "#007a5a", dash: [12, 4] },
  { colour: "#666666", dash: [1, 4] },
];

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

function greatestInView(run, curve, view) {
  let greatest = curve.target ?? 1;
  for (const line of curve.lines)
    for (let i = stepAt(run, view.from); i <= stepAt(run, view.to); i++) greatest = Math.max(greatest, line.most[i]);
  return greatest;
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
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return {
    space: 22,
    filter: (_, ticks) => ticks.map((tick) => (curve.unit === "ms" || Number.isInteger(tick) ? tick : null)),
    values: (_, ticks) =>
      ticks.map((tick) => (tick === null ? "" : curve.unit === "ms" ? lengthText(tick) : compact.format(tick))),
  };
}

export function curvePanel(run, state, curve) {
  const lines = [...curve.lines];
  if (curve.target !== undefined)
    lines.push({ name: `target of ${amountText(curve.target, curve.unit)}`, most: Array.from(run.at, () => curve.target) });
  const lookOf = (i) => LINE_LOOKS[i % LINE_LOOKS.length];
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
    height: () => (curve.unit === "pods" ? 50 : 90),
    legend: lines.length > 1 ? lines.map((line, i) => lineEntry(line.name, lookOf(i))) : [],
    chart: { data, series, bands, axis: axisOf(curve), range: () => [0, 1.08 * greatestInView(run, curve, state.view)] },
    tell: (time) => curve.lines.map((line) => curveText(run, curve, line, time)).join("\n"),
  };
}
