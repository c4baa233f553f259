import { api, Refusal } from "../api.js";
import { undoButton } from "../deeds.js";
import { byId, element } from "../dom.js";
import { action, showCards } from "../forms.js";
import { showBanner } from "../header.js";
import { send } from "../outbox.js";
import { liveTime } from "../time.js";

/**
 * @typedef {{id: string, kind: string, text: string, source: string, state: string}} Item
 * @typedef {{id: string, made: string, summary: string, source: string, is_undone: boolean}} Change
 * @typedef {{items: Item[], left_out: number, history: Change[], as_of: string | null}} Memory
 */

const MOST_SHOWN = 100;
const NONE = {
  fact: "No facts yet. Tell me about your business, and I’ll remember.",
  decision: "No decisions yet. Tell me one, and I’ll hold to it.",
  note: "No notes yet. Tell me an idea to keep.",
  history: "I haven’t changed my memory yet.",
};
const form = /** @type {HTMLFormElement} */ (byId("memory-form"));
/** @type {Memory} */
let memory = { items: [], left_out: 0, history: [], as_of: null };

form.addEventListener("input", () => show(memory));
form.addEventListener("submit", (event) => event.preventDefault());

export const read = () => api("memory");

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {Memory} latest */
export function show(latest) {
  memory = latest;
  const words = folded(form.words.value).split(/\s+/).filter(Boolean);
  const matches = (/** @type {string} */ text) => words.every((word) => folded(text).includes(word));
  const kind = /** @type {keyof typeof NONE} */ (form.kind.value);
  const items = memory.items.filter((item) =>
    words.length ? matches(`${item.source} ${item.text}`) : item.kind === kind,
  );
  const changes = memory.history.filter((each) => matches(each.summary));
  const cards = kind === "history" ? changes.map(change) : items.slice(0, MOST_SHOWN).map(card);
  const none = words.length
    ? "Nothing here has those words. Ask me in the chat, and I’ll search everything."
    : NONE[kind];
  showCards("memory-list", cards, memory.as_of ? none : "My memory shows here once my computer has run.");
  byId("memory-age").replaceChildren(
    kind !== "history" && items.length > MOST_SHOWN
      ? `Search to see ${items.length - MOST_SHOWN} more. `
      : "",
    memory.left_out ? `${memory.left_out} older ones are only on my computer. ` : "",
    ...(memory.as_of ? ["Copied from my computer ", liveTime(memory.as_of), "."] : []),
  );
}

/** @param {Item} item */
function card({ id, kind, text, source, state }) {
  const words = Object.assign(element("textarea", ""), { rows: 3, maxLength: 4000 });
  const save = action("Save", async () => {
    if (!words.value.trim() || words.value === text) throw new Refusal("Write what is right first.");
    send(`/correct ${id} ${words.value.trim().toWellFormed()}`);
    showBanner("I’ll correct it, and say so in the chat.");
    redraw();
  });
  save.classList.add("main");
  const correct = action("Correct", async () => {
    words.value = kind === "fact" ? text : "";
    const cancel = action("Cancel", async () => redraw());
    node.append(element("label", "field", "What is right", words), element("div", "choices", save, cancel));
    correct.remove();
    words.focus();
  });
  correct.className = "plain";
  const facts = element(
    "span",
    "quiet",
    [kind[0]?.toUpperCase() + kind.slice(1), source, state].filter(Boolean).join(" · "),
  );
  const isPast = Boolean(state) && state !== "parked";
  const foot = element("div", "row", facts, ...(state ? [] : [correct]));
  const node = element("article", "card slim", element("p", isPast ? "past" : "prose", text), foot);
  return node;
}

const redraw = () => show(memory);

/** @param {Change} change */
function change({ id, made, summary, source, is_undone }) {
  const facts = element("span", "quiet", liveTime(made), ` · ${source}${is_undone ? " · undone" : ""}`);
  const foot = element("div", "row", facts, ...(is_undone ? [] : [undoButton(`/undo ${id}`)]));
  return element("article", "card slim", element("p", is_undone ? "past" : "", summary), foot);
}
