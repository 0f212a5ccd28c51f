// What held at one moment: each member's state and partitions, and the figures of the curves.
import { curveText } from "./curves.js";
import { NOT_MERGED, holdersOf, holdersText, stretchAt, stretchText } from "./run.js";
import { element, fewOf, fill, momentText } from "./words.js";

const MOST_MEMBERS_LISTED = 250;
const MOST_PARTITIONS_NAMED = 24;

export function stateText(run, member, time) {
  return stretchText(stretchAt(run.states[member], time), (value) => run.stateNames[value]);
}

export function ownersText(run, partition, time) {
  return stretchText(stretchAt(run.holders[partition], time), (value) => holdersText(run, value));
}

function sortPartitions(run, partitions, time) {
  const sorted = { byMember: run.members.map(() => []), doubled: [], unowned: [], unknown: [] };
  for (const i of partitions) {
    const { value, gravest } = stretchAt(run.holders[i], time);
    const name = run.partitions[i];
    if (gravest !== NOT_MERGED) sorted.unknown.push(name);
    else if (value === run.heldByNone) sorted.unowned.push(name);
    else for (const member of holdersOf(run, value)) sorted.byMember[member].push(name);
    if (gravest === NOT_MERGED && value > run.heldByNone) sorted.doubled.push(`${name} (${holdersText(run, value)})`);
  }
  return sorted;
}

function tableRow(texts) {
  const row = element("tr");
  row.append(...texts.map((text) => element("td", text)));
  return row;
}

export function tellMoment(parts, run, rows, time) {
  const { byMember, doubled, unowned, unknown } = sortPartitions(run, rows.partitions, time);
  const lists = [["⚠ Two owners", doubled], ["No running owner", unowned], ["Owner not kept", unknown]];
  const figures = run.curves.flatMap((curve) => curve.lines.map((line) => curveText(run, curve, line, time)));
  const lines = lists.filter(([, names]) => names.length > 0).map(([title, names]) => `${title}: ${fewOf(names, 6)}.`);
  const states = rows.members.map((member) => [member, stateText(run, member, time)]);
  // Half of the processes of a rolling deploy are down at any time, and would hide the others.
  const isDown = ([, text]) => text === run.stateNames[0];
  const listed = [...states.filter((state) => !isDown(state)), ...states.filter(isDown)].slice(0, MOST_MEMBERS_LISTED);
  const reads = (i) => fewOf(byMember[i], MOST_PARTITIONS_NAMED) || (unknown.length > 0 ? "?" : "");
  const table = listed.map(([i, text]) => tableRow([run.members[i], text, reads(i)]));
  if (listed.length < states.length) table.push(tableRow([`${states.length - listed.length} more`, "use the filter", ""]));
  parts.momentTime.textContent = momentText(run, time);
  parts.momentNotes.textContent = lines.join("\n");
  parts.momentFigures.textContent = figures.length > 0 ? `Around then, ${figures.join("; ")}.` : "";
  fill(parts.momentRows, table);
}
