// Which members, partitions, episodes and messages the two filters leave.
import { NOBODY, countUntil, holdersOf, stretchesIn } from "./run.js";

// A whole name means only itself, so that app-1 leaves out app-10. Any other word is looked for within the names.
function matching(names, typed) {
  if (typed.trim() === "") return null;
  const words = names.includes(typed) ? [typed] : typed.split(",").map((word) => word.trim()).filter(Boolean);
  const tests = words.map((word) =>
    names.includes(word) ? (name) => name === word : (name) => name.toLowerCase().includes(word.toLowerCase()),
  );
  return [...names.keys()].filter((i) => tests.some((test) => test(names[i])));
}

function holdersDuring(run, partition, span) {
  const row = run.holders[partition];
  const [first, end] = stretchesIn(row, span);
  const values = new Set([...row.value.slice(first, end), ...row.gravest.slice(first, end)]);
  return [...values].flatMap((value) => holdersOf(run, value));
}

export function parseFilter(run, memberText, partitionText) {
  return { members: matching(run.members, memberText), partitions: matching(run.partitions, partitionText) };
}

// Chosen members bring the partitions that they hold in the span, and chosen partitions bring their holders.
export function rowsShown(run, filter, span) {
  let members = filter.members ?? [...run.members.keys()].filter((i) => run.states[i].from.length > 0);
  let partitions = filter.partitions ?? [...run.partitions.keys()];
  if (filter.members && !filter.partitions) {
    const chosen = new Set(members);
    partitions = partitions.filter((i) => holdersDuring(run, i, span).some((member) => chosen.has(member)));
  } else if (filter.partitions && !filter.members) {
    const holders = new Set(partitions.flatMap((i) => holdersDuring(run, i, span)));
    members = members.filter((member) => holders.has(member));
  }
  return { members, partitions, isFiltered: Boolean(filter.members || filter.partitions) };
}

// A stretch that was merged may hide a change.
function changesIn(row, from, to) {
  const before = countUntil(row.from, from - 1);
  return countUntil(row.from, to) > before || row.gravest[before - 1] >= 0;
}

export function episodePasses(run, filter, episode) {
  const changes = (row) => changesIn(row, episode.caused, episode.to);
  return (
    (!filter.members || filter.members.some((i) => i === episode.member || changes(run.states[i]))) &&
    (!filter.partitions || filter.partitions.some((i) => changes(run.holders[i])))
  );
}

// The places of an episode's messages, from its cause to its end.
export function messagesOf(run, filter, episode, span) {
  const { at, group, member, subject } = run.messages;
  const rows = rowsShown(run, filter, span);
  const shown = new Set([NOBODY, ...rows.members]);
  const places = [];
  for (let i = countUntil(at, span.from - 1); i < at.length && at[i] <= span.to; i++) {
    const isOfGroup = group[i] === episode.group || group[i] === NOBODY;
    if (isOfGroup && (!rows.isFiltered || shown.has(member[i] === NOBODY ? subject[i] : member[i]))) places.push(i);
  }
  return places;
}
