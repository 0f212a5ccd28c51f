// Turns each run of the page into an explorer, and holds what the reader has chosen in it.
import { curvePanel } from "./curves.js";
import { listEpisodes, listMessages, spanOfEpisode } from "./episodes.js";
import { episodesPanel, marksPanel } from "./events.js";
import { episodePasses, parseFilter, rowsShown } from "./filter.js";
import { lanesPanel } from "./lanes.js";
import { ownersText, stateText, tellMoment } from "./moment.js";
import { holderLooks, stateLooks } from "./paint.js";
import { stackPanels } from "./panels.js";
import { NOT_MERGED, stretchesIn, unpackRun } from "./run.js";
import { element, lengthText, momentText } from "./words.js";

const NARROWEST_VIEW = 10;
const PRINTED_WIDTH = 680;

function panelsOf(run, state, choose) {
  const members = {
    title: "Members",
    rows: run.states,
    names: run.members,
    lookOf: stateLooks(run),
    shown: () => state.rows.members,
    describe: (i, time) => stateText(run, i, time),
  };
  const partitions = {
    title: "Partitions",
    rows: run.holders,
    names: run.partitions,
    lookOf: holderLooks(run),
    shown: () => state.rows.partitions,
    describe: (i, time) => ownersText(run, i, time),
  };
  return [
    ...(run.marks.length > 0 ? [marksPanel(run, state)] : []),
    episodesPanel(run, state, choose),
    ...[members, partitions].filter((lanes) => lanes.rows.length > 0).map((lanes) => lanesPanel(run, state, lanes)),
    ...run.curves.map((curve) => curvePanel(run, state, curve)),
  ];
}

// Says what the page lacks of the view, and which command gives that.
function tellDetail(parts, run, view) {
  const isMerged = (row) => row.gravest.slice(...stretchesIn(row, view)).some((value) => value !== NOT_MERGED);
  const notes = [];
  if (run.curves.length > 0)
    notes.push(`The curves have a step for each ${lengthText(run.at[1] - run.at[0])}, and a band shows its least and most.`);
  notes.push(
    run.states.some(isMerged) || run.holders.some(isMerged)
      ? "Some lanes changed too often for every change to be kept; zoomed in, those parts are dotted."
      : "The lanes have every change that is known, to the millisecond.",
  );
  if (run.messages?.gaps.some((gap) => gap.from <= view.to && gap.to >= view.from)) notes.push("Some messages were not kept.");
  if (run.marksUntil < view.to) notes.push(`Events are labelled only until ${momentText(run, run.marksUntil, 1000)}.`);
  if (run.command) notes.push("For this view in more detail, run this in the report's folder:");
  parts.detail.textContent = notes.join(" ");
  parts.command.hidden = !run.command;
  parts.command.textContent = `${run.command} --from ${view.from / 1000}s --to ${view.to / 1000}s --out closer`;
}

class Explorer {
  constructor(run, parts) {
    this.run = run;
    this.parts = parts;
    const view = { from: run.from, to: run.to };
    const filter = parseFilter(run, "", "");
    this.state = { view, filter, rows: rowsShown(run, filter, view), episodes: run.episodes, episode: null };
    this.pinned = run.to;
    this.pointed = null;
    const panels = panelsOf(run, this.state, (episode) => this.choose(episode));
    this.stack = stackPanels(parts.panels, parts.tip, run, panels, this.state, this);
    this.filter();
  }

  redraw() {
    const { run, state, parts } = this;
    const { from, to } = state.view;
    const apart = Math.min((to - from) / 100, 1000);
    state.rows = rowsShown(run, state.filter, state.view);
    parts.view.textContent = `${momentText(run, from, apart)} to ${momentText(run, to, apart)} (${lengthText(to - from)})`;
    this.stack.redraw();
    tellDetail(parts, run, state.view);
    this.showMoment();
  }

  showMoment() {
    const time = this.pointed ?? this.pinned;
    const { from, to } = this.state.view;
    const slider = { valuemin: from, valuemax: to, valuenow: this.pinned, valuetext: momentText(this.run, this.pinned) };
    for (const [name, value] of Object.entries(slider)) this.parts.panels.setAttribute(`aria-${name}`, value);
    this.stack.showMoment(time);
    tellMoment(this.parts, this.run, this.state.rows, time);
  }

  zoom(from, to) {
    const { run } = this;
    const width = Math.min(Math.max(Math.round(to - from), NARROWEST_VIEW), run.to - run.from);
    const start = Math.min(Math.max(Math.round((from + to - width) / 2), run.from), run.to - width);
    if (start === this.state.view.from && start + width === this.state.view.to) return;
    this.state.view = { from: start, to: start + width };
    if (this.pinned < start || this.pinned > start + width) this.pinned = Math.round(start + width / 2);
    this.pointed = null;
    this.redraw();
  }

  // The pinned moment keeps its place on the screen.
  scale(factor) {
    const { from, to } = this.state.view;
    this.zoom(this.pinned - (this.pinned - from) * factor, this.pinned + (to - this.pinned) * factor);
  }

