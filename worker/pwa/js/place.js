// Keeping the reader's place while what is above it grows or shrinks. Safari has no scroll anchoring.
import { byId } from "./dom.js";

const scroller = byId("scroller");
const list = byId("messages");
/** @type {{id: string, top: number} | null} */
let anchor = null;
let isAtTheBottom = true;
let notedAt = 0;

// Not the message's own top, which holds a day's divider that can move to an earlier one.
const topOf = (/** @type {Element} */ node) => /** @type {HTMLElement} */ (node.firstElementChild).offsetTop;
const isShown = () => scroller.clientHeight > 0;

function note() {
  if (!isShown()) return;
  isAtTheBottom = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
  notedAt = scroller.scrollTop;
  const nodes = /** @type {HTMLElement[]} */ ([...list.children]);
  const first = nodes.find((node) => node.offsetTop + node.offsetHeight > scroller.scrollTop);
  anchor = first ? { id: String(first.dataset.id), top: topOf(first) } : null;
}

/** @param {number} [scrolled] where it was before the change, if that is known */
function restore(scrolled) {
  const node = anchor && list.querySelector(`[data-id="${anchor.id}"]`);
  const shift = node && anchor && isShown() ? topOf(node) - anchor.top : 0;
  const isMadeUpFor = scrolled === undefined && shift < 0 && isAtTheBottom; // By the browser.
  const wanted = (scrolled ?? scroller.scrollTop) + (isMadeUpFor ? 0 : shift);
  if (wanted !== scroller.scrollTop) scroller.scrollTop = wanted; // Setting it ends a flick on iOS.
  note();
}

export function isFollowing() {
  if (scroller.scrollTop < notedAt) note(); // The scroll event comes a frame later.
  return isAtTheBottom;
}

export function toTheBottom() {
  isAtTheBottom = true;
  scroller.scrollTop = scroller.scrollHeight;
  note();
}

/**
 * @param {() => void} change
 * @param {boolean} mayFollow whether a reader who is at the bottom goes along
 */
export function keeping(change, mayFollow = true) {
  const scrolled = scroller.scrollTop;
  const follows = mayFollow && isFollowing();
  if (!follows) note();
  change();
  if (follows) toTheBottom();
  else restore(scrolled);
}

/** @param {Element} node */
export function scrollTo(node) {
  node.scrollIntoView({ block: "start" });
  note();
}

scroller.addEventListener("scroll", () => {
  restore();
  scroller.toggleAttribute("data-away", !isAtTheBottom);
});
// The keyboard, a strip or a growing composer. It is first, so that it is told first.
new ResizeObserver(() => isFollowing() && toTheBottom()).observe(scroller);
new ResizeObserver(() => restore()).observe(list);
