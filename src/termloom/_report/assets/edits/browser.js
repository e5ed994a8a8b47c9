// Changes that wait in the browser, when the report is opened from disk.
//
// They follow the report through a rerun into its folder, and to another run of the same notes. Once a later run has
// one in effect it is `settled` there, so that taking it out of the edits file by hand does not bring it back.

import { run } from "../data.js";
import { store, storedUnder } from "../storage.js";
import { entriesOf, entryId, sameEntry } from "./entries.js";

const CHANGES = "termloom-change ";
const OPENED_AT = Date.now();
const PLACE = location.pathname;

const isOurs = (record) => record.place === PLACE || (run.corpus && record.corpus === run.corpus);

function waitingRecords() {
  // A tab that was opened before the rerun must still count the change.
  const isSettled = ({ place, settled }) => {
    const times = place === PLACE ? [settled[place]] : Object.values(settled);
    return times.some((time) => time <= OPENED_AT);
  };
  const records = storedUnder(CHANGES).filter(([, record]) => isOurs(record) && !isSettled(record));
  return records.sort(([, one], [, other]) => one.order - other.order);
}

export const storedChanges = () => waitingRecords().map(([, record]) => record.change);

export function storeChanges(changes) {
  let order = storedUnder(CHANGES).reduce((last, [, record]) => Math.max(last, record.order), 0);
  for (const change of changes) {
    const record = { change, place: PLACE, corpus: run.corpus, madeIn: run.key, order: ++order, settled: {} };
    store(`${CHANGES}${PLACE} ${entryId(change)}`, record);
  }
}

export function settleChanges() {
  const inEffect = new Map(entriesOf(run.edits).map((entry) => [entryId(entry), entry]));
  for (const [key, record] of waitingRecords()) {
    const entry = inEffect.get(entryId(record.change));
    const isDone = record.change.remove ? !entry : entry && sameEntry(entry, record.change);
    if (isDone && record.madeIn !== run.key) {
      store(key, { ...record, settled: { ...record.settled, [PLACE]: OPENED_AT } });
    }
  }
}
