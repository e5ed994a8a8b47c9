import { termLink } from "../address.js";
import { correct, correction, corrections, topicLink } from "../corrections.js";
import { run, termById } from "../data.js";
import { fill, h, percent, plain, whole } from "../dom.js";
import {
  button,
  capped,
  figures,
  heading,
  meter,
  note,
  numberColumn,
  pending,
  section,
  sideBySide,
  table,
  tag,
  textForm,
} from "../widgets.js";
import { concordance } from "./concordance.js";
import { matchingTerms, termIndex } from "./terms.js";

function variantsSection(term) {
  // Variants that differ only in case, number or hyphens are the same words, which no edit can part.
  const separable = (row) => /order|derivation|acronym|spacing|synonym|numerals|rewording|small/.test(row.reason);
  const split = (row) =>
    separable(row) &&
    !correction("split", row.variant) &&
    button("Split off", () => correct("split", row.variant), {
      class: "quiet",
      "aria-label": `Split off ${row.variant}`,
    });
  const columns = [
    { title: "As written", cell: (row) => row.variant },
    { title: "Why it belongs", kind: "muted", cell: (row) => row.reason },
    numberColumn("Mentions", "frequency"),
    { title: h("span", { class: "unseen" }, "Edit"), kind: "numeric optional", cell: split },
  ];
  return section(
    "Variants",
    capped("variants", term.variants, 8, (some) => table(columns, some)),
  );
}

function relativesSection(title, relatives) {
  const columns = [
    { title: "Term", cell: (row) => [termLink(row), row.relation === "nested" && tag("nested")] },
    numberColumn("Mentions", "frequency"),
  ];
  return (
    relatives &&
    section(
      title,
      capped(title.split(" ")[0].toLowerCase(), relatives, 8, (some) => table(columns, some)),
    )
  );
}

function topicsSection(term) {
  const columns = [
    { title: "Topic", cell: (row) => topicLink(row.topic_id) },
    { title: "Share of its uses", cell: (row) => meter(row.share, percent(row.share)) },
  ];
  const absent = "The topic model does not see this term: it is rare, or mostly part of longer terms.";
  return run.topics.length > 0 && section("Topics", term.topics ? table(columns, term.topics) : note(absent));
}

function mergeForm(term) {
  const suggestions = h("datalist", { id: "merge-targets" });
  const others = (text) => matchingTerms(termIndex.rows, text).filter((row) => row.term_id !== term.term_id);
  const suggest = async ({ target }) => {
    target.setCustomValidity("");
    if (!termIndex.rows.length) await termIndex.loadPage();
    fill(
      suggestions,
      others(target.value)
        .slice(0, 12)
        .map((row) => h("option", { value: row.term })),
    );
  };
  const merge = async (text, input) => {
    const named = () => others(text).find((row) => `|${row.key}`.includes(`|${plain(text)}|`));
    while (!named() && !termIndex.complete) await termIndex.loadPage();
    if (named()) return correct("merge", term.written, (await termById(named().term_id)).written);
    input.setCustomValidity("No other term is spelled like that.");
    input.reportValidity();
  };
  return [
    textForm("Merge into", "", merge, { list: suggestions.id, placeholder: "another term", oninput: suggest }),
    suggestions,
  ];
}

export async function termView(id) {
  const term = await termById(id);
  if (!term) return null;
  const names = [term.written, ...term.variants.map((row) => row.variant)];
  const concept = term.concept_id && ` Concept ${[term.concept_id, term.concept_group].filter(Boolean).join(", ")}.`;
  return [
    heading(term.term, `Term ${whole(id)} by score.`, concept, term.in_lexicon === false && " Not in the lexicon."),
    pending(corrections.filter((one) => one.kind !== "acronym" && names.includes(one.subject))),
    figures([
      ["Mentions", whole(term.frequency)],
      ["Documents", whole(term.document_frequency)],
      ["Affirmed", whole(term.affirmed_frequency)],
      ["Negated", whole(term.negated_frequency)],
      ["Uncertain", whole(term.uncertain_frequency)],
      ["Score", term.score.toFixed(1)],
      ["C-value", term.c_value.toFixed(1)],
    ]),
    sideBySide(variantsSection(term), topicsSection(term)),
    run.withText && (await concordance(term)),
    sideBySide(relativesSection("Broader terms", term.broader), relativesSection("Narrower terms", term.narrower)),
    section(
      "Correct this term",
      h(
        "div",
        { class: "controls" },
        textForm("Rename", term.term, (name) => correct("rename", term.written, name)),
        mergeForm(term),
        button("Reject", () => correct("reject", term.written, term.merged)),
      ),
    ),
  ];
}
