import { api, remove } from "../api.js";
import { byId, element } from "../dom.js";
import { action, onSubmit, onTap, showCards } from "../forms.js";
import { dayAndTime, liveTime } from "../time.js";

/**
 * @typedef {"green" | "unknown" | "stale" | "yellow" | "red"} Health
 * @typedef {{id: number, name: string, status: Health, detail: string, source: string,
 *   read_at: string | null}} Check
 */

const OVERALL = {
  green: "All green",
  unknown: "Not known",
  stale: "Readings are out of date",
  yellow: "Needs a look",
  red: "Something is wrong",
};
const kind = /** @type {HTMLSelectElement} */ (byId("check-kind"));
/** @type {Set<number>} */
const withHistory = new Set();

onSubmit("check-form", (filled) => api("checks", filled));
onTap(/** @type {HTMLButtonElement} */ (byId("check-now")), () => api("sentinel/run", {}));
kind.addEventListener("change", showFields);
byId("check-form").addEventListener("reset", () => setTimeout(showFields));

function showFields() {
  for (const fields of byId("check-form").querySelectorAll("fieldset")) {
    fields.disabled = fields.dataset.kind !== kind.value;
  }
}

/**
 * @param {{overall_status: Health, running: boolean, checks: Check[], recent_deploys: Record<string, string[]>}} report
 * @param {{days: string[], checks: Record<number, Health[]>}} strips
 */
export function showChecks({ overall_status, running, checks, recent_deploys }, strips) {
  byId("overall").replaceChildren(dotted(overall_status, running ? "Checking…" : OVERALL[overall_status]));
  const commits = new Map(Object.entries(recent_deploys));
  const cards = checks.map((check) =>
    card(check, commits.get(check.name) ?? [], strip(strips.days, strips.checks[check.id] ?? [])),
  );
  showCards("check-list", cards, "No checks yet. I can watch your site, a renewal date or a repository.");
}

/**
 * @param {Health} health
 * @param {string} text
 */
export function dotted(health, text) {
  const node = element("strong", "", text);
  node.dataset.health = health;
  return node;
}

/**
 * @param {string[]} days
 * @param {Health[]} readings
 */
function strip(days, readings) {
  const all = days.map((_, index) => readings[index] ?? "unknown");
  const cells = all.map((health, index) =>
    Object.assign(element("i", health), { title: `${days[index]}: ${health}` }),
  );
  const counts = [...new Set(all)].map(
    (health) => `${all.filter((each) => each === health).length} ${health}`,
  );
  const bar = Object.assign(element("div", "days", ...cells), {
    role: "img",
    ariaLabel: `Last 30 days: ${counts.join(", ")}`,
  });
  return element("div", "", bar, element("p", "quiet ends", element("span", "", "30 days ago"), "Today"));
}

/**
 * @param {Check} check
 * @param {string[]} commits
 * @param {HTMLElement} days
 */
function card({ id, name, status, detail, source, read_at }, commits, days) {
  const facts = element(
    "div",
    "",
    dotted(status, name),
    element("p", "", `${status[0]?.toUpperCase()}${status.slice(1)}: ${detail}`),
    ...commits.map((commit) => element("p", "quiet", commit)),
    element("p", "quiet", ...(read_at ? ["Read ", liveTime(read_at), ` from ${source}`] : [source])),
  );
  const history = element("div", "quiet");
  if (withHistory.has(id)) showHistory(id, history).catch(() => {});
  const choices = element(
    "div",
    "links",
    action("History", async () =>
      withHistory.delete(id) ? history.replaceChildren() : showHistory(id, history),
    ),
    action("Remove", async () => confirm(`Stop watching “${name}”?`) && remove(`checks/${id}`)),
  );
  return element("article", "card", facts, days, choices, history);
}

/**
 * @param {number} id
 * @param {Element} place
 */
async function showHistory(id, place) {
  /** @type {{history: {status: Health, detail: string, first_at: string, last_at: string}[]}} */
  const { history } = await api(`checks/${id}/history`);
  withHistory.add(id);
  const lines = history.map(({ status, detail, first_at, last_at }) =>
    element("p", "", dotted(status, status), ` ${dayAndTime(first_at)} to ${dayAndTime(last_at)}: ${detail}`),
  );
  place.replaceChildren(...(lines.length ? lines : ["No readings in the last 30 days."]));
}
