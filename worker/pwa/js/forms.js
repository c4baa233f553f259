// Buttons and forms that call the edge, and say so when that fails.
import { explain } from "./api.js";
import { byId, element } from "./dom.js";
import { showBanner } from "./header.js";

/**
 * @param {HTMLButtonElement} button
 * @param {() => Promise<unknown>} work
 */
export function onTap(button, work) {
  button.addEventListener("click", async () => {
    button.disabled = true;
    await work().catch((error) => showBanner(explain(error)));
    button.disabled = false;
  });
  return button;
}

/**
 * @param {string} label
 * @param {() => Promise<unknown>} work
 */
export const action = (label, work) => onTap(element("button", "", label), work);

/**
 * What was typed stays in the form until the edge has taken it.
 * @param {string} id
 * @param {(filled: Record<string, string>, all: FormData) => Promise<{said: string}>} send
 */
export function onSubmit(id, send) {
  const form = /** @type {HTMLFormElement} */ (byId(id));
  const error = /** @type {Element} */ (form.querySelector(".error"));
  const button = /** @type {HTMLButtonElement} */ (form.querySelector("[type=submit]"));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const all = new FormData(form);
    const filled = [...all].map(([name, value]) => [name, String(value)]).filter(([, value]) => value);
    button.disabled = true;
    try {
      showBanner((await send(Object.fromEntries(filled), all)).said);
      error.textContent = "";
      form.removeAttribute("data-touched");
      const fold = form.closest("details");
      if (fold) form.reset();
      fold?.removeAttribute("open");
    } catch (failure) {
      error.textContent = explain(failure);
    }
    button.disabled = false;
  });
}

/**
 * In a card with a `data-key`, what the owner had unfolded stays so.
 * @param {string} id
 * @param {Element[]} cards
 * @param {string} ifNone
 */
export function showCards(id, cards, ifNone) {
  const folds = () => [...byId(id).querySelectorAll("details")];
  const name = (/** @type {Element} */ fold) => {
    const card = fold.closest("[data-key]");
    return (
      card &&
      `${card.getAttribute("data-key")} ${[...card.querySelectorAll("details")].indexOf(/** @type {any} */ (fold))}`
    );
  };
  const opened = new Set(folds().flatMap((fold) => (fold.open && name(fold)) || []));
  byId(id).replaceChildren(...(cards.length ? cards : [element("p", "empty", ifNone)]));
  for (const fold of folds()) fold.open ||= opened.has(name(fold) ?? "");
}
