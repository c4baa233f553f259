import { api, Refusal } from "../api.js";
import { element } from "../dom.js";
import { action, onSubmit, showCards } from "../forms.js";
import { showBanner } from "../header.js";
import { missionParts } from "../proof.js";
import { ago } from "../time.js";

/** @typedef {import("../api.js").Mission & {updated_at: string, ask_ids: number[]}} Shown */

const ORDER = ["running", "blocked", "review", "pending", "failed", "complete", "cancelled"];
const HEALTH = { running: "green", complete: "green", review: "yellow", blocked: "yellow", failed: "red" };

onSubmit("mission-form", ({ objective, criteria = "", checks = "", repo, budget }) => {
  const lines = (/** @type {string} */ text) => text.split("\n").filter((line) => line.trim());
  const acceptance_criteria = [...lines(criteria), ...lines(checks).map((run) => ({ text: run, run }))];
  return api("missions", { objective, acceptance_criteria, scope: { repos: repo }, max_budget_usd: budget });
});

export const read = () => api("missions");

/** @param {{missions: Shown[]}} all */
export function show({ missions }) {
  const sorted = missions.toSorted((one, other) => ORDER.indexOf(one.status) - ORDER.indexOf(other.status));
  showCards(
    "mission-list",
    sorted.map(card),
    "No missions yet. Try “build me a quote calculator” in the chat.",
  );
}

/** @param {Shown} mission */
function card(mission) {
  const status = element("p", "quiet", `${mission.id} · ${mission.status} · ${ago(mission.updated_at)}`);
  status.dataset.health = HEALTH[/** @type {"running"} */ (mission.status)] ?? "";
  const state = Object.assign(element("p", "", mission.state), { role: "status" });
  return element("article", "card", status, ...missionParts(mission), state, ...controls(mission));
}

/** @param {Shown} mission */
function controls({ id, status, is_queued, ask_ids }) {
  /**
   * @param {string} verb
   * @param {string} [text]
   */
  const order = async (verb, text) => showBanner((await api(`missions/${id}/${verb}`, { text })).said);
  const needsYou = ask_ids.length
    ? [Object.assign(element("a", "", "It needs you"), { href: "#needs" })]
    : [];
  if (!is_queued) {
    const label = status === "pending" ? "Check it, and ask me for a Go" : "Ask me again";
    const mayAsk = !ask_ids.length && ["pending", "review", "failed", "blocked"].includes(status);
    return mayAsk ? [action(label, () => order("offer"))] : needsYou;
  }
  const words = Object.assign(element("textarea", ""), { rows: 2, maxLength: 10_000 });
  const steer = action("Steer", async () => {
    if (!words.value.trim()) throw new Refusal("Say what it should do differently.");
    await order("steer", words.value);
    words.value = "";
    words.closest("[data-touched]")?.removeAttribute("data-touched");
  });
  const stop = action("Stop", async () => confirm(`Stop ${id}? Its work is kept.`) && order("stop"));
  return [
    ...needsYou,
    element("label", "field", "Tell it something", words),
    element("div", "choices", steer, stop),
  ];
}
