// Searching this run's lists, by the spelling rules that it was made with.

import { allSenses, allTerms, lazily, run } from "../data.js";
import { NameSearch } from "./names.js";
import { looseKeyFor } from "./spelling.js";

export const looseKey = looseKeyFor(run.alternations);

export const nameSearch = (rows, namesOf) => new NameSearch(rows, namesOf, looseKey);

export const termSearch = lazily(async () => nameSearch(await allTerms(), (row) => `${row.term}|${row.spellings}`));

export const senseSearch = lazily(async () => {
  const namesOf = (row) => `${row.acronym}|${row.acronym.replaceAll(".", "")}|${row.long_form ?? row.suggestion ?? ""}`;
  return nameSearch(await allSenses(), namesOf);
});
