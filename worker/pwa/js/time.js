const words = new Intl.RelativeTimeFormat("en");

/** @param {string} iso */
const clockTime = (iso) => new Date(iso).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

/** @param {string} iso */
export function dayName(iso) {
  const day = new Date(iso);
  const yesterday = new Date();
  yesterday.setDate(yesterday.getDate() - 1);
  if (day.toDateString() === new Date().toDateString()) return "Today";
  if (day.toDateString() === yesterday.toDateString()) return "Yesterday";
  const year = day.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return day.toLocaleDateString([], { weekday: "long", day: "numeric", month: "long", year });
}

/** @param {string} iso */
export function ago(iso) {
  const minutes = Math.floor((Date.now() - Date.parse(iso)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return words.format(-minutes, "minute");
  if (minutes < 1440) return words.format(-Math.floor(minutes / 60), "hour");
  return words.format(-Math.floor(minutes / 1440), "day");
}

/** @param {string} iso */
export const dayAndTime = (iso) =>
  new Date(iso).toLocaleString([], {
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
  });

/**
 * Text that stays true: how long ago, how long until, or within the hour the first and then the clock.
 * @param {string} iso
 * @param {keyof typeof STYLES} style
 */
export function liveTime(iso, style = "ago") {
  const node = Object.assign(document.createElement("time"), { dateTime: iso, title: dayAndTime(iso) });
  node.dataset.style = style;
  node.textContent = STYLES[style](iso);
  return node;
}

const STYLES = {
  ago,
  recent: (/** @type {string} */ iso) =>
    Date.now() - Date.parse(iso) < 3_600_000 ? ago(iso) : clockTime(iso),
  countdown(/** @type {string} */ iso) {
    const seconds = Math.max(0, Math.round((Date.parse(iso) - Date.now()) / 1000));
    const clock = `in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    return seconds < 3600 ? clock : dayAndTime(iso);
  },
};

/** @param {string} selector */
function tick(selector) {
  for (const node of document.hidden ? [] : document.querySelectorAll(selector)) {
    const { dateTime, dataset } = /** @type {HTMLTimeElement} */ (node);
    const text = STYLES[/** @type {"ago"} */ (dataset.style)](dateTime);
    if (node.textContent !== text) node.textContent = text;
  }
}

setInterval(tick, 1000, "time[data-style=countdown]");
setInterval(tick, 20_000, "time");
document.addEventListener("visibilitychange", () => tick("time"));
