import { api, remove } from "../api.js";
import { element } from "../dom.js";
import { action, onSubmit, showCards } from "../forms.js";

/** @typedef {{id: number, kind: string, text: string, when: string, paused: boolean}} Schedule */

onSubmit("schedule-form", (filled) => api("schedules", filled));

export const read = () => api("schedules");

/** @param {{schedules: Schedule[]}} all */
export function show({ schedules }) {
  const ifNone = "Nothing is scheduled. Try “remind me Friday at 9 to call the bank” in the chat.";
  showCards("schedule-list", schedules.map(card), ifNone);
}

/** @param {Schedule} schedule */
function card({ id, kind, text, when, paused }) {
  const facts = element("p", "quiet", `${kind === "routine" ? "I do this" : "Reminder"} · ${when}`);
  const choices = element(
    "div",
    "choices",
    action(paused ? "Resume" : "Pause", () => api(`schedules/${id}/${paused ? "resume" : "pause"}`, {})),
    action("Delete", async () => confirm(`Delete “${text}”?`) && remove(`schedules/${id}`)),
  );
  return element("article", "card", element("div", "", element("strong", "", text), facts), choices);
}
