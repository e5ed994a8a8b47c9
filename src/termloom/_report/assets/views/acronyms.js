// The audit of abbreviations: a row for each sense, and for each abbreviation's unresolved uses.

import { link, option } from "../address.js";
import { run } from "../data.js";
import { h } from "../dom.js";
import { usesOfSense } from "../edits/corrections.js";
import { entriesOf } from "../edits/entries.js";
import { waitingEdits } from "../edits/wanted.js";
import { refill } from "../focus.js";
import { decimals } from "../format.js";
import { senseAddress, termLink } from "../links.js";
import { actionColumn, listing, meterColumn, numberColumn, textColumn } from "../lists.js";
import { looseKey, senseSearch } from "../search/catalogue.js";
import { choice, controls, filterBox, heading, tag } from "../widgets.js";

export const isUnresolved = (row) => row.source === "unresolved";

const SENSE_FILTERS = new Map([
  ["", ["All senses", () => true]],
  ["resolved", ["Resolved", (row) => !isUnresolved(row)]],
  ["unresolved", ["Unresolved, commonest first", isUnresolved]],
  ["suggested", ["With a suggestion", (row) => row.suggestion]],
  ["ambiguous", ["With several senses", (row) => row.ambiguous]],
  ["unsafe", ["On the Do Not Use list", (row) => row.do_not_use]],
]);

export const listedUses = (row) => usesOfSense(row, entriesOf({ senses: run.edits.senses ?? [] }), looseKey);

// The long form that a waiting edit gives this row: "" for none, and undefined if there is no such edit.
export function waitingSense(row) {
  const everywhere = waitingEdits("acronyms").find((entry) => entry.name === row.acronym);
  return everywhere?.value ?? waitingEdits("senses").findLast(listedUses(row).concerns)?.value.means;
}

export const isWaitingAsWord = (row) => waitingEdits("not_abbreviations").some((entry) => entry.value === row.acronym);

function senseCell(row) {
  if (isWaitingAsWord(row)) return ["not an abbreviation", tag("your edit, waiting")];
  const waiting = waitingSense(row);
  if (waiting !== undefined) return [waiting || "unresolved", tag("your edit, waiting")];
  if (row.long_form) return termLink({ term_id: row.term_id, term: row.long_form });
  if (!isUnresolved(row)) return h("span", { class: "muted" }, "spelled out too rarely to share");
  return h("span", { class: "muted" }, row.suggestion ? `unresolved; perhaps ${row.suggestion}` : "unresolved");
}

function acronymCell(row) {
  return [
    link(senseAddress(row), h("strong", {}, row.acronym)),
    row.ambiguous && tag("several senses"),
    row.do_not_use && tag("do not use", "warning"),
  ];
}

export function senseColumns() {
  const confidence = (row) => (isUnresolved(row) ? null : row.confidence);
  const saved = (title, field) => ({ ...textColumn(title, field), savedOnly: true });
  return [
    { ...textColumn("Abbreviation", "acronym"), cell: acronymCell },
    {
      title: "Sense",
      value: (row) => (isWaitingAsWord(row) ? "not an abbreviation" : (waitingSense(row) ?? row.long_form)),
      cell: senseCell,
    },
    numberColumn("Uses", "frequency"),
    { ...meterColumn("Confidence", confidence, 1, decimals(2)), kind: "optional" },
    textColumn("Evidence", "evidence", "muted small optional"),
    saved("Source", "source"),
    saved("Suggestion", "suggestion"),
    saved("Several senses", "ambiguous"),
    saved("Do not use", "do_not_use"),
  ];
}

export async function acronymsView() {
  const [search, list] = [await senseSearch(), h("div")];
  const correction = (row) =>
    h(
      "a",
      { class: "small", href: senseAddress(row, { correct: 1 }), "aria-label": `Correct ${row.acronym}` },
      "Correct",
    );
  const update = () => {
    const [, wanted] = SENSE_FILTERS.get(option("show")) ?? SENSE_FILTERS.get("");
    const found = search.find(option("q")).filter(wanted);
    if (option("show") === "unresolved") found.sort((a, b) => b.frequency - a.frequency);
    const columns = [...senseColumns(), actionColumn(correction)];
    refill(list, listing("abbreviations", columns, found, { empty: "No abbreviation matches." }));
  };
  const filters = Array.from(SENSE_FILTERS, ([value, [text]]) => [value, text]);
  update();
  return [
    heading(
      "Abbreviations",
      "Open one to read its uses and correct it. Where the evidence is weak, it stays unresolved.",
    ),
    controls(filterBox("Filter abbreviations", update), choice("Show", "show", filters, update)),
    list,
  ];
}
