// Searching this run's lists, by the spelling rules that it was made with.

import { commonestFirst } from "../concept-tree.js";
import { allConcepts, wordingsById } from "../concepts.js";
import { allSenses, allTerms, chunk, lazily, run } from "../data.js";
import { NameSearch, SynonymSearch } from "./names.js";
import { looseKeyFor } from "./spelling.js";

export const looseKey = looseKeyFor(run.alternations);

export const nameSearch = (rows, namesOf) => new NameSearch(rows, namesOf, looseKey);

// A term is found by its concept's name too.
export const termSearch = lazily(async () => {
  const [terms, concepts] = await Promise.all([allTerms(), allConcepts()]);
  return nameSearch(terms, (row) => `${row.term}|${row.spellings}|${concepts.byId(row.concept)?.name ?? ""}`);
});

// A concept is found by its terms, and by the vocabulary's names for it even if no note uses them.
export const conceptSearch = lazily(async () => {
  if (!run.concepts) return nameSearch([], null);
  const [{ rows }, { names }, wordings] = await Promise.all([allConcepts(), chunk("concept-names"), wordingsById()]);
  const own = (row) => (wordings.get(row.id) ?? []).map((term) => `${term.term}|${term.spellings}`);
  const others = new Map(rows.map((row, at) => [row, names[at]]));
  const namesOf = (row) => [row.name, others.get(row), ...own(row)].join("|");
  return new SynonymSearch(commonestFirst(rows), namesOf, looseKey);
});

export const senseSearch = lazily(async () => {
  const namesOf = (row) => `${row.acronym}|${row.acronym.replaceAll(".", "")}|${row.long_form ?? row.suggestion ?? ""}`;
  return nameSearch(await allSenses(), namesOf);
});
