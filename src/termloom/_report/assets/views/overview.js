import { address, link } from "../address.js";
import { run } from "../data.js";
import { h } from "../dom.js";
import { meterColumn, numberColumn, shownOf, TERM_COLUMN, table, topicColumn } from "../lists.js";
import { explanation } from "../measures.js";
import { button, facts, heading, note, section, sideBySide } from "../widgets.js";
import { bySize } from "./topics.js";

const LARGEST_TOPICS = 12;

function firstOf(name, columns, shown, total) {
  const help = explanation(columns.map((column) => column.title));
  const footer = h("div", { class: "more" }, shownOf(shown.length, total), link(address(name), `All ${name}`), help);
  return [table(columns, shown), footer];
}

function largestTopics() {
  const shown = bySize(run.topics).slice(0, LARGEST_TOPICS);
  const columns = [topicColumn(), meterColumn("Share of text", "share", shown[0].share || 1)];
  return section("Largest topics", firstOf("topics", columns, shown, run.topics.length));
}

// These come with their keys, so that the first view need not wait for all the others.
function leadingTerms() {
  const shown = run.leadingTerms.slice(0, LARGEST_TOPICS);
  const columns = [
    { ...TERM_COLUMN, cell: (term) => link(address("term", term.key), term.term) },
    numberColumn("Mentions", "frequency"),
    numberColumn("Documents", "document_frequency"),
  ];
  return section("Leading terms", shown.length ? firstOf("terms", columns, shown, run.terms) : note("There are none."));
}

function methodsSection() {
  const references = run.references.map((work) => h("li", {}, work));
  const text = h("div", { class: "prose" }, h("p", {}, run.methods), h("ol", {}, references));
  const copy = (event) => {
    const numbered = run.references.map((work, at) => `[${at + 1}] ${work}`);
    navigator.clipboard.writeText([run.methods, "", ...numbered].join("\n")).then(
      () => event.target.replaceChildren("Copied"),
      () => getSelection().selectAllChildren(text),
    );
  };
  return section("Methods", text, button("Copy for a paper", copy));
}

function settingsSection() {
  const written = (value) => (value?.constructor === Object ? JSON.stringify(value) : `${value ?? ""}`);
  const given = Object.entries(run.settings).filter(([, value]) => written(value) !== "");
  const rows = given.map(([name, value]) => [name.replaceAll("_", "-"), written(value)]);
  return section("Settings", facts(rows));
}

export function warningsNotice(warnings) {
  const items = warnings.map((warning) => h("li", {}, warning));
  return items.length > 0 && h("div", { class: "notice warning" }, h("strong", {}, "Warnings"), h("ul", {}, items));
}

export function overviewView() {
  const sharing =
    "This copy holds no notes, and nothing that its floor withheld: the summary says how much. " +
    "That is not de-identification: read it before you share it.";
  return [
    heading("Overview"),
    !run.withText && h("p", { class: "notice" }, sharing),
    facts(run.summary),
    warningsNotice(run.warnings),
    sideBySide(run.topics.length > 0 && largestTopics(), leadingTerms()),
    sideBySide(methodsSection(), settingsSection()),
  ];
}
