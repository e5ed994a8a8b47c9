// Which changes a form makes to the edits, and when it refuses. `wanted` is the list of entries so far.

import { removal } from "./entries.js";

export const isAbout = (entry, acronym) =>
  (entry.kind === "acronyms" && entry.name === acronym) || (entry.kind === "senses" && entry.value.acronym === acronym);

export function senseChanges(sense, means, everywhere, wanted) {
  const { acronym } = sense;
  const earlier = wanted.filter((entry) => isAbout(entry, acronym));
  const single = earlier.filter((entry) => entry.kind === "senses");
  if (everywhere || single.length < earlier.length) {
    return [...single.map(removal), { kind: "acronyms", name: acronym, value: means }];
  }
  const own = sense.long_form ?? "";
  const replaced = single.filter(({ value }) => value.was === own || value.means === own);
  const found = new Set(replaced.length ? replaced.map(({ value }) => value.was) : [own]);
  const added = [...found]
    .filter((was) => was !== means)
    .map((was) => ({ kind: "senses", value: { acronym, was, means } }));
  return [...replaced.map(removal), ...added];
}
