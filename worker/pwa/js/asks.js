// The card on which the owner says yes or no.
import { api } from "./api.js";
import { element } from "./dom.js";
import { action } from "./forms.js";

const CHOICES = {
  was_this_you: { yes: "Yes, that was me", no: "Not me" },
  proposal: { yes: "Go ahead", no: "Leave it" },
  decision: { yes: "Record it", no: "Don’t" },
  change: { yes: "Do it", no: "Don’t" },
  task: { yes: "Done", no: "Drop" },
  follow_up: { yes: "Got it", no: "Drop" },
};
const OPEN = ".ask:has(.choices button)";

/** @param {import("./api.js").Ask} ask */
export function askParts(ask) {
  const choices = element("div", "choices");
  showChoices(choices, ask);
  const detail = Object.assign(element("div", "outside", ask.detail), { tabIndex: 0 });
  return ask.detail ? [detail, choices] : [choices];
}

/**
 * @param {Element} choices
 * @param {import("./api.js").Ask} ask
 */
function showChoices(choices, ask) {
  if (ask.answer) return choices.replaceChildren(`You said: ${CHOICES[ask.kind][ask.answer]}`);
  choices.setAttribute("data-ask", String(ask.id));
  for (const [answer, label] of Object.entries(CHOICES[ask.kind])) {
    const button = action(label, async () => showChoices(choices, await api(`asks/${ask.id}`, { answer })));
    choices.appendChild(button).classList.toggle("main", answer === "yes");
  }
}

/**
 * Updates cards that were answered on another device.
 * @param {number[]} stillOpen
 * @param {number} newestKnown messages after this one may be newer than `stillOpen`
 */
export async function closeAnswered(stillOpen, newestKnown) {
  for (const card of document.querySelectorAll(OPEN)) {
    const choices = /** @type {Element} */ (card.querySelector(".choices"));
    const messageId = Number(card.getAttribute("data-id"));
    if (messageId > newestKnown || stillOpen.includes(Number(choices.getAttribute("data-ask")))) continue;
    const { ask } = await api(`messages/${messageId}`);
    if (ask.answer) showChoices(choices, ask);
  }
}
