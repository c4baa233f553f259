// Which view is shown. The address decides, so that a notification's tap can open any of them.
import { explain, Refusal } from "../api.js";
import { byId } from "../dom.js";
import { wantedThread } from "../paging.js";
import * as activity from "./activity.js";
import * as fleet from "./fleet.js";
import * as memory from "./memory.js";
import * as missions from "./missions.js";
import * as needs from "./needs.js";
import * as schedules from "./schedules.js";
import * as search from "./search.js";
import * as settings from "./settings.js";
import * as health from "./status.js";
import * as team from "./team.js";

/** @type {Map<string, {read: (status: import("../api.js").Status) => Promise<any>, show: (data: any) => void}>} */
const VIEWS = new Map(
  Object.entries({ needs, missions, schedules, team, fleet, health, memory, activity, search, settings }),
);
/** @type {Map<string, string>} */
const shown = new Map();

const wanted = () => location.hash.slice(1);
export const isChatShown = () => !VIEWS.has(wanted());

export function followAddress() {
  for (const card of document.querySelectorAll(".cards [data-touched]")) card.removeAttribute("data-touched");
  for (const each of VIEWS.keys()) byId(each).hidden = each !== wanted();
  for (const link of byId("menu").querySelectorAll("a")) {
    link.ariaCurrent = link.hash.slice(1) === (isChatShown() ? "" : wanted()) ? "page" : null;
  }
  byId("chat").toggleAttribute("data-view", !isChatShown());
  byId("chat").toggleAttribute("data-thread", Boolean(wantedThread()));
  byId("title").textContent = isChatShown()
    ? wantedThread()
      ? "One thread"
      : "May"
    : byId(wanted()).ariaLabel;
  showState(isChatShown() || shown.has(wanted()) ? "" : "Loading…", false);
}

/**
 * @param {string} text
 * @param {boolean} hasFailed
 */
function showState(text, hasFailed) {
  byId("view-state").hidden = !text;
  byId("view-state-text").textContent = text;
  byId("try-again").hidden = !hasFailed;
  if (!isChatShown()) byId(wanted()).ariaBusy = String(!shown.has(wanted()));
}

export function showFailure() {
  const text = shown.has(wanted()) ? "This may be out of date." : "This can’t be loaded.";
  if (!isChatShown()) showState(`No connection. ${text}`, true);
}

/**
 * Redraws only on a change, so that nothing moves under a finger, and never over what is being typed.
 * @param {import("../api.js").Status} status
 */
export async function refresh(status) {
  const name = wanted();
  const view = VIEWS.get(name);
  if (!view) return;
  try {
    const data = await view.read(status);
    const state = JSON.stringify(data);
    const isInUse = byId(name).querySelector(".cards [data-touched], .cards textarea:focus");
    if (state !== shown.get(name) && !isInUse) {
      view.show(data);
      shown.set(name, state);
    }
    if (name === wanted()) showState("", false);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showState(explain(error), true);
  }
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof Element)) return;
  target.closest(".ask-body, .cards .card, .view form:not([role=search])")?.setAttribute("data-touched", "");
});
byId("menu").addEventListener(
  "click",
  () => byId("menu").matches(":popover-open") && byId("menu").hidePopover(),
);
