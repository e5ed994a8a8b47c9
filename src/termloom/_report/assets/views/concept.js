// A concept's page. It has the parts of a term's, for all the concept's wordings and kinds together.

import { address, link } from "../address.js";
import { cohortOffer } from "../cohorts/offer.js";
import { allConcepts, documentsWithConcepts, mostMentionedFirst } from "../concepts.js";
import { allTerms, run } from "../data.js";
import { h } from "../dom.js";
import { editsAbout } from "../edits/controls.js";
import { percent, whole } from "../format.js";
import { conceptLink, termLink } from "../links.js";
import { listing, numberColumn, SHORT_LIST, TERM_COLUMN } from "../lists.js";
import { mentionsOfConcepts } from "../marks.js";
import { figures, heading, note, section, sideBySide, tag } from "../widgets.js";
import { conceptTree, countedUnit, shareOf } from "./concept-lists.js";
import { concordance } from "./concordance.js";
import { conceptValues } from "./values.js";

function termsSection(title, name, about, terms) {
  const term = { ...TERM_COLUMN, cell: (row) => [termLink(row), row.acronyms && tag(row.acronyms)] };
  const columns = [term, numberColumn("Mentions", "frequency"), numberColumn("Documents", "document_frequency")];
  return terms.length > 0 && section(title, note(about), listing(name, columns, mostMentionedFirst(terms), SHORT_LIST));
}

function conceptHeading(concept, tree) {
  const broader = tree.broader(concept).map((one, at) => [at > 0 && ", ", conceptLink(one)]);
  const source = concept.source_id && ` ${concept.source_id}`;
  return heading(
    concept.name,
    "A concept",
    broader.length > 0 && [", and a kind of ", broader],
    ".",
    source,
    concept.kind && tag(concept.kind),
  );
}

function conceptUses(ids) {
  return concordance(ids.size > 1 ? "In context, with its kinds" : "In context", "mentions", {
    documents: (flags) => documentsWithConcepts(ids, flags),
    spansIn: (source) => mentionsOfConcepts(source, ids, run.bits),
    allHaveIt: () => false, // an edit may have taken a document's only mention
  });
}

function missingConcept(key) {
  const words = key.replaceAll("_", " ");
  return heading(
    "This report has no such concept",
    link(address("search", null, { q: words }), `Search for “${words}”`),
  );
}

export async function conceptView(key) {
  const [tree, terms] = await Promise.all([allConcepts(), allTerms()]);
  const concept = tree.byKey(key);
  if (!concept) return missingConcept(key);
  const [ids, kinds] = [tree.withNarrower(concept), tree.narrower(concept)];
  const wordings = terms.filter((term) => term.concept === concept.id);
  const under = terms.filter((term) => term.broader_concept === concept.id);
  const others = terms.filter((term) => term.other_thing === concept.id && !ids.has(term.concept));
  return [
    conceptHeading(concept, tree),
    editsAbout((entry) => entry.kind === "concepts" && [concept.name, key].includes(entry.value)),
    figures([
      ["Patients with it", concept.present_patients, whole],
      [`Of all ${countedUnit()}s`, shareOf(concept), percent],
      ["Documents with it", concept.present_documents, whole],
    ]),
    sideBySide(
      termsSection("Wordings", "wordings", "The terms that mean it. Words too rare to be a term count too.", wordings),
      kinds.length > 0 && section("Kinds of it", conceptTree("kinds", kinds, tree, 10)),
    ),
    await conceptValues(concept, tree),
    run.withText && (await conceptUses(ids)),
    sideBySide(
      termsSection("Terms under it", "terms-under", "These notes' own terms for a kind of it.", under),
      termsSection("Not counted", "not-counted", "These hold its words, but name another thing.", others),
    ),
    run.withText && h("div", { class: "on-screen" }, cohortOffer(concept.name)),
  ];
}
