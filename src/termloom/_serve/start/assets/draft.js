// The run that the user is setting up, and the folder where runs are kept.

import { ask, Refusal } from "./server.js";
import { h, store, storedUnder } from "./shared.js";

const FOLDER = "termloom-runs-folder";

// `settings` has only what the user chose, so that the run finds the rest as the command line does.
export const draft = { paths: [], settings: {}, name: null };

export function go(view) {
  location.hash = `#/${view}`;
}

export function setUp(paths, settings = {}, name = null) {
  Object.assign(draft, { paths, settings, name });
  go("columns");
}

export const lastPart = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

export async function keepRunsIn(path) {
  await ask("/folder", { path });
  store(FOLDER, path);
}

// The server keeps no settings, so the browser tells each new one the folder. Gives the reason if that fails.
export async function restoreFolder() {
  const path = storedUnder(FOLDER)[0]?.[1];
  if (!path) return null;
  try {
    const { is_chosen, job } = await ask("/overview");
    if (!is_chosen && !job) await ask("/folder", { path });
    return null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `Your folder of runs could not be opened. ${error.message}`;
  }
}

export const folderLine = (words, folder, from) =>
  h(
    "p",
    { class: "note" },
    `${words} `,
    h("code", {}, folder),
    ". ",
    h("a", { href: `#/folder/${from}` }, "Use another folder"),
  );
