// What May really did, below her words.
import { element } from "./dom.js";

/** @param {import("./api.js").Deed[]} deeds */
export function deedList(deeds) {
  const list = element("ul", "deeds", ...deeds.map(deedItem));
  list.setAttribute("aria-label", "What May did");
  return list;
}

/** @param {import("./api.js").Deed} deed */
function deedItem(deed) {
  const item = element("li", "", element("span", "", deed.text));
  if (deed.undo) item.appendChild(element("button", "", "Undo")).dataset.undo = deed.undo;
  return item;
}

/** @param {(content: string) => void} send as any other message, so that it waits if the computer is off */
export function onUndo(send) {
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement && target.dataset.undo)) return;
    send(`/undo ${target.dataset.undo}`);
    target.disabled = true;
  });
}
