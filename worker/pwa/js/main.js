import { api } from "./api.js";
import { startChat, sync } from "./chat.js";
import { byId } from "./dom.js";
import { offerInstalling } from "./installing.js";
import { startPairing } from "./pairing.js";
import { registerAgain } from "./push.js";

// iOS lays the keyboard over the page instead of shrinking it.
function fitAboveKeyboard() {
  if (visualViewport?.scale !== 1) return;
  document.body.style.setProperty("--viewport-height", `${visualViewport.height}px`);
  document.body.style.setProperty("--viewport-top", `${visualViewport.offsetTop}px`);
  // The keyboard covers the home indicator, so the room left for that would be a gap.
  document.body.toggleAttribute("data-keyboard", innerHeight - visualViewport.height > 100);
}

// The edge sends a file's link from a mail here, because such a visit comes without the cookie.
function openLinkedFile() {
  const id = location.hash.match(/^#file=([0-9a-f]{32})$/)?.[1];
  if (!id) return;
  history.replaceState(null, "", "/");
  Object.assign(document.createElement("a"), { href: `/api/files/${id}`, download: "" }).click();
}

async function keepForOffline() {
  await navigator.serviceWorker.register("/sw.js");
  const loaded = performance.getEntriesByType("resource").map((entry) => new URL(entry.name).pathname);
  const files = new Set(["/", ...loaded.filter((path) => !path.startsWith("/api/"))]);
  (await navigator.serviceWorker.ready).active?.postMessage([...files]);
}

for (const event of ["resize", "scroll"]) visualViewport?.addEventListener(event, fitAboveKeyboard);
offerInstalling();
startPairing(sync);
startChat((paired) => {
  if (paired && byId("chat").hidden) Promise.allSettled([api("pair/renew", {}), registerAgain()]);
  if (paired) openLinkedFile();
  byId("chat").hidden = !paired;
  byId("pairing").hidden = paired;
});
if ("serviceWorker" in navigator) {
  addEventListener("load", keepForOffline);
  navigator.serviceWorker.onmessage = ({ data }) => location.assign(data.open);
}
