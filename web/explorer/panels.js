// The stack of panels on one time axis. uPlot draws the axes and the curves, and follows the mouse in all at once.
//
// A panel has a `title`, a `height()` and a `tell(time, depth)` for the pointer. It has either a `chart` and its
// `legend`, or a `draw(plot)` that returns the looks that it used. It may have a `click(time)`.
import { legendEntry } from "./paint.js";
import { TICK_STEPS, element, momentText } from "./words.js";

const AXIS_HEIGHT = 26;
const PADDING = 6;
const FONT = "12px system-ui, sans-serif";
const LEAST_DRAG = 4;

let stackCount = 0;

function timeAxis(run, isLabelled) {
  return {
    size: isLabelled ? AXIS_HEIGHT : 0,
    font: FONT,
    gap: 2,
    space: 30 + 6 * momentText(run, run.to).length,
    incrs: TICK_STEPS,
    // Ticks fall on round times of the clock, where there is one.
    splits(_plot, _axis, from, to, step) {
      const first = Math.ceil((from + (run.clock ?? 0)) / step) * step - (run.clock ?? 0);
      return Array.from({ length: Math.floor((to - first) / step) + 1 }, (_, i) => first + i * step);
    },
    ticks: { show: isLabelled, size: 5 },
    grid: { width: 1 },
    values: (_plot, ticks, _axis, _space, step) => ticks.map((tick) => (isLabelled ? momentText(run, tick, step) : "")),
  };
}

function followPointer(plot, panel, stack, actions) {
  const placeOf = (event) => {
    const box = plot.over.getBoundingClientRect();
    return [Math.round(plot.posToVal(event.clientX - box.left, "x")), (event.clientY - box.top) / box.height];
  };
  let pressedAt = 0;
  plot.over.addEventListener("mousemove", (event) => {
    const [time, depth] = placeOf(event);
    const { tip } = stack;
    actions.point(time);
    tip.textContent = `${momentText(stack.run, time)}\n${panel.tell(time, depth)}`;
    tip.hidden = false;
    tip.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20), 0)}px`;
    tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight)}px`;
  });
  plot.over.addEventListener("mouseleave", () => {
    stack.tip.hidden = true;
    actions.point(null);
  });
  plot.over.addEventListener("mousedown", (event) => {
    pressedAt = event.clientX;
    stack.dragged = plot;
  });
  plot.over.addEventListener("mouseup", (event) => {
    if (Math.abs(event.clientX - pressedAt) >= LEAST_DRAG) return;
    actions.pin(placeOf(event)[0]);
    panel.click?.(placeOf(event)[0]);
  });
}

function addPlot(stack, panel, isLabelled, state, actions) {
  const { run, root } = stack;
  const legend = element("span", "", "legend");
  const heading = element("div", "", "panel-title");
  legend.append(...(panel.legend ?? []));
  heading.append(element("b", panel.title), legend);
  root.append(heading);
  const zoomToSelection = (plot) => {
    const { left, width } = plot.select;
    plot.setSelect({ width: 0, height: 0 }, false);
    // Every panel reports the drag, and all but the first would do so on the new scale.
    if (width < LEAST_DRAG || plot !== stack.dragged) return;
    actions.zoom(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
  };
  const drawOwn = (plot) => {
    plot.ctx.save();
    legend.replaceChildren(...panel.draw(plot).map(legendEntry));
    plot.ctx.restore();
  };
  const height = () => panel.height() + 2 * PADDING + (isLabelled ? AXIS_HEIGHT : 0);
  const blank = { data: [[null, null]], series: [{}], range: [0, 1], axis: { values: () => [], grid: { show: false } } };
  const chart = panel.chart ?? blank;
  const options = {
    width: root.clientWidth,
    height: height(),
    padding: [PADDING, 30, PADDING, 0],
    legend: { show: false },
    cursor: {
      x: false,
      y: false,
      points: { show: false },
      drag: { x: true, y: false, setScale: false, dist: LEAST_DRAG },
      sync: { key: stack.key },
      bind: { dblclick: () => () => actions.zoom(run.from, run.to) },
    },
    scales: { x: { time: false, range: () => [state.view.from, state.view.to] }, y: { range: chart.range, distr: chart.isLogarithmic ? 3 : 1 } },
    axes: [
      timeAxis(run, isLabelled),
      { font: FONT, size: () => (root.clientWidth < 500 ? 66 : 110), ticks: { show: false }, grid: { width: 1 }, ...chart.axis },
    ],
    series: [{}, ...chart.series],
    bands: chart.bands,
    hooks: { setSelect: [zoomToSelection], draw: panel.draw ? [drawOwn] : [] },
  };
  const plot = new uPlot(options, [panel.chart ? run.at : [run.from, run.to], ...chart.data], root);
  const needle = element("div", "", "needle");
  plot.over.append(needle);
  followPointer(plot, panel, stack, actions);
  return { plot, needle, height };
}

export function stackPanels(root, tip, run, panels, state, actions) {
  const stack = { root, tip, run, key: `stack ${stackCount++}` };
  const plots = panels.map((panel, i) => addPlot(stack, panel, i === 0 || i === panels.length - 1, state, actions));
  return {
    redraw(width = root.clientWidth) {
      for (const { plot, height } of plots) {
        plot.batch(() => {
          plot.setSize({ width, height: height() });
          plot.setData(plot.data);
        });
      }
    },
    showMoment(time) {
      const share = (time - state.view.from) / (state.view.to - state.view.from);
      for (const { needle } of plots) {
        needle.hidden = share < 0 || share > 1;
        needle.style.left = `${100 * share}%`;
      }
    },
  };
}
