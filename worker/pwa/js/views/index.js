// Which view is shown. The address decides, so that a notification's tap can open any of them.
import { byId } from "../dom.js";
import * as health from "./health.js";
import * as missions from "./missions.js";
import * as needs from "./needs.js";
import * as schedules from "./schedules.js";
import * as settings from "./settings.js";

/** @type {Map<string, {read: () => Promise<any>, show: (data: any) => void}>} */
const VIEWS = new Map(Object.entries({ needs, missions, schedules, health, settings }));
let shown = "";

export const isChatShown = () => !VIEWS.has(location.hash.slice(1));

export function followAddress() {
  const name = location.hash.slice(1);
  for (const card of document.querySelectorAll("[data-touched]")) card.removeAttribute("data-touched");
  for (const each of VIEWS.keys()) byId(each).hidden = each !== name;
  byId("chat").toggleAttribute("data-view", !isChatShown());
  byId("title").textContent = isChatShown() ? "May" : byId(name).ariaLabel;
}

/** Redraws only on a change, so that nothing moves under a finger, and never over what is being typed. */
export async function refresh() {
  const view = VIEWS.get(location.hash.slice(1));
  if (!view) return;
  const data = await view.read();
  if (byId(location.hash.slice(1))?.querySelector("[data-touched], .cards textarea:focus")) return;
  const minute = Math.floor(Date.now() / 60_000);
  const state = JSON.stringify([minute, data], (name, value) => (name === "as_of" ? null : value));
  if (state !== shown) view.show(data);
  shown = state;
}

document.addEventListener("input", ({ target }) => {
  if (target instanceof Element) target.closest(".ask-body, .cards .card")?.setAttribute("data-touched", "");
});
byId("menu").addEventListener("click", () => byId("menu").hidePopover());
