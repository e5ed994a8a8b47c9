// This run's concepts, their terms, and the documents that mention them.

import { ConceptTree } from "./concept-tree.js";
import { allTerms, chunk, documentsWith, lazily, rowsOf, run } from "./data.js";

export const allConcepts = lazily(async () => new ConceptTree(run.concepts ? rowsOf(await chunk("concepts")) : []));

export const mostMentionedFirst = (terms) => terms.toSorted((a, b) => b.frequency - a.frequency);

// The terms that are wordings of each concept.
export const wordingsById = lazily(async () => {
  const wordings = new Map();
  for (const term of mostMentionedFirst((await allTerms()).filter((row) => row.concept))) {
    if (!wordings.has(term.concept)) wordings.set(term.concept, []);
    wordings.get(term.concept).push(term);
  }
  return wordings;
});

// The documents that may mention one of a set of concepts. An edit may have added some to those that were posted.
export async function documentsWithConcepts(ids, flags) {
  const posted = await documentsWith("concept", ids, flags);
  if (!("edited-concept-places" in run.versions)) return posted;
  const edited = await chunk("edited-concept-places");
  return [...new Set([...posted, ...[...ids].flatMap((id) => edited[id] ?? [])])].sort((a, b) => a - b);
}
