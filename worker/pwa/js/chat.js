// Keeps the screen in step with the edge: send what is unsent, then read what is new.
import { api, Refusal, Unpaired } from "./api.js";
import { closeAnswered } from "./asks.js";
import { attachedFiles, setAttached } from "./attachments.js";
import { addText, startComposer } from "./composer.js";
import { onUndo } from "./deeds.js";
import { byId } from "./dom.js";
import { showBanner, showPresence } from "./header.js";
import * as outbox from "./outbox.js";
import { listen } from "./socket.js";
import * as timeline from "./timeline.js";
import * as views from "./views/index.js";

const PAGE = 50;
const POLL_MS = 60_000;
const RETRY_MS = 3000;

/** @type {(paired: boolean) => void} */
let showScreen;
/** @type {(() => void) | null} */
let hangUp = null;
let connected = true;
let syncing = false;
let rungAgain = false;
let nextSync = 0;
let loadingEarlier = false;
let seen = 0;

/** @param {(paired: boolean) => void} onPairedKnown */
export function startChat(onPairedKnown) {
  showScreen = onPairedKnown;
  startComposer(send);
  onUndo((content) => send(content, []));
  byId("earlier").addEventListener("click", loadEarlier);
  views.followAddress();
  addEventListener("hashchange", views.followAddress);
  new IntersectionObserver(([button]) => button?.isIntersecting && loadEarlier()).observe(byId("earlier"));
  for (const event of ["online", "offline", "hashchange", "focus"]) addEventListener(event, sync);
  document.addEventListener("visibilitychange", () => document.hidden || sync());
  sync();
}

/**
 * @param {string} content
 * @param {import("./api.js").Attachment[]} files
 */
function send(content, files) {
  outbox.keep({ client_id: crypto.randomUUID(), content, files, ts: new Date().toISOString() });
  showUnsent();
  timeline.jumpToEnd();
  sync();
}

/** One at a time, so that messages go out and come in in order. */
export async function sync() {
  rungAgain = syncing;
  if (syncing) return;
  syncing = true;
  clearTimeout(nextSync);
  try {
    await sendAndRead();
    connected = true;
    showScreen(true);
    hangUp ??= listen(onFrame);
    await views.refresh();
    await goToLinkedMessage();
    await reportSeen();
  } catch (error) {
    connected = false;
    showPresence(null);
    if (error instanceof Unpaired) return signOut();
    if (byId("pairing").hidden) showScreen(true);
  } finally {
    syncing = false;
    showUnsent();
  }
  if (rungAgain) sync();
  else if (!connected) nextSync = setTimeout(sync, RETRY_MS);
  else if (!document.hidden) nextSync = setTimeout(sync, POLL_MS);
}

async function sendAndRead() {
  const delivered = [];
  for (const message of outbox.unsent().filter((each) => !each.refused)) {
    try {
      await api("message", { ...message, files: message.files.map((file) => file.id) });
      delivered.push(message.client_id);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      outbox.keep({ ...message, refused: error.message });
    }
  }
  // Status before messages: a job that it shows as over has its reply among them.
  const drafts = timeline.draftJobs();
  /** @type {import("./api.js").Status} */
  const status = await api("status");
  const after = timeline.newestId();
  /** @type {import("./api.js").Page} */
  const page = await api(after ? `messages?after=${after}` : `messages?limit=${PAGE}`);

  showPresence(status);
  timeline.showReceipts(status.receipts);
  const running = status.jobs.filter((job) => job.status === "running").map((job) => job.id);
  for (const jobId of drafts) if (!running.includes(jobId)) timeline.dropDraft(jobId);
  if (after) timeline.append(page.messages);
  else timeline.prepend(page);
  for (const clientId of [...delivered, ...page.messages.map((each) => each.client_id)])
    outbox.forget(clientId);
  rungAgain ||= Boolean(after) && page.more;
  await closeAnswered(status.open_asks, after);
}

/** @param {any} frame */
function onFrame(frame) {
  if (frame.type === "draft") {
    const isNew = !timeline.draftJobs().includes(frame.job_id);
    timeline.showDraft(frame.job_id, frame.html);
    if (isNew) sync(); // It may have been overtaken by its own reply.
  } else if (frame.type === "notification") {
    showBanner(`${frame.title}: ${frame.body}`);
  } else {
    sync();
  }
}

async function loadEarlier() {
  if (loadingEarlier) return;
  loadingEarlier = true;
  try {
    timeline.prepend(await api(`messages?before=${timeline.oldestId()}&limit=${PAGE}`));
  } catch {
    showBanner("I couldn’t load earlier messages. Check the connection and try again.");
  } finally {
    loadingEarlier = false;
  }
}

/** A notification's tap opens the message that it was about. */
async function goToLinkedMessage() {
  const id = Number(location.hash.match(/^#message=(\d+)$/)?.[1]);
  if (!id || id > timeline.newestId()) return;
  history.replaceState(null, "", "/");
  for (let oldest = 0; id < timeline.oldestId() && oldest !== timeline.oldestId(); await loadEarlier()) {
    oldest = timeline.oldestId();
  }
  timeline.point(id);
}

async function reportSeen() {
  const newest = timeline.newestId();
  if (newest <= seen || document.hidden || !document.hasFocus() || !views.isChatShown()) return;
  await api(`messages/${newest}/seen`, {});
  seen = newest;
}

function showUnsent() {
  timeline.showUnsent(outbox.unsent(), connected, (refused) => {
    addText(refused.content);
    setAttached([...attachedFiles(), ...refused.files]);
    outbox.forget(refused.client_id);
    showUnsent();
  });
}

function signOut() {
  hangUp?.();
  hangUp = null;
  byId("messages").replaceChildren();
  showScreen(false);
}
