// This run's documents: finding one, naming the flags in it, and the groups that it belongs to.

import { allDocuments, chunk, lazily, run } from "./data.js";
import { FLAG_NAMES } from "./marks.js";

export const flagsIn = (bits) => [...FLAG_NAMES.keys()].filter((flag) => bits & run.bits[flag]);

export function statusText(bits) {
  const names = flagsIn(bits).map((flag) => FLAG_NAMES.get(flag));
  return names.join(", ") || "present";
}

export function chunkOfDocument(number) {
  let [low, high] = [0, run.documentStarts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (run.documentStarts[middle] <= number) low = middle;
    else high = middle - 1;
  }
  return low;
}

export async function documentByNumber(number) {
  const part = chunkOfDocument(number);
  const first = run.documentStarts[part];
  return (await chunk(`documents-${part}`))[number - first];
}

export const documentNumbers = lazily(async () => new Map((await allDocuments()).map((row) => [row.id, row.number])));

export const belongsTo = (row, groups) => groups.every((group) => row[group.by] === group.group);

// The distinct documents that are in all of these groups, each with the id of its copy there.
export async function membersOf(groups) {
  const members = new Map();
  for (const row of await allDocuments()) {
    const original = row.original ?? row.number;
    if (belongsTo(row, groups) && !members.has(original)) members.set(original, row.id);
  }
  return members;
}
