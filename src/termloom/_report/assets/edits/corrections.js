// Which changes a form makes to the edits, and when it refuses. `wanted` is the list of entries so far.

import { phraseKey } from "../search/spelling.js";
import { removal } from "./entries.js";

// Variants that differ only in case, number or hyphens are the same words, which no edit can part.
const SEPARABLE = /order|derivation|acronym|spacing|synonym|numerals|rewording|small|typo/;

export const isAbout = (entry, acronym) =>
  (entry.kind === "not_abbreviations" && entry.value === acronym) ||
  (entry.kind === "acronyms" && entry.name === acronym) ||
  (entry.kind === "senses" && entry.value.acronym === acronym);

// The uses that the report lists under one sense: the senses that termloom itself `found` for them, and a test of
// whether an entry `concerns` them.
//
// A `[[senses]]` entry names its uses by the sense that was found, whatever other entries make of it. A sense lists
// the uses that the entries `inEffect` brought to it, and also its own, unless it has none or an entry took them away.
export function usesOfSense(sense, inEffect, looseKey) {
  const same = (one, other) => phraseKey(one, looseKey) === phraseKey(other, looseKey);
  const isSingle = (entry) => entry.kind === "senses" && isAbout(entry, sense.acronym);
  const [own, applied] = [sense.long_form ?? "", inEffect.filter(isSingle).map((entry) => entry.value)];
  const found = applied.filter(({ means }) => same(means, own)).map(({ was }) => was);
  if (sense.unedited_frequency !== 0 && !applied.some(({ was }) => same(was, own))) found.push(own);
  return { found, concerns: (entry) => isSingle(entry) && found.some((was) => same(was, entry.value.was)) };
}

// The changes by which these `uses` of an abbreviation get the long form `means`. With no `uses`, every use gets it.
export function senseChanges(acronym, uses, means, wanted) {
  const earlier = wanted.filter((entry) => isAbout(entry, acronym));
  const single = earlier.filter((entry) => entry.kind === "senses");
  if (!uses || single.length < earlier.length) {
    const replaced = earlier.filter((entry) => entry.kind !== "acronyms");
    return [...replaced.map(removal), { kind: "acronyms", name: acronym, value: means }];
  }
  const added = uses.found
    .filter((was) => was !== means)
    .map((was) => ({ kind: "senses", value: { acronym, was, means } }));
  return [...single.filter(uses.concerns).map(removal), ...added];
}

// Its senses would match nothing once it is an ordinary word, so they go.
export function notAbbreviationChanges(acronym, wanted) {
  const senses = wanted.filter((entry) => isAbout(entry, acronym) && entry.kind !== "not_abbreviations");
  return [...senses.map(removal), { kind: "not_abbreviations", value: acronym }];
}

// Whether the term that is listed under this name is rejected. The edit may know it by an earlier name.
export function isRejected(name, wanted) {
  const earlier = wanted.filter(({ kind, value }) => kind === "rename" && value === name).map((entry) => entry.name);
  return wanted.some(({ kind, value }) => kind === "reject" && (value === name || earlier.includes(value)));
}

// Whether two names differ only in case and spacing, as for `spelling_key` in _settings/edits.py.
export function isSameName(one, other) {
  const folded = (name) => name.trim().toLowerCase().replace(/\s+/g, " ");
  return folded(one) === folded(other);
}

// Why a term cannot take a name, if it cannot. `namesakes` are the terms that the report lists under that name. An
// edit names a term as it is `written`, whatever it has been renamed.
export function renameRefusal(term, name, namesakes, wanted) {
  const renames = wanted.filter((entry) => entry.kind === "rename");
  const holders = [
    ...namesakes.map((other) => other.written).filter((written) => !renames.some((entry) => entry.name === written)),
    ...renames.filter((entry) => isSameName(entry.value, name)).map((entry) => entry.name),
  ];
  const isGone = (written) =>
    wanted.some(
      ({ kind, value }) => (kind === "reject" && value === written) || (kind === "merge" && value.indexOf(written) > 0),
    );
  const isTaken = holders.some((written) => written !== term.written && !isGone(written));
  return isTaken ? "Another term has that name. To join them, merge them." : null;
}

// A merged term goes by the name of its first member, so a new name for the one that joins it would be unused.
export function mergeChanges(first, joining, wanted) {
  const unused = wanted.filter((entry) => entry.kind === "rename" && isSameName(entry.name, joining.written));
  return [...unused.map(removal), { kind: "merge", value: [first.written, joining.written] }];
}

// The variants that can be made terms of their own. The last one must stay, or there would be no term to leave.
export function separableVariants(term, wanted) {
  const isSplit = (row) => wanted.some((entry) => entry.kind === "split" && entry.value === row.variant);
  const staying = (term.variants ?? []).filter((row) => !isSplit(row));
  return staying.length > 1 ? staying.filter((row) => SEPARABLE.test(row.reason)) : [];
}
