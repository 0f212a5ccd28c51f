// The two top panels: what was played, and the episodes.
import { INK, VERMILION, fillOf, setFont } from "./paint.js";
import { fewOf } from "./words.js";

const MARK_LINES = 3;
const MARK_HEIGHT = 18;
const ROUTINE_LOOK = { name: "routine", colour: "#0072b2" };
const GRAVE_LOOK = { name: "expulsion, double assignment or fatal error", colour: VERMILION, pattern: "crossed" };

// The left edge and the width of a span on the canvas, or null if it is out of view.
function placeOf(plot, view, { from, to }) {
  if (to < view.from || from > view.to) return null;
  const [left, right] = [Math.max(from, view.from), Math.min(to, view.to)].map((time) => plot.valToPos(time, "x", true));
  return [Math.round(left), Math.max(Math.round(right - left), 2 * devicePixelRatio)];
}

// The spans that the pointer is on, or within a few pixels of. The nearest comes first.
function spansNear(spans, view, time) {
  const distance = (span) => Math.max(span.from - time, time - span.to, 0);
  return spans.filter((span) => distance(span) <= (view.to - view.from) / 120).toSorted((a, b) => distance(a) - distance(b));
}

// Labels are placed in this order, so that an autoscaler's many changes leave room for the one crash.
function rarestFirst(marks) {
  const kindOf = (mark) => mark.text.split(" ")[0];
  const counts = new Map();
  for (const kind of marks.map(kindOf)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return marks.toSorted((a, b) => counts.get(kindOf(a)) - counts.get(kindOf(b)));
}

export function marksPanel(run, state) {
  const marks = rarestFirst(run.marks);
  const lineCount = Math.min(run.marks.length, MARK_LINES);
  return {
    title: "Events",
    height: () => lineCount * MARK_HEIGHT,
    draw(plot) {
      const { ctx: context, bbox: box } = plot;
      const pitch = box.height / lineCount;
      const lines = Array.from({ length: lineCount }, () => []);
      setFont(context, "left");
      for (const mark of marks) {
        const place = placeOf(plot, state.view, mark);
        if (!place) continue;
        const [left, width] = place;
        const room = context.measureText(mark.text).width + 8 * devicePixelRatio;
        const x = Math.max(left + room > box.left + box.width ? Math.min(left, box.left + box.width) - room : left, 0);
        const end = Math.max(x + room, left + width);
        const free = lines.findIndex((line) => line.every((taken) => taken.end <= x || taken.x >= end));
        const top = box.top + (free < 0 ? lineCount - 1 : free) * pitch;
        context.fillStyle = INK;
        context.fillRect(left, top + pitch - 4 * devicePixelRatio, width, 3 * devicePixelRatio);
        if (free < 0) continue;
        if (mark.from >= state.view.from) context.fillRect(left, top, devicePixelRatio, pitch - devicePixelRatio);
        context.fillText(mark.text, x + 4 * devicePixelRatio, top + pitch / 2 - 2 * devicePixelRatio);
        lines[free].push({ x, end });
      }
      return [];
    },
    tell: (time) => fewOf(spansNear(run.marks, state.view, time).map((mark) => mark.text), 4),
  };
}

export function episodesPanel(run, state, choose) {
  const nearest = (time) => spansNear(state.episodes, state.view, time)[0];
  return {
    title: "Episodes",
    height: () => 18,
    draw(plot) {
      const { ctx: context, bbox: box } = plot;
      const used = new Set();
      // The grave ones go on top.
      for (const episode of state.episodes.toSorted((a, b) => a.grave - b.grave)) {
        const place = placeOf(plot, state.view, episode);
        if (!place) continue;
        const look = episode.grave ? GRAVE_LOOK : ROUTINE_LOOK;
        const inset = episode.grave ? 0 : box.height / 4;
        used.add(look);
        context.fillStyle = fillOf(look);
        context.fillRect(place[0], box.top + inset, place[1], box.height - 2 * inset);
      }
      const chosen = state.episode && placeOf(plot, state.view, state.episode);
      Object.assign(context, { strokeStyle: INK, lineWidth: 2 * devicePixelRatio });
      context.setLineDash([]);
      if (chosen) context.strokeRect(chosen[0], box.top, chosen[1], box.height);
      return [...used];
    },
    tell: (time) => nearest(time)?.text ?? "",
    click: (time) => nearest(time) && choose(nearest(time)),
  };
}
