// The patients behind one of a cohort's numbers, with their sentences in date order.

import { address, currentAddress, link, option } from "../address.js";
import { askAbout } from "../cohorts/asking.js";
import { capitalised } from "../cohorts/parts.js";
import { h } from "../dom.js";
import { counted, whole } from "../format.js";
import { documentAddress } from "../links.js";
import { FLAG_NAMES } from "../marks.js";
import { heading, note, tag } from "../widgets.js";

const CELL_WORDS = { present: "yes", uncertain: "uncertain", absent: "no" };

function evidenceLine(row) {
  const [at, to] = row.place;
  const start = row.sentence?.indexOf(row.text) ?? -1;
  const quoted =
    start < 0
      ? (row.sentence ?? capitalised(row.reason))
      : [row.sentence.slice(0, start), h("mark", {}, row.text), row.sentence.slice(start + row.text.length)];
  const why = row.flags.map((flag) => FLAG_NAMES.get(flag)).join(", ") || (row.sentence && row.reason);
  const verdict = row.status ? CELL_WORDS[row.status] : "not counted";
  return h(
    "li",
    {},
    h(
      "span",
      { class: "small" },
      row.date && h("div", { class: "muted" }, row.date),
      link(documentAddress(row.document_id, to ? { at, to } : {}), row.document_id),
    ),
    h(
      "span",
      {},
      h("div", { dir: "auto" }, quoted),
      h("div", { class: "muted small" }, `${row.label}: ${verdict}`, row.status !== "present" && why && ` (${why})`),
    ),
  );
}

function patientEntry(name, { id, cells, total, sentences }) {
  const cell = ([label, status]) => tag(`${label}: ${CELL_WORDS[status] ?? "not stated"}`);
  const all = link(address("cohort-patients", name, { id }), `Show all ${whole(total)}`);
  return h(
    "section",
    { class: "patient" },
    h("div", { class: "top" }, h("h2", { dir: "auto" }, id), cells.map(cell)),
    sentences.length < total && note("These are the main sentences. ", !option("id") && all),
    total > 0 ? h("ol", {}, sentences.map(evidenceLine)) : note("No note speaks of these criteria."),
  );
}

export async function cohortPatientsView(name) {
  const which = Object.fromEntries(currentAddress().options);
  const start = Number.parseInt(which.start, 10) || 0;
  const found = await askAbout("cohorts/patients", { ...which, name, start, step: Number(which.step) });
  const page = (from, text) => link(address("cohort-patients", name, { ...which, start: from }), text);
  const end = start + found.patients.length;
  const pages = found.total > found.pageSize && [
    h("span", {}, `${whole(start + 1)} to ${whole(end)} of ${whole(found.total)}`),
    start > 0 && page(Math.max(start - found.pageSize, 0), "Previous"),
    end < found.total && page(end, "Next"),
  ];
  return [
    h("p", { class: "way-back on-screen" }, link(address("cohort", name), `‹ ${name}`)),
    heading(capitalised(found.title), `${counted(found.total, found.unit)}. Sentences are in date order.`),
    found.patients.map((patient) => patientEntry(name, patient)),
    h("div", { class: "more" }, pages),
  ];
}
