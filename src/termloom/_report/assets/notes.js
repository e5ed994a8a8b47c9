// This run's documents: finding one, naming the flags in it, and the groups that it belongs to.

import { allDocuments, chunk, lazily, run } from "./data.js";
import { FLAG_NAMES } from "./marks.js";

export const flagsIn = (bits) => [...FLAG_NAMES.keys()].filter((flag) => bits & run.bits[flag]);

export function statusText(bits) {
  const names = flagsIn(bits).map((flag) => FLAG_NAMES.get(flag));
  return names.join(", ") || "present";
}

// The place of the last of some rising `starts` that is not past a number.
function partOf(starts, number) {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle] <= number) low = middle;
    else high = middle - 1;
  }
  return low;
}

export const chunkOfDocument = (number) => run.documentStarts[partOf(run.documentStarts, number)];

// A note's text and marks outlast every edit. What the edits make of its marks, and its topics, come by shard.
export async function documentByNumber(number) {
  const [first, shard] = [chunkOfDocument(number), partOf(run.shardStarts, number)];
  const ofShard = (name) => `${name}-${shard}` in run.versions && chunk(`${name}-${shard}`);
  const parts = [chunk(`documents-${first}`), ...["edited", "edited-concepts", "mixes"].map(ofShard)];
  const [notes, edited, concepts, mixes] = await Promise.all(parts);
  const [note, place] = [notes[number - first], number - run.shardStarts[shard]];
  note.mix = mixes ? mixes.mix[place] : [];
  note.edited = edited ? edited[place] : [];
  if (concepts) Object.assign(note, { editedConceptIds: concepts.ids, editedConcepts: concepts.marks[place] });
  return note;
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
