import { api, remove } from "../api.js";
import { byId, element } from "../dom.js";
import { action, onTap } from "../forms.js";
import { liveTime } from "../time.js";

/** @typedef {{id: number, name: string, paired_at: string, is_this_one: boolean}} Device */

let count = 0;

onTap(/** @type {HTMLButtonElement} */ (byId("add-device")), async () => {
  const { code, expires_in_minutes } = await api("devices/code", {});
  const how = `On the other device, open ${location.host} and type this within ${expires_in_minutes} minutes:`;
  byId("new-code").replaceChildren(element("p", "quiet", how), element("code", "", code));
});

/** @param {Device[]} devices */
export function showDevices(devices) {
  if (devices.length !== count) byId("new-code").replaceChildren();
  count = devices.length;
  byId("device-list").replaceChildren(
    ...devices.map(({ id, name, paired_at, is_this_one }) => {
      const facts = element(
        "p",
        "quiet",
        is_this_one ? "This device, paired " : "Paired ",
        liveTime(paired_at),
      );
      const question = is_this_one
        ? "Sign this device out? It will need a new code."
        : `Sign ${name} out for good?`;
      const revoke = action("Revoke", async () => confirm(question) && remove(`devices/${id}`));
      revoke.ariaLabel = `Revoke ${name}`;
      return element("div", "row", element("div", "", name, facts), revoke);
    }),
  );
}
