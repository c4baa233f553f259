import { api } from "./api.js";
import { startChat, sync } from "./chat.js";
import { byId } from "./dom.js";
import { startPairing } from "./pairing.js";

// iOS lays the keyboard over the page instead of shrinking it.
function fitAboveKeyboard() {
  if (visualViewport?.scale !== 1) return;
  document.body.style.setProperty("--viewport-height", `${visualViewport.height}px`);
  document.body.style.setProperty("--viewport-top", `${visualViewport.offsetTop}px`);
}

async function keepForOffline() {
  await navigator.serviceWorker.register("/sw.js");
  const loaded = performance.getEntriesByType("resource").map((entry) => new URL(entry.name).pathname);
  const files = new Set(["/", ...loaded.filter((path) => !path.startsWith("/api/"))]);
  (await navigator.serviceWorker.ready).active?.postMessage([...files]);
}

for (const event of ["resize", "scroll"]) visualViewport?.addEventListener(event, fitAboveKeyboard);
startPairing(sync);
startChat((paired) => {
  if (paired && byId("chat").hidden) api("pair/renew", {}).catch(() => {});
  byId("chat").hidden = !paired;
  byId("pairing").hidden = paired;
});
if ("serviceWorker" in navigator) addEventListener("load", keepForOffline);
