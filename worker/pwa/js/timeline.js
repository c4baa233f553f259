// The conversation on screen: stored messages, then drafts, then what is not sent yet.
import { draftNode, messageNode, showReceipt, unsentNode } from "./bubbles.js";
import { byId } from "./dom.js";
import { dayName } from "./time.js";

const scroller = byId("scroller");
const list = byId("messages");
/** @type {Map<number, HTMLElement>} */
const drafts = new Map();
let followingTheEnd = true;

scroller.addEventListener("scroll", noteScroll);
new ResizeObserver(changed).observe(scroller);

function noteScroll() {
  followingTheEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
}

function changed() {
  if (followingTheEnd) scroller.scrollTop = scroller.scrollHeight;
}

export function jumpToEnd() {
  followingTheEnd = true;
  changed();
}

/** @param {number} id */
export function point(id) {
  list.querySelector(".linked")?.classList.remove("linked");
  const node = list.querySelector(`[data-id="${id}"]`);
  node?.classList.add("linked");
  node?.scrollIntoView({ block: "start" });
  noteScroll();
}

const nodes = () => /** @type {HTMLElement[]} */ ([...list.children]);
export const oldestId = () => Number(nodes().at(0)?.dataset.id ?? 0);
export const newestId = () => Number(nodes().at(-1)?.dataset.id ?? 0);
export const draftJobs = () => [...drafts.keys()];

/** @param {import("./api.js").Message[]} messages */
export function append(messages) {
  list.append(...messages.map(messageNode));
  if (messages.length) markDays();
  changed();
}

/** @param {import("./api.js").Page} page */
export function prepend(page) {
  const belowTheTop = scroller.scrollHeight - scroller.scrollTop;
  list.prepend(...page.messages.map(messageNode));
  byId("earlier").hidden = !page.more;
  markDays();
  scroller.scrollTop = scroller.scrollHeight - belowTheTop;
  changed();
}

function markDays() {
  let previous = "";
  for (const node of nodes()) {
    const day = new Date(String(node.dataset.ts)).toDateString();
    if (day === previous) delete node.dataset.day;
    else node.dataset.day = dayName(String(node.dataset.ts));
    previous = day;
  }
}

/** @param {import("./api.js").Status["receipts"]} open */
export function showReceipts(open) {
  for (const label of list.querySelectorAll('.receipt:not([data-receipt="answered"])')) {
    const node = /** @type {HTMLElement} */ (label.closest(".message"));
    showReceipt(node, open[String(node.dataset.id)] ?? "answered");
  }
}

/**
 * @param {number} jobId
 * @param {string} html
 */
export function showDraft(jobId, html) {
  const node = draftNode(html);
  if (drafts.has(jobId)) drafts.get(jobId)?.replaceWith(node);
  else byId("drafts").append(node);
  drafts.set(jobId, node);
  changed();
}

/** @param {number} jobId */
export function dropDraft(jobId) {
  drafts.get(jobId)?.remove();
  drafts.delete(jobId);
}

/**
 * @param {import("./outbox.js").Unsent[]} messages
 * @param {boolean} connected
 * @param {(message: import("./outbox.js").Unsent) => void} edit
 */
export function showUnsent(messages, connected, edit) {
  byId("outbox").replaceChildren(...messages.map((each) => unsentNode(each, connected, () => edit(each))));
  byId("welcome").hidden = !connected || messages.length > 0 || list.childElementCount > 0;
  changed();
}
