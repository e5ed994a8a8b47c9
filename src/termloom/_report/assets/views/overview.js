// The first view: what the notes are about, what their patients have, and what to do next.

import { address, link } from "../address.js";
import { barChart } from "../charts/bars.js";
import { countOf } from "../concept-tree.js";
import { run } from "../data.js";
import { h } from "../dom.js";
import { isServed } from "../edits/server.js";
import { topicName } from "../edits/topic-names.js";
import { counted, percent, whole } from "../format.js";
import { searchInput } from "../header.js";
import { conceptAddress, topicAddress } from "../links.js";
import { numberColumn, shownOf, TERM_COLUMN, table, textColumn, topicColumn } from "../lists.js";
import { explanation } from "../measures.js";
import { button, heading, note, section, sideBySide } from "../widgets.js";
import { methodsSection, runFacts, settingsSection } from "./about-run.js";
import { countColumns, countedUnit, shareOf } from "./concept-lists.js";
import { bySize } from "./topics.js";

const [LARGEST_TOPICS, LEADING_TERMS] = [8, 12];
const THIRD = 360; // pixels; the width of a chart where three stand side by side

function corpusInWords() {
  const { documents, patients } = run.totals;
  const isDated = ({ by, value }) => by === "period" && /^\d/.test(value) && !run.strayPeriods.includes(value);
  const years = run.groups.filter(isDated).map(({ value }) => Number.parseInt(value, 10));
  const [first, last] = [Math.min(...years), Math.max(...years)];
  // A copy without text withholds its small periods, so it cannot say where the dates begin and end.
  const dates = run.withText && years.length > 0 && (first === last ? `, from ${first}` : `, from ${first} to ${last}`);
  return [counted(documents, "document"), patients > 0 && ` about ${counted(patients, "patient")}`, dates, "."];
}

function largestTopics() {
  const rows = bySize(run.topics)
    .slice(0, LARGEST_TOPICS)
    .map(({ topic_id, share }) => ({
      topic_id,
      label: topicName(topic_id),
      href: topicAddress(topic_id),
      value: share,
      text: percent(share),
    }));
  const about = {
    name: "largest-topics",
    caption: "The largest topics, by their share of the text.",
    columns: [topicColumn(), numberColumn("Share of text", "value", percent)],
    width: 760,
    labelShare: 0.55,
    more: link(address("topics"), `All ${counted(run.topics.length, "topic")}`),
  };
  return section("What the notes are about", barChart(about, rows));
}

function commonestConcepts([kind, concepts]) {
  const rows = concepts.map((concept) => ({
    ...concept,
    label: concept.name,
    href: conceptAddress(concept),
    value: countOf(concept),
    text: `${whole(countOf(concept))} (${percent(shareOf(concept))})`,
  }));
  const about = {
    name: `commonest-${kind}s`,
    caption: `By ${countedUnit()}s.`,
    columns: [textColumn("Concept", "name"), ...countColumns()],
    width: THIRD,
    labelShare: 0.48,
    stacked: false,
    more: link(address("terms", null, { as: "concepts", kind }), `All ${kind}s`),
  };
  return section(`Commonest ${kind}s`, barChart(about, rows));
}

function conceptCharts() {
  const kinds = Object.entries(run.leadingConcepts).filter(([, concepts]) => concepts.length > 0);
  const how =
    "These count what a note says that the patient has or had, in any wording. " +
    "Denials, doubts and relatives are left out. No person has checked these counts.";
  return kinds.length > 0 && [h("div", { class: "columns three" }, kinds.map(commonestConcepts)), note(how)];
}

// These come with their keys, so that the first view need not wait for all the others.
function leadingTerms() {
  const shown = run.leadingTerms.slice(0, LEADING_TERMS);
  if (!shown.length) return section("Leading terms", note("There are none."));
  const columns = [
    { ...TERM_COLUMN, cell: (term) => link(address("term", term.key), term.term) },
    numberColumn("Mentions", "frequency"),
    numberColumn("Documents", "document_frequency"),
  ];
  const help = explanation(columns.map((column) => column.title));
  const footer = h(
    "div",
    { class: "more" },
    shownOf(shown.length, run.terms),
    link(address("terms"), "All terms"),
    help,
  );
  return section("Leading terms", table(columns, shown), footer);
}

function nextSteps() {
  const search = button("Search", () => searchInput.focus(), { class: "link" });
  const steps = [
    [
      search,
      run.concepts
        ? " for a condition, drug or procedure by any name, and see who has it."
        : " for any word or phrase.",
    ],
    run.withText && [
      link(address("cohorts"), "Define a cohort"),
      isServed ? ", and check it against the notes." : ", and check it against the notes. That needs termloom serve.",
    ],
    run.newDocuments && [link(address("changes"), "See what is new"), " in the latest documents."],
    run.groups.length > 1 && [link(address("groups"), "Compare"), " groups and periods."],
    run.withText && [link(address("documents"), "Read the notes"), ", with what was found marked in them."],
    [link(address("acronyms"), "Check the abbreviations"), ", and correct any that were misread."],
  ];
  const items = steps.filter(Boolean).map((step) => h("li", {}, step));
  return h("section", { class: "next on-screen" }, h("h2", {}, "What to do next"), h("ul", {}, items));
}

export function warningsNotice(warnings) {
  const items = warnings.map((warning) => h("li", {}, warning));
  return items.length > 0 && h("div", { class: "notice warning" }, h("strong", {}, "Warnings"), h("ul", {}, items));
}

export function overviewView() {
  const sharing =
    "This copy holds no notes, and nothing that its floor withheld: “About this run” says how much. " +
    "That is not de-identification: read it before you share it.";
  const hasTopics = run.topics.length > 0;
  return [
    heading("Overview", corpusInWords()),
    !run.withText && h("p", { class: "notice" }, sharing),
    warningsNotice(run.warnings),
    h("div", { class: "columns lead" }, hasTopics ? largestTopics() : leadingTerms(), nextSteps()),
    conceptCharts(),
    hasTopics ? sideBySide(leadingTerms(), runFacts()) : runFacts(),
    sideBySide(methodsSection(), settingsSection()),
  ];
}
