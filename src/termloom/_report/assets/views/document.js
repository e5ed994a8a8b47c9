import { address, link } from "../address.js";
import { allDocuments, run } from "../data.js";
import { h } from "../dom.js";
import { percent, shortened, whole } from "../format.js";
import { documentAddress, topicLink } from "../links.js";
import { listing, numberColumn, table, textColumn, topicColumn } from "../lists.js";
import { sectionAt, shownMentions, statusOf, topicMix } from "../marks.js";
import { documentByNumber, documentNumbers, flagsIn } from "../notes.js";
import { facts, heading, note, section } from "../widgets.js";
import { statusWithCue } from "./concordance.js";
import { textPanel } from "./note-text.js";
import { valuesInNote } from "./values.js";

function mixSection(mix, indexed) {
  const swatch = (row) => `solid-${mix.indexOf(row) + 1}`;
  const stack = mix.map((row) => h("span", { class: swatch(row), style: `width:${100 * row.share}%` }));
  const cell = (row) => h("span", { class: "topic" }, h("span", { class: `swatch ${swatch(row)}` }), topicLink(row.id));
  const columns = [{ ...topicColumn("Topic", "id"), cell }, numberColumn("Share", "share", percent)];
  const why = "Either the topic that it is mostly about is hidden, or the topics know none of its words.";
  return section(
    "Topic mix",
    !indexed.topic && note("It has no main topic. ", why),
    mix.length > 0 && [h("div", { class: "stack" }, stack), table(columns, mix)],
  );
}

function flaggedSection(source) {
  const flagged = shownMentions(source, run.bits).filter((one) => flagsIn(one.flags).length > 0);
  const rows = flagged.map((mention) => ({ ...mention, text: source.text.slice(mention.start, mention.end) }));
  const place = (row) => link(documentAddress(source.id, { at: row.start, to: row.end }), row.text);
  const columns = [
    { ...textColumn("Mention", "text"), cell: place },
    { title: "Status and cue", kind: "muted small", value: (row) => statusWithCue(statusOf(source, row, run.bits)) },
    { title: "Section", savedOnly: true, value: (row) => sectionAt(source, row.start) },
  ];
  return rows.length > 0 && section("Flagged mentions", listing("flagged", columns, rows, { step: 10 }));
}

export async function documentView(id) {
  const number = (await documentNumbers()).get(id);
  if (number === undefined) return null;
  const [source, rows] = [await documentByNumber(number), await allDocuments()];
  const mix = topicMix(source);
  const metadata = JSON.parse(source.metadata).filter(([, value]) => value !== null);
  const step = (row, text) => row && link(documentAddress(row.id), text);
  const steps = h("span", { class: "steps" }, step(rows[number - 1], "Previous"), step(rows[number + 1], "Next"));
  const repeat = source.repeats && `. It repeats ${source.repeats}`;
  const { patient, date } = rows[number];
  const whose = patient && [", of patient ", link(address("documents", null, { q: patient }), patient)];
  const about = [
    run.topics.length > 0 && mixSection(mix, rows[number]),
    flaggedSection(source),
    valuesInNote(source),
    metadata.length > 0 && section("Metadata", facts(metadata.map(([name, value]) => [name, shortened(value, 400)]))),
  ];
  return [
    heading(
      source.id,
      `Document ${whole(number + 1)} of ${whole(run.documents)}`,
      whose,
      date && `, dated ${date}`,
      repeat,
      steps,
    ),
    h(
      "div",
      { class: "columns reading" },
      source.text.trim() ? await textPanel(source, mix) : note("This document is empty."),
      h("div", { class: "aside" }, about),
    ),
  ];
}
