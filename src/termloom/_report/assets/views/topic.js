import { address, link, option, setOption } from "../address.js";
import { barChart } from "../charts/bars.js";
import { chunk, run } from "../data.js";
import { h } from "../dom.js";
import { edit, editButton, editsAbout } from "../edits/controls.js";
import { removal } from "../edits/entries.js";
import { topicAbout, topicName, waitingName } from "../edits/topic-names.js";
import { wantedEdits } from "../edits/wanted.js";
import { refill } from "../focus.js";
import { decimals, percent, shortened, whole } from "../format.js";
import { termAddress, topicAddress } from "../links.js";
import { capped, numberColumn, textColumn } from "../lists.js";
import { controls, figures, heading, menu, section, sideBySide, textForm } from "../widgets.js";
import { bestDocumentsSection } from "./topic-documents.js";
import { comparisonSections } from "./topic-groups.js";
import { flagTags, newShareOf } from "./topics.js";

// At 0, the order of the tables. Towards -1, what is rare elsewhere; towards 1, what is frequent here.
function byRelevance(tokens, balance) {
  const extreme = (token) =>
    balance > 0 ? Math.log(token.frequency + 0.01) : 4 * Math.log((token.frequency + 0.01) / (token.total + 1));
  const relevance = (token) =>
    (1 - Math.abs(balance)) * Math.log(token.weight + 1e-9) + Math.abs(balance) * extreme(token);
  return [...tokens].sort((a, b) => relevance(b) - relevance(a));
}

function phrasesSection(id, tokens) {
  const holder = h("div");
  const bar = (token) => ({
    label: token.term,
    href: termAddress(token.term_id),
    value: token.frequency,
    total: token.total,
    text: `${whole(token.frequency)} of ${whole(token.total)}`,
  });
  const about = {
    name: `topic-${id}-phrases`,
    caption:
      run.kind === "apply" ? "Uses in the documents that the model was fitted on." : "Uses in the fitted documents.",
    key: [
      ["bar", "in this topic"],
      ["total", "in all topics"],
    ],
    columns: [
      textColumn("Phrase", "label"),
      numberColumn("In this topic", (row) => Math.round(row.value)),
      numberColumn("In all topics", "total"),
    ],
  };
  const update = () => {
    const rows = byRelevance(tokens, Number(option("relevance")) || 0).map(bar);
    refill(
      holder,
      capped("phrases", rows, 20, (some) => barChart({ ...about, rows }, some)),
    );
  };
  const oninput = ({ target }) => {
    setOption("relevance", Number(target.value));
    update();
  };
  const range = { type: "range", min: -1, max: 1, step: 0.1, value: option("relevance") || 0 };
  const slider = h(
    "label",
    {},
    "distinctive",
    h("input", { ...range, "aria-label": "Relevance", oninput }),
    "frequent",
  );
  update();
  return section("Words and phrases", controls(slider), holder);
}

const namesOfTopic = (topic) => [topic.label, topic.title, topicName(topic.topic_id)];

function concernsTopic(entry, topic) {
  if (entry.kind === "topics") return entry.value.name === topic.label || entry === waitingName(topic.topic_id);
  return entry.kind.endsWith("_topics") && [entry.value].flat().some((text) => namesOfTopic(topic).includes(text));
}

// Hiding and merging go by a topic's name, so they must follow it when it changes.
function namingChanges(topic, name) {
  const earlier = wantedEdits().filter((entry) => concernsTopic(entry, topic));
  const oldNames = earlier.filter((entry) => entry.kind === "topics").map((entry) => entry.value.name);
  const renamed = (text) => (Array.isArray(text) ? text.map(renamed) : oldNames.includes(text) ? name : text);
  const value = { name, tokens: topic.leading, ...(topic.documents && { documents: topic.documents }) };
  const following = earlier
    .filter((entry) => entry.kind !== "topics")
    .map((entry) => ({ ...entry, value: renamed(entry.value) }));
  return [...earlier.map(removal), { kind: "topics", value }, ...following];
}

function topicCorrections(topic) {
  const id = topic.topic_id;
  const others = run.topics.filter((other) => other !== topic).map((other) => other.topic_id);
  const name = (text) => {
    if (others.some((other) => topicName(other).toLowerCase() === text.toLowerCase()))
      return "Another topic has that name.";
    if (text !== topicName(id)) edit(...namingChanges(topic, text));
  };
  let target = null;
  const chooseTarget = (value) => {
    target = Number(value);
  };
  const merge = () => target && edit({ kind: "merge_topics", value: [topicName(target), topicName(id)] });
  const targets = [
    ["", "another topic"],
    ...others.map((other) => [other, shortened(`${other}. ${topicName(other)}`, 40)]),
  ];
  return section(
    "Correct this topic",
    controls(
      textForm("Name", topicName(id), name),
      others.length > 0 && [
        h(
          "span",
          { class: "together" },
          menu("Merge into", targets, "", chooseTarget),
          editButton("Merge", merge, { class: "" }),
        ),
        editButton("Hide", () => edit({ kind: "hide_topics", value: topicName(id) }), { class: "" }),
      ],
    ),
  );
}

const missingTopic = () => [
  heading(
    "This report has no such topic",
    "It may have been hidden, merged or fitted again. ",
    link(address("topics"), "All topics"),
  ),
  editsAbout((entry) => entry.kind.endsWith("_topics")),
];

export async function topicView(number) {
  const topic = option("about") ? topicAbout(option("about").split("|"), Number(number)) : run.topics[number - 1];
  if (!topic) return missingTopic();
  const id = topic.topic_id;
  const detail = await chunk(`topic-${id}`);
  const steps = [
    id > 1 && link(topicAddress(id - 1), "Previous"),
    id < run.topics.length && link(topicAddress(id + 1), "Next"),
  ];
  return [
    heading(
      topicName(id),
      `Topic ${id} of ${run.topics.length}`,
      flagTags(topic),
      h("span", { class: "steps" }, steps),
    ),
    editsAbout((entry) => concernsTopic(entry, topic)),
    figures([
      ["Share of text", topic.share, percent],
      ["Share of new text", newShareOf(topic), percent],
      ["NPMI", topic.npmi, decimals(2)],
      ["UMass", topic.umass, decimals(1)],
      ["Stability", topic.stability, decimals(2)],
    ]),
    sideBySide(
      detail.tokens && phrasesSection(id, detail.tokens),
      run.withText && (await bestDocumentsSection(id, detail.documents ?? [])),
      comparisonSections(id, detail.groups ?? []),
    ),
    topic.leading.length > 0 && h("div", { class: "on-screen" }, topicCorrections(topic)),
  ];
}