  shift(share) {
    const { from, to } = this.state.view;
    this.zoom(from + share * (to - from), to + share * (to - from));
  }

  point(time) {
    this.pointed = time;
    this.showMoment();
  }

  pin(time) {
    const { from, to } = this.state.view;
    this.pinned = Math.min(Math.max(Math.round(time), this.run.from), this.run.to);
    if (this.pinned < from || this.pinned > to) this.zoom(this.pinned - (to - from) / 2, this.pinned + (to - from) / 2);
    this.point(null);
  }

  nudge(share) {
    const { from, to } = this.state.view;
    this.pin(this.pinned + Math.sign(share) * Math.max(Math.abs(share) * (to - from), 1));
  }

  choose(episode) {
    if (!episode) return;
    const { from, to } = spanOfEpisode(this.run, episode);
    this.state.episode = episode;
    this.messages = listMessages(this.parts, this.run, this.state);
    this.zoom(from - (to - from) / 10, to + (to - from) / 10);
    this.pin(episode.from);
    this.redraw();
  }

  stepEpisode(step) {
    const { episodes, episode } = this.state;
    this.choose(episodes.includes(episode) ? episodes[episodes.indexOf(episode) + step] : episodes.at(Math.min(step, 0)));
  }

  stepMessage(step) {
    const list = this.parts.messages;
    if (this.messages.length === 0) return;
    list.selectedIndex = Math.min(Math.max(list.selectedIndex + step, 0), list.length - 1);
    this.parts.messageText.textContent = list.selectedOptions[0].text;
    this.pin(this.run.messages.at[this.messages[list.selectedIndex]]);
  }

  filter() {
    const { run, state, parts } = this;
    state.filter = parseFilter(run, parts.memberFilter.value, parts.partitionFilter.value);
    const episodes = run.episodes.filter((episode) => episode.grave || !parts.onlyGrave.checked);
    state.episodes = episodes.filter((episode) => episodePasses(run, state.filter, episode));
    listEpisodes(parts, run, state);
    this.messages = listMessages(parts, run, state);
    this.redraw();
  }
}

function connectControls(root, explorer) {
  const { run, parts, state } = explorer;
  // Buttons name their key in `data-key`.
  const keys = {
    ArrowLeft: (event) => explorer.nudge(event.shiftKey ? -0.1 : -0.01),
    ArrowRight: (event) => explorer.nudge(event.shiftKey ? 0.1 : 0.01),
    Home: () => explorer.pin(state.view.from),
    End: () => explorer.pin(state.view.to),
    "+": () => explorer.scale(0.5),
    "=": () => explorer.scale(0.5),
    "-": () => explorer.scale(2),
    0: () => explorer.zoom(run.from, run.to),
    "<": () => explorer.shift(-0.5),
    ">": () => explorer.shift(0.5),
    p: () => explorer.stepEpisode(-1),
    n: () => explorer.stepEpisode(1),
    k: () => explorer.stepMessage(-1),
    j: () => explorer.stepMessage(1),
  };
  root.addEventListener("keydown", (event) => {
    const isTaken = event.target.matches(event.key.length > 1 ? ":not(.panels)" : "[type=search]");
    if (isTaken || !Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key](event);
  });
  for (const button of root.querySelectorAll("[data-key]")) button.addEventListener("click", keys[button.dataset.key]);
  for (const type of ["change", "click"])
    parts.episodes.addEventListener(type, () => explorer.choose(state.episodes[parts.episodes.selectedIndex]));
  parts.messages.addEventListener("change", () => explorer.stepMessage(0));
  for (const input of root.querySelectorAll("input")) input.addEventListener("input", () => explorer.filter());
}

function followWidth({ parts, stack }) {
  let width = parts.panels.clientWidth;
  new ResizeObserver(() => {
    if (width !== parts.panels.clientWidth && !matchMedia("print").matches) requestAnimationFrame(() => stack.redraw());
    width = parts.panels.clientWidth;
  }).observe(parts.panels);
  addEventListener("beforeprint", () => stack.redraw(PRINTED_WIDTH));
  addEventListener("afterprint", () => stack.redraw());
}

// The fixed picture is folded away only once the explorer stands.
function build(root, run) {
  const picture = root.previousElementSibling;
  root.append(document.getElementById("explorer").content.cloneNode(true));
  const parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
  parts.memberFilter.placeholder = `such as ${run.members[0]}`;
  parts.partitionFilter.placeholder = `such as ${run.partitions[0]}`;
  parts.partitionFilter.parentElement.hidden = run.partitions.length === 0;
  const explorer = new Explorer(run, parts);
  connectControls(root, explorer);
  followWidth(explorer);
  if (root.dataset.title) {
    root.before(element("h3", root.dataset.title));
    parts.picture.hidden = true;
  } else {
    parts.picture.append(picture);
  }
}

const roots = [...document.querySelectorAll(".explorer")];
const runs = await Promise.all(roots.map((root) => unpackRun(root.dataset.run)));
roots.forEach((root, i) => build(root, runs[i]));
// The explorers have moved whatever the address points to.
document.querySelector(":target")?.scrollIntoView();
