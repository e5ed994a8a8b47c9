// How right termloom was about one criterion.

import { h } from "../dom.js";
import { isKnown, percent, whole } from "../format.js";
import { table } from "../lists.js";
import { note } from "../widgets.js";

const ACCURACY_MEASURES = {
  ppv: ["PPV", "Of the notes that termloom flagged, the share that have it"],
  sensitivity: ["Sensitivity", "Of the notes that have it, the share that termloom flagged"],
  npv: ["NPV", "Of the notes that it did not flag, the share that do not have it"],
  specificity: ["Specificity", "Of the notes that do not have it, the share that it did not flag"],
  kappa: ["Agreement", "Cohen's kappa of the two reviewers who share most notes"],
};

export function accuracyTable(condition) {
  if (!condition.accuracy.length) return note("Its accuracy is not known: no note has been reviewed.");
  const written = (row, field) => (row.measure === "kappa" ? row[field].toFixed(2) : percent(row[field]));
  const measure = (row) => {
    const [name, meaning] = ACCURACY_MEASURES[row.measure];
    return [name, h("div", { class: "muted small" }, meaning)];
  };
  const figure = (row) =>
    isKnown(row.estimate)
      ? [h("b", {}, written(row, "estimate")), h("div", {}, `${written(row, "low")} to ${written(row, "high")}`)]
      : h("span", { class: "muted" }, "not yet");
  const columns = [
    { title: "Measure", value: measure },
    { title: "Estimate", kind: "numeric", value: figure },
    { title: "Notes", kind: "numeric", value: (row) => whole(row.reviewed) },
  ];
  const isPartial = condition.accuracy.some((row) => !isKnown(row.estimate));
  return [
    table(columns, condition.accuracy),
    note("The range is the 95% interval. ", isPartial && "A figure shows once each kind of note has a verdict."),
  ];
}
