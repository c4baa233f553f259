// This device's subscription, and the badge on the app's icon.
import { api, Refusal } from "./api.js";

const WANTED = "may.push";

/** Why this device can't have notifications, if it can't. */
export function obstacle() {
  if (!("PushManager" in window && "Notification" in window)) {
    return /iPhone|iPad/.test(navigator.userAgent)
      ? "For notifications, tap Share, then Add to Home Screen, and open me from there."
      : "This browser has no notifications. Use Safari, Chrome, Edge or Firefox.";
  }
  const isBlocked = Notification.permission === "denied";
  return isBlocked ? "Notifications are blocked. Allow them for May in this device’s settings." : null;
}

export const isUndecided = () => !obstacle() && localStorage.getItem(WANTED) === null;

/** @param {string} publicKey fetched beforehand, since iOS asks for permission only straight after a tap */
export async function turnOn(publicKey) {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Refusal("Notifications were not allowed. Allow them for May, then try again.");
  }
  await subscribe(publicKey);
  localStorage.setItem(WANTED, "on");
}

export async function turnOff() {
  await api("push/unsubscribe", {});
  localStorage.setItem(WANTED, "off");
  await (await (await navigator.serviceWorker.ready).pushManager.getSubscription())?.unsubscribe();
}

/** At each launch: iOS ends subscriptions without saying so. */
export async function registerAgain() {
  if (obstacle() || Notification.permission !== "granted" || localStorage.getItem(WANTED) !== "on") return;
  await subscribe((await api("push")).public_key);
}

/** @param {string} applicationServerKey */
async function subscribe(applicationServerKey) {
  const { pushManager } = await navigator.serviceWorker.ready;
  const ask = () => pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  const subscription = await ask()
    .catch(async (error) => {
      if (error.name !== "InvalidStateError") throw error;
      await (await pushManager.getSubscription())?.unsubscribe(); // It was made for another edge's key.
      return ask();
    })
    .catch((error) => {
      throw new Refusal(
        `This browser’s push service said no (${error.message}). Try again, or another browser.`,
      );
    });
  await api("push/subscription", subscription.toJSON());
}

/** @param {number} count */
export function showBadge(count) {
  navigator.setAppBadge?.(count).catch(() => {});
}
