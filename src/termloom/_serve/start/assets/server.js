// Talking to the server, and showing why it refused.

import { fill, h } from "./shared.js";

export class Refusal extends Error {}

const GONE = "termloom does not answer. If it has stopped, start it again, and use the page that it opens.";

export async function ask(path, body) {
  const headers = { "X-Termloom-Token": new URLSearchParams(location.search).get("token") };
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, { headers, ...post }).catch(() => null);
  if (!response || response.status === 403) throw new Refusal(GONE);
  if (response.ok) return response.json();
  if (response.status === 400) throw new Refusal((await response.json()).error);
  throw new Refusal("termloom failed at that. `termloom run` on the same files shows why.");
}

export const warning = (...children) => h("div", { class: "notice warning" }, children);

// A place for refusals. `attempt` does an action, and shows there why it failed if it does.
export function refusals() {
  const element = h("div", { role: "alert" });
  const attempt = async (action) => {
    fill(element);
    try {
      await action();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(element, warning(error.message)).scrollIntoView({ block: "nearest" });
    }
  };
  return { element, attempt };
}
