// What is new in the documents that a model was applied to, or that an update added.

import { allDocuments, chunk, run } from "../data.js";
import { decimals, isKnown, percent } from "../format.js";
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
  const changes = (await chunk("changes")).map((row) => ({ ...row, term: row.name }));
  const ofKind = (kind) => changes.filter((row) => row.about === kind);
  const scored = (await allDocuments()).filter((row) => isKnown(row.novelty) && !isKnown(row.original));
  scored.sort((a, b) => b.novelty - a.novelty);
  const columns = [...documentColumns(scored[0] ?? {}), numberColumn("Novelty", "novelty", decimals(2))];
  return [
    heading("What is new", "How the new documents differ from those that were fitted before."),
    run.topics.length > 0 && changeSection("New and growing topics", "changed-topics", topicColumn(), ofKind("topic")),
    changeSection("New and rising terms", "changed-terms", TERM_COLUMN, ofKind("term")),
    section("The most unusual documents", listing("unusual-documents", columns, scored, { step: 15 })),
  ];
}
