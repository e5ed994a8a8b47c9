import { address, link } from "../address.js";
import { cohortOffer } from "../cohorts/offer.js";
import { allConcepts } from "../concepts.js";
import { allTerms, documentsWith, run, termById } from "../data.js";
import { fill, h } from "../dom.js";
import { edit, editButton, editsAbout } from "../edits/controls.js";
import { isSameName, mergeChanges, renameRefusal, separableVariants } from "../edits/corrections.js";
import { phrasesOf } from "../edits/entries.js";
import { wantedEdits } from "../edits/wanted.js";
import { decimals, whole } from "../format.js";
import { rankOf, termIdOf, termLink } from "../links.js";
import {
  actionColumn,
  listing,
  meterColumn,
  numberColumn,
  SHORT_LIST,
  TERM_COLUMN,
  textColumn,
  topicColumn,
} from "../lists.js";
import { mentionsOf } from "../marks.js";
import { looseKey, termSearch } from "../search/catalogue.js";
import { typedWords } from "../search/spelling.js";
import { controls, figures, heading, menu, section, sideBySide, tag, textForm } from "../widgets.js";
import { concordance } from "./concordance.js";
import { synonymsSection } from "./synonyms.js";
import { conceptControls, conceptNotice } from "./term-concept.js";
import { KINDS, rejectionOf } from "./terms.js";
import { termValues } from "./values.js";

const STEM = 4; // letters; a key has stems, in an order of its own

function variantsSection(term) {
  const separable = separableVariants(term, wantedEdits());
  const split = (row) =>
    separable.includes(row) &&
    editButton("Split off", () => edit({ kind: "split", value: row.variant }), {
      "aria-label": `Split off ${row.variant}`,
    });
  const columns = [
    textColumn("As written", "variant"),
    textColumn("Why it belongs", "reason", "muted"),
    numberColumn("Mentions", "frequency"),
    actionColumn(split),
  ];
  return section("Variants", listing("variants", columns, term.variants, SHORT_LIST));
}

function relativesSection(name, title, relatives) {
  const term = { ...TERM_COLUMN, cell: (row) => [termLink(row), row.relation === "nested" && tag("nested")] };
  return (
    relatives && section(title, listing(name, [term, numberColumn("Mentions", "frequency")], relatives, SHORT_LIST))
  );
}

function topicsSection(term) {
  const columns = [topicColumn(), meterColumn("Share of its uses", "share")];
  const empty = "The topic model does not see this term: it is rare, or mostly part of longer terms.";
  return run.topics.length > 0 && section("Topics", listing("topics", columns, term.topics, { empty }));
}

function mergeForm(term) {
  const suggestions = h("datalist", { id: "merge-targets" });
  const others = async (text) => (await termSearch()).find(text).filter((row) => row.term_id !== term.term_id);
  const suggest = async ({ target }) => {
    const options = (await others(target.value)).slice(0, 12).map((row) => h("option", { value: row.term }));
    fill(suggestions, options);
  };
  const merge = async (text) => {
    const isSpelling = (row) => `|${row.term}|${row.spellings}|`.toLowerCase().includes(`|${text.toLowerCase()}|`);
    const found = (await others(text)).filter(isSpelling);
    const named = found.find((row) => row.term === text) ?? found[0];
    if (!named) return "No other term is spelled like that.";
    edit(...mergeChanges(await termById(named.term_id), term, wantedEdits()));
  };
  const attributes = { list: suggestions.id, placeholder: "another term", oninput: suggest };
  return [textForm("Merge into", "", merge, attributes), suggestions];
}

function correctionsSection(term, concepts) {
  const wanted = (kind) => wantedEdits(kind).find((entry) => entry.name === term.written)?.value;
  const rename = async (value) => {
    if (value === (wanted("rename") ?? term.term)) return;
    const listed = (await allTerms()).filter((row) => isSameName(row.term, value));
    const namesakes = await Promise.all(listed.map((row) => termById(row.term_id)));
    const refusal = renameRefusal(term, value, namesakes, wantedEdits());
    if (refusal) return refusal;
    edit({ kind: "rename", name: term.written, value });
  };
  const kinds = [["", "none"], ...KINDS.map((kind) => [kind, kind])];
  const setKind = (value) => edit({ kind: "kinds", name: term.written, value });
  return section(
    "Correct this term",
    controls(
      textForm("Rename", wanted("rename") ?? term.term, rename),
      mergeForm(term),
      "kind" in term && menu("Kind", kinds, wanted("kinds") ?? term.kind ?? "", setKind),
      editButton("Reject", () => edit(...rejectionOf(term)), { class: "" }),
    ),
    run.concepts > 0 && conceptControls(term, concepts),
  );
}

function termFigures(term) {
  return figures([
    ["Mentions", term.frequency, whole],
    ["Documents", term.document_frequency, whole],
    ["Patients with it", term.present_patient_frequency, whole],
    ["Patients with any mention", term.patient_frequency, whole],
    ["Present", term.present_frequency, whole],
    ["Affirmed", term.affirmed_frequency, whole],
    ["Negated", term.negated_frequency, whole],
    ["Uncertain", term.uncertain_frequency, whole],
    ["Score", term.score, decimals(1)],
    ["C-value", term.c_value, decimals(1)],
  ]);
}

function termUses(term) {
  const id = term.term_id;
  const source = {
    documents: (flags) => documentsWith("term", [id, ...(term.merged_ids ?? [])], flags),
    spansIn: (source) => mentionsOf(source).filter((mention) => mention.term === id),
    allHaveIt: () => false, // a document may have it only in a copied passage
  };
  return concordance("In context", "mentions", source, term);
}

function missingTerm(key) {
  const stemsOf = (text) => typedWords(text).map((word) => looseKey(word).slice(0, STEM));
  const mayBeIt = (phrase) => stemsOf(key).every((stem) => stemsOf(phrase).some((other) => other.startsWith(stem)));
  const words = key.replaceAll("_", " ");
  return [
    heading("This report has no such term", link(address("search", null, { q: words }), `Search for “${words}”`)),
    editsAbout((entry) => entry.kind === "reject" && mayBeIt(entry.value)),
  ];
}

export async function termView(key) {
  const id = termIdOf(key);
  if (!id) return missingTerm(key);
  const [term, concepts] = await Promise.all([termById(id), allConcepts()]);
  const names = [term.written, ...(term.merged ?? []), ...(term.variants ?? []).map((row) => row.variant)];
  const concept =
    term.concept_id &&
    ` ${run.concepts ? "In your lexicon:" : "Concept"} ${[term.concept_id, term.concept_group].filter(Boolean).join(", ")}.`;
  const unlisted = term.in_lexicon === false && " Not in the lexicon.";
  return [
    heading(term.term, `Term ${whole(rankOf(id))} by score.`, concept, unlisted, term.kind && tag(term.kind)),
    conceptNotice(term, concepts),
    editsAbout((entry) => phrasesOf(entry).some((phrase) => names.includes(phrase))),
    termFigures(term),
    sideBySide(variantsSection(term), topicsSection(term)),
    await termValues(term),
    run.withText && (await termUses(term)),
    await synonymsSection(id),
    sideBySide(
      relativesSection("broader", "Broader terms", term.broader),
      relativesSection("narrower", "Narrower terms", term.narrower),
    ),
    h("div", { class: "on-screen" }, correctionsSection(term, concepts), run.withText && cohortOffer(term.term)),
  ];
}
