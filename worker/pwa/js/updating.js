// Starting again on the edge's new release, at a moment when that loses nothing.
/** @type {string | null} */
let loaded = null;
let isOutdated = false;

/** @param {string | null} release */
export function noteRelease(release) {
  loaded ??= release;
  isOutdated ||= Boolean(release) && release !== loaded;
}

/** The chat's draft, its attachments and what is unsent are all kept across a reload. */
export function updateIfIdle() {
  const isBusy = document.querySelector(
    "[data-touched], [data-uploading], #text:focus:not(:placeholder-shown)",
  );
  if (isOutdated && !isBusy) location.reload();
}
