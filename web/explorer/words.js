// Times, counts and elements as the explorer shows them. Text only ever reaches the page as `textContent`.

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

// The distances between the ticks of a time axis, in milliseconds.
export const TICK_STEPS = [
  1, 2, 5, 10, 20, 50, 100, 200, 500,
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500].map((count) => count * DAY),
];

function padded(number, width) {
  return String(Math.floor(number)).padStart(width, "0");
}

// A moment of the run, with as many decimals as tell two moments `apart` from each other.
export function momentText(run, time, apart = 1) {
  const decimals = apart >= SECOND ? 0 : 3 - Math.floor(Math.log10(Math.max(apart, 1)));
  if (run.clock !== undefined) {
    const stamp = new Date(run.clock + time).toISOString();
    // A clock that starts within the first day has no date.
    const day = run.clock < DAY ? `day ${Math.floor((run.clock + time) / DAY) + 1} ` : `${stamp.slice(5, 10)} `;
    return `${run.whole > DAY ? day : ""}${stamp.slice(11, decimals > 0 ? 20 + decimals : 19)}`;
  }
  const fraction = decimals > 0 ? `.${padded(time % SECOND, 3).slice(0, decimals)}` : "";
  const seconds = `${padded((time / SECOND) % 60, 2)}${fraction}`;
  return run.whole > HOUR
    ? `${Math.floor(time / HOUR)}:${padded((time / MINUTE) % 60, 2)}:${seconds}`
    : `${Math.floor(time / MINUTE)}:${seconds}`;
}

export function lengthText(length) {
  // 70 s is easier to read than 1.17 min.
  const fits = ([size]) => length >= size && (size === SECOND || length >= 3 * size || length % size === 0);
  const [unit, name] = [[HOUR, "h"], [MINUTE, "min"], [SECOND, "s"]].find(fits) ?? [1, "ms"];
  return `${Number((length / unit).toPrecision(3))} ${name}`;
}

export function amountText(amount, unit) {
  return unit === "ms" ? lengthText(amount) : amount.toLocaleString("en");
}

export function fewOf(names, most) {
  return names.length > most ? `${names.slice(0, most).join(", ")} and ${names.length - most} more` : names.join(", ");
}

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// Unlike a spread of arguments, this takes any number of children.
export function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}
