// Unpacks a run as sim/report/explore/data.c wrote it, and looks things up in it. Times are in milliseconds.

export const NOBODY = -1;
export const NOT_MERGED = -1;

function addUp(differences) {
  let sum = 0;
  return Float64Array.from(differences, (difference) => (sum += difference));
}

export async function unpackRun(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const run = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  for (const row of [...run.states, ...run.holders]) row.from = addUp(row.from);
  if (run.messages) run.messages.at = addUp(run.messages.at);
  run.at = addUp(run.at);
  run.heldByNone = run.members.length + 1;
  return run;
}

// How many of the rising `times` are at or before `time`.
export function countUntil(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function stretchAt(row, time) {
  const i = countUntil(row.from, time) - 1;
  return i < 0 ? { value: 0, gravest: NOT_MERGED } : { value: row.value[i], gravest: row.gravest[i] };
}

// The places of the row's stretches that reach into the span, as [first, end).
export function stretchesIn(row, span) {
  return [Math.max(countUntil(row.from, span.from) - 1, 0), countUntil(row.from, span.to)];
}

// The members that a value of a partition's row names, as in sim/observe/stretches.h.
export function holdersOf(run, value) {
  if (value <= run.heldByNone) return value > 0 && value < run.heldByNone ? [value - 1] : [];
  const pair = Math.floor((value - run.heldByNone - 1) / 2);
  return [Math.floor(pair / run.members.length), pair % run.members.length];
}

export function holdersText(run, value) {
  const names = holdersOf(run, value).map((member) => run.members[member]);
  if (names.length < 2) return names[0] ?? (value > 0 ? "no running owner" : "not there yet");
  return (value - run.heldByNone - 1) % 2 === 0 ? `BOTH ${names.join(" and ")}` : `${names.join(", ")} AND MORE`;
}

// A merged stretch does not say what held at any one moment, and so neither does its text.
export function stretchText({ value, gravest }, describe) {
  if (gravest === NOT_MERGED) return describe(value);
  return `not kept; around then ${[...new Set([value, gravest])].map(describe).join(", and at times ")}`;
}
