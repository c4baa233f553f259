// Putting the app on the Home Screen. iOS has no prompt for that, so there the owner is told the steps.
import { byId } from "./dom.js";

export const needsInstallingByHand = () => "standalone" in navigator && !navigator.standalone;

export function offerInstalling() {
  byId("install-steps").hidden = !needsInstallingByHand();
  addEventListener("beforeinstallprompt", (event) => {
    const button = byId("install");
    button.hidden = false;
    button.onclick = () => {
      button.hidden = true;
      /** @type {any} */ (event).prompt();
    };
  });
}
