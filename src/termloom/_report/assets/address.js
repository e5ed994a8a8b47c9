// Every view, with its search and filters, has an address after the #.

import { h } from "./dom.js";

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, with a bare %
  }
}

export function currentAddress() {
  const [, view, id, query] = /^#?\/?([^/?]*)(?:\/([^?]*))?\??(.*)$/s.exec(location.hash);
  return { view, id: id === undefined ? null : decoded(id), options: new URLSearchParams(query) };
}

export const option = (name) => currentAddress().options.get(name) ?? "";

// Typing in a search box changes the address without adding to the history.
export function setOption(name, value) {
  const { options } = currentAddress();
  if (value) options.set(name, value);
  else options.delete(name);
  const query = options.toString();
  history.replaceState(history.state, "", (location.hash.split("?")[0] || "#/") + (query && `?${query}`));
}

export function address(view, id = null, options = {}) {
  const query = new URLSearchParams(options).toString();
  return `#/${view}${id === null ? "" : `/${encodeURIComponent(id)}`}${query && `?${query}`}`;
}

export const link = (href, ...children) => h("a", { href }, children);
