// What each figure means, by the title that it stands under.

import { h } from "./dom.js";

const MEASURES = new Map(
  Object.entries({
    Score:
      "How much a phrase behaves like a term: frequent, spread over documents, free-standing, and rare in everyday English. It only ranks.",
    "C-value": "The classic term score: frequency, less the uses inside longer terms, weighted by length.",
    Mentions:
      "Uses in any spelling, also inside longer terms and abbreviations, such as heart failure in CHF. A copied passage counts once. A repeated document counts once.",
    Uses: "The places where the abbreviation has this sense. A repeated document counts once, but a copied passage counts each time.",
    Documents: "Distinct documents. A repeated one counts once. For a term, so does a copied passage.",
    Patients: "Distinct patients.",
    "Patients with it":
      "Patients with a mention that says they have or had it. A concept takes in all its wordings and kinds, as a cohort does.",
    "Documents with it":
      "Documents that say the patient has or had it, or any kind of it. As in a cohort, repeats and copied passages count.",
    "Of all patients": "The patients with it, as a share of all the patients in these notes.",
    "Of all documents": "The documents with it, as a share of all the documents.",
    Concept: "What a term means. “Heart attack” and “MI” are two terms of one concept, as are Coumadin and warfarin.",
    "Patients with any mention": "Also those whose notes only deny it, suspect it, or say that someone else has it.",
    Kind: "What sort of thing a term names: a problem, drug, procedure, test, part of the anatomy or device.",
    Present: "Mentions that say the patient has or had it: not negated, uncertain, hypothetical or someone else's.",
    Affirmed: "Mentions that are neither negated nor uncertain.",
    Negated: "Mentions that deny it, as in “no fever”.",
    Uncertain: "Mentions that suspect it, as in “possible pneumonia”.",
    Confidence:
      "How strongly the evidence favours this sense, from 0 to 1. It orders senses; it is not a measured error rate.",
    Similarity: "How strongly the evidence suggests that two terms mean the same. It only ranks.",
    "Share of text": "The topic's part of all the words and phrases that the model sees.",
    "Share of new text": "The topic's part of the words and phrases in the new documents.",
    "Share of its uses": "How much of this term's use the model gives to the topic.",
    "Main topic":
      "The topic with the largest part of the document. It has none if that topic is hidden, or if the topics know none of its words.",
    "Mean share":
      "The topic's part of a document, averaged over the group's documents that have words the topics know.",
    "95% interval":
      "Where the mean could lie with other such documents, or patients if they are known. It leaves out the model's own uncertainty.",
    NPMI: "How often the topic's top ten occur together, from −1 (never) through 0 (by chance) to 1 (always).",
    UMass: "Another measure of how often the top ten occur together. Nearer 0 is better.",
    Stability: "How well fits from other random starts agree on this topic, from 0 to 1.",
    "Present in": "The number of the group's documents that have the term as present, outside any longer term.",
    "Of its documents": "The group's documents that have the term as present, outside any longer term.",
    z: "The difference in standard errors. Many terms are compared, with no correction, so some pass 2 or 3 by chance.",
    Before: "The share of the fitted documents that affirm the term, or are mainly about the topic.",
    After: "The same share of the new documents.",
    Novelty: "How unlike the fitted documents this one is, by its words. Near 0 is usual.",
  }),
);

export const meaningOf = (title) => MEASURES.get(title);

// A line that opens into the meanings of those titles that have one.
export function explanation(titles) {
  const known = titles.filter(meaningOf);
  const meanings = known.map((title) => [h("dt", {}, title), h("dd", {}, meaningOf(title))]);
  const summary = h("summary", { "data-focus": known.join() }, "What these figures mean");
  return known.length > 0 && h("details", { class: "help" }, summary, h("dl", { class: "facts" }, meanings));
}
