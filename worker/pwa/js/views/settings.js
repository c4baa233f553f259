import { api } from "../api.js";
import { byId } from "../dom.js";
import { onSubmit, onTap } from "../forms.js";
import * as push from "../push.js";
import { showDevices } from "./devices.js";

/**
 * @typedef {{quiet_hours: {start: string, end: string} | null, away: {until: string} | null,
 *   morning_time: string, morning_days: string[], timezone: string, paused: boolean, described: string[]}} Preferences
 * @typedef {{public_key: string, devices: {is_this_one: boolean, name: string, error: string | null}[]}} Push
 */

const form = /** @type {HTMLFormElement} */ (byId("hours-form"));
const button = (/** @type {string} */ id) => /** @type {HTMLButtonElement} */ (byId(id));
let publicKey = "";
let isEdited = false;
let isPaused = false;
let shownAway = "";

form.addEventListener("input", () => {
  isEdited = true;
});
onSubmit("hours-form", async ({ quiet_start = "", quiet_end = "", away_until = "", morning_time }, all) => {
  const changed = await api("preferences", {
    quiet_hours: quiet_start || quiet_end ? `${quiet_start}-${quiet_end}` : "off",
    // Left alone if untouched, since an absence set from chat may have a start as well.
    away_until: away_until === shownAway ? undefined : away_until || "off",
    morning_time,
    morning_days: all.getAll("day"),
  });
  isEdited = false;
  return changed;
});
onTap(button("push-on"), () => push.turnOn(publicKey));
onTap(button("push-off"), push.turnOff);
onTap(button("push-test"), () => api("push/test", {}));

onTap(button("pause"), () => api("preferences", { paused: !isPaused }));

export const read = async () => ({
  preferences: await api("preferences"),
  state: await api("push"),
  ...(await api("devices")),
});

/** @param {{preferences: Preferences, state: Push, devices: import("./devices.js").Device[]}} settings */
export function show({ preferences, state, devices }) {
  showDevices(devices);
  isPaused = preferences.paused;
  byId("pause").textContent = isPaused ? "Resume" : "Pause all autonomous work";
  byId("pause").classList.toggle("main", isPaused);
  byId("pause-state").textContent = isPaused
    ? "Paused. Missions, workflows and chasers wait, routines are skipped, and nothing goes out without your tap."
    : "Missions, workflows and routines run by themselves. Pausing leaves chat, reminders and alerts on.";
  publicKey = state.public_key;
  const isOn = state.devices.some((device) => device.is_this_one);
  const errors = state.devices
    .filter((each) => each.error)
    .map((each) => `I can’t notify ${each.name}: ${each.error}.`);
  const here = push.obstacle() ?? `${isOn ? "On" : "Off"} for this device.`;
  byId("push-state").textContent = [here, ...errors].join(" ");
  byId("push-on").hidden = isOn || Boolean(push.obstacle());
  byId("push-off").hidden = byId("push-test").hidden = !isOn;
  byId("hours-now").textContent = preferences.described.slice(0, -1).join(" ");
  if (!isEdited) fill(preferences);
}

/** @param {Preferences} preferences */
function fill({ quiet_hours, away, morning_time, morning_days, timezone }) {
  // Swedish dates are ISO dates, which is what the input wants.
  const local = away && new Date(away.until).toLocaleString("sv", { timeZone: timezone });
  shownAway = local?.slice(0, 16).replace(" ", "T") ?? "";
  form.away_until.value = shownAway;
  form.quiet_start.value = quiet_hours?.start.slice(0, 5) ?? "";
  form.quiet_end.value = quiet_hours?.end.slice(0, 5) ?? "";
  form.morning_time.value = morning_time.slice(0, 5);
  for (const day of form.day) day.checked = morning_days.includes(day.value);
}
