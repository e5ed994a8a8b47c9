// What is new in the documents that a model was applied to, or that an update added.

import { allDocuments, chunk, run } from "../data.js";
import { h } from "../dom.js";
import { counted, decimals, isKnown, percent, whole } from "../format.js";
import { listing, numberColumn, TERM_COLUMN, textColumn, topicColumn } from "../lists.js";
import { heading, section } from "../widgets.js";
import { documentColumns } from "./documents.js";

function changeSection(title, name, first, rows) {
  const columns = [
    first,
    textColumn("Change", "change", "muted"),
    numberColumn("Documents", "documents", undefined, "optional"),
    numberColumn("Before", "before", percent),
    numberColumn("After", "after", percent),
    numberColumn("z", "z_score", decimals(1), "optional"),
  ];
  return section(title, listing(name, columns, rows, { step: 15, empty: "None is clearly commoner than before." }));
}

export async function changesView() {
  const { documents, unusual } = run.newDocuments;
  const total = `${counted(documents, "new document")}, of which ${whole(unusual)} ${unusual === 1 ? "is" : "are"} unlike those that were fitted before.`;
  if (!run.withText) {
    const why =
      "This copy leaves out the new and rising terms and topics, and the unusual documents: each may rest on fewer notes than its floor. The full report has them.";
    return [heading("What is new", total), h("p", { class: "notice" }, why)];
  }
  const changes = (await chunk("changes")).map((row) => ({ ...row, term: row.name }));
  const ofKind = (kind) => changes.filter((row) => row.about === kind);
  const scored = (await allDocuments()).filter((row) => isKnown(row.novelty)).sort((a, b) => b.novelty - a.novelty);
  const columns = [...documentColumns(scored[0] ?? {}), numberColumn("Novelty", "novelty", decimals(2))];
  const empty = "None stands out from the fitted documents.";
  return [
    heading("What is new", total),
    run.topics.length > 0 && changeSection("New and growing topics", "changed-topics", topicColumn(), ofKind("topic")),
    changeSection("New and rising terms", "changed-terms", TERM_COLUMN, ofKind("term")),
    section("The most unusual documents", listing("unusual-documents", columns, scored, { step: 15, empty })),
  ];
}
