import { element } from "./dom.js";

/** @param {import("./api.js").Attachment} file */
export function fileLink({ id, name, size }) {
  const amount = size < 1e6 ? `${Math.ceil(size / 1e3)} KB` : `${(size / 1e6).toFixed(1)} MB`;
  const link = element("a", "file", name, element("small", "", amount));
  return Object.assign(link, { href: `/api/files/${id}`, download: name });
}
