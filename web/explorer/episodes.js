// The list of episodes, and that of the chosen one's messages.
import { messagesOf } from "./filter.js";
import { NOBODY } from "./run.js";
import { fill, momentText } from "./words.js";

// The request that sets an episode off comes a little before it, and its last replies a little after.
const AROUND_EPISODE = 1000;
const MOST_MESSAGES_LISTED = 5000;

// As StepKind of sim/report/sequence/sequence.h.
const [REQUEST, REPLY, ERROR, NOTE] = [0, 1, 2, 3];

export function spanOfEpisode(run, episode) {
  const ofGroup = run.episodes.filter((other) => other.group === episode.group);
  const place = ofGroup.indexOf(episode);
  const earliest = Math.min(ofGroup[place - 1]?.to ?? 0, episode.caused);
  const latest = Math.max(ofGroup[place + 1]?.from ?? run.to, episode.to);
  return {
    from: Math.max(episode.caused - AROUND_EPISODE, earliest, run.from),
    to: Math.min(episode.to + AROUND_EPISODE, latest, run.to),
  };
}

function messageText(run, place) {
  const { kind, member, group, text, texts, times } = run.messages;
  const name = run.members[member[place]] ?? (group[place] === NOBODY ? "cluster" : "coordinator");
  const lead = { [REQUEST]: `${name} → `, [REPLY]: `${name} ← `, [ERROR]: `⚠ ${name} ← `, [NOTE]: `${name}: ` };
  return `${lead[kind[place]] ?? `⚠ ${name}: `}${texts[text[place]]}${times[place] > 1 ? ` (${times[place]} times)` : ""}`;
}

export function listEpisodes(parts, run, state) {
  const options = state.episodes.map((episode) => {
    const member = episode.member >= 0 ? ` (${run.members[episode.member]})` : "";
    const rounded = Math.round(episode.from / 100) * 100;
    return new Option(`${momentText(run, rounded, 100)} ${episode.grave ? "⚠ " : ""}${episode.title}${member}`);
  });
  fill(parts.episodes, options);
  parts.episodes.size = Math.min(Math.max(options.length, 2), 6);
  const notes = [options.length < run.episodes.length ? `${options.length} of ${run.episodes.length}` : options.length];
  if (run.episodesFrom > run.from) notes.push(`after the warm-up, which ends at ${momentText(run, run.episodesFrom, 1000)}`);
  if (run.episodesUntil < run.to) notes.push(`listed only until ${momentText(run, run.episodesUntil, 1000)}`);
  parts.episodeCount.textContent = `(${notes.join(", ")})`;
}

// Returns the places of the messages that it lists.
export function listMessages(parts, run, state) {
  const { episode } = state;
  parts.episodes.selectedIndex = state.episodes.indexOf(episode);
  parts.episodeText.textContent = episode?.text ?? (run.episodes.length > 0 ? "Choose one to jump to it." : "");
  parts.messageBox.hidden = !episode || !run.messages;
  if (parts.messageBox.hidden) return [];
  const span = spanOfEpisode(run, episode);
  const all = messagesOf(run, state.filter, episode, span);
  const places = all.slice(0, MOST_MESSAGES_LISTED);
  const isWhole = places.length === all.length && !run.messages.gaps.some((gap) => gap.from <= span.to && gap.to >= span.from);
  fill(parts.messages, places.map((place) => new Option(`${momentText(run, run.messages.at[place])} ${messageText(run, place)}`)));
  parts.messageCount.textContent = `(${places.length})`;
  parts.messageGap.hidden = isWhole;
  parts.messageText.textContent = "→ is a request to the coordinator, and ← its reply. Routine heartbeats and commits are left out.";
  return places;
}
