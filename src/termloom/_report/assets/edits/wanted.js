// The edits that the reader wants, which the results may not have caught up with.

import { run } from "../data.js";
import { storeChanges, storedChanges } from "./browser.js";
import { editStates, entriesOf, reversal, withChanges } from "./entries.js";
import { isServed, sendChanges, server } from "./server.js";

let knownEdits = null;

function currentEdits() {
  if (knownEdits) return knownEdits;
  const inEffect = entriesOf(run.edits);
  const wanted = isServed
    ? withChanges(entriesOf(server.state.edits), server.unsent.flat())
    : withChanges(inEffect, storedChanges());
  knownEdits = { wanted, rows: editStates(inEffect, wanted) };
  return knownEdits;
}

export const wantedEdits = (kind) => currentEdits().wanted.filter((entry) => !kind || entry.kind === kind);

export const editRows = () => currentEdits().rows;

export const waitingEdits = (kind) =>
  editRows()
    .filter((row) => row.state === "waiting" && row.entry.kind === kind)
    .map((row) => row.entry);

export function editsChanged() {
  knownEdits = null;
  window.dispatchEvent(new Event("edited"));
}

// Gives the changes that would undo these.
export function changeEdits(changes) {
  const undoing = reversal(wantedEdits(), changes);
  if (isServed) sendChanges(changes);
  else storeChanges(changes);
  editsChanged();
  return undoing;
}
