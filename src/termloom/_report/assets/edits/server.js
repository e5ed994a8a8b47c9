// Talking to `termloom serve`: it saves each change in the run, and makes the report again.

import { replaceData, run } from "../data.js";
import { pause } from "../dom.js";

const [BUSY_WAIT, IDLE_WAIT] = [100, 1000];

export const isServed = document.querySelector("meta[name=termloom-served]") !== null;

// `state` is the server's latest answer. `unsent` has lists of changes that it has not taken yet.
export const server = { state: { edits: run.edits }, unsent: [], reachable: true, refusal: null };

let wakeUp = () => {};

export async function ask(path, body) {
  const headers = { "X-Termloom-Token": new URLSearchParams(location.search).get("token") };
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, { headers, ...post });
  if (!response.ok && response.status !== 400) throw new TypeError(`The server answered ${response.status}.`);
  return response;
}

export function sendChanges(changes) {
  server.unsent.push(changes);
  server.refusal = null;
  wakeUp();
}

// One request at a time, so that changes arrive in order and no answer is older than the last.
async function exchange() {
  const [changes] = server.unsent;
  const response = await (changes ? ask("edits", changes) : ask("state"));
  const answer = await response.json();
  if (changes) server.unsent.shift();
  if (response.ok) server.state = answer;
  else server.refusal = answer.error;
  if (response.ok && answer.key !== run.key && !server.unsent.length) {
    replaceData(new DOMParser().parseFromString(await (await ask("./")).text(), "text/html"));
  }
}

// Calls `changed` when the results or the edits are no longer those on show, and `progressed` after every answer.
export async function followServer(changed, progressed) {
  const shown = () => JSON.stringify([run.key, server.state.edits]);
  for (;;) {
    const [before, refusal] = [shown(), server.refusal];
    try {
      await exchange();
      server.reachable = true;
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      server.reachable = false;
    }
    if (shown() !== before || server.refusal !== refusal) changed();
    progressed();
    if (server.reachable && server.unsent.length) continue;
    const woken = new Promise((resolve) => {
      wakeUp = resolve;
    });
    await Promise.race([woken, pause(server.reachable && server.state.activity ? BUSY_WAIT : IDLE_WAIT)]);
  }
}
