// The reader's corrections: kept in this browser, and written as the file that --edits reads.

import { address } from "./address.js";
import { run } from "./data.js";
import { h } from "./dom.js";

const STORED_AS = `termloom-edits-${run.key}`;

function storedCorrections() {
  try {
    return JSON.parse(localStorage.getItem(STORED_AS)) ?? [];
  } catch {
    return []; // locked-down browsers refuse storage
  }
}

// Each has a kind (reject, merge, split, rename, acronym or topic), a subject, and perhaps a value.
export const corrections = storedCorrections();

export const correction = (kind, subject) => corrections.find((one) => one.kind === kind && one.subject === subject);

function correctionsChanged() {
  try {
    localStorage.setItem(STORED_AS, JSON.stringify(corrections));
  } catch {
    window.onbeforeunload = (event) => event.preventDefault();
  }
  window.dispatchEvent(new Event("corrected"));
}

export function correct(kind, subject, value) {
  const earlier = correction(kind, subject);
  if (earlier) earlier.value = value;
  else corrections.push({ kind, subject, value });
  correctionsChanged();
}

export function undo(one) {
  corrections.splice(corrections.indexOf(one), 1);
  correctionsChanged();
}

export const topicName = (id) => correction("topic", id)?.value ?? run.topics[id - 1].label;

export const topicLink = (id) =>
  h("a", { class: "topic", href: address(`topic/${id}`) }, h("span", { class: "number" }, id), topicName(id));

export function inWords({ kind, subject, value }) {
  return {
    reject: `Reject “${subject}”`,
    merge: `Merge “${subject}” into “${value}”`,
    split: `Make “${subject}” a term of its own`,
    rename: `Rename “${subject}” as “${value}”`,
    acronym: value ? `${subject} means “${value}”` : `Leave ${subject} unresolved`,
    topic: `Name topic ${subject} “${value}”`,
  }[kind];
}

// With the edits that made this run, since the next run reads one file.
export function editsFile() {
  const quoted = (text) => JSON.stringify(text).replaceAll("\x7f", "\\u007f");
  const list = (items) => `[${items.map((item) => (Array.isArray(item) ? list(item) : quoted(item))).join(", ")}]`;
  const ofKind = (kind) => corrections.filter((one) => one.kind === kind);
  const listed = (kind, item) => `${kind} = ${list([...(run.edits[kind] ?? []), ...ofKind(kind).flatMap(item)])}`;
  const section = (name, kind) => {
    const pairs = new Map([...Object.entries(run.edits[name] ?? {}), ...ofKind(kind).map((c) => [c.subject, c.value])]);
    return ["", `[${name}]`, ...Array.from(pairs, (pair) => pair.map(quoted).join(" = "))];
  };
  const entry = (name, fields) => {
    const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
    return ["", `[[${name}]]`, ...given.map(([key, value]) => `${key} = ${(Array.isArray(value) ? list : quoted)(value)}`)];
  };
  const senses = run.edits.senses ?? [];
  const replaced = ofKind("topic").map((one) => run.topics[one.subject - 1].label);
  const topics = [
    ...(run.edits.topics ?? []).filter((topic) => !replaced.includes(topic.name)),
    ...ofKind("topic").map((one) => ({ name: one.value, tokens: run.topics[one.subject - 1].leading, documents: run.topics[one.subject - 1].documents })),
  ];
  const renamed = new Map(ofKind("topic").map((one) => [run.topics[one.subject - 1].label, one.value]));
  const hadName = (label) => (run.edits.topics ?? []).some((topic) => topic.name === label);
  const current = (label) => (hadName(label) && renamed.get(label)) || label;
  return [
    "# Corrections for termloom. Give this file to --edits.",
    listed("reject", (one) => [one.subject, ...(one.value ?? [])]),
    listed("merge", (one) => [[one.value, one.subject]]),
    listed("split", (one) => one.subject),
    `hide_topics = ${list(run.edits.hide_topics ?? [])}`,
    `merge_topics = ${list((run.edits.merge_topics ?? []).map((labels) => labels.map(current)))}`,
    ...section("rename", "rename"),
    ...section("acronyms", "acronym"),
    ...senses.flatMap((sense) => entry("senses", sense)),
    ...topics.flatMap((topic) => entry("topics", topic)),
    "",
  ].join("\n");
}
