import { link, option } from "../address.js";
import { allDocuments, run } from "../data.js";
import { h } from "../dom.js";
import { topicName } from "../edits/topic-names.js";
import { refill } from "../focus.js";
import { counted, isKnown, shortened, whole } from "../format.js";
import { documentAddress, topicLink } from "../links.js";
import { listing, numberColumn, textColumn, topicColumn } from "../lists.js";
import { belongsTo } from "../notes.js";
import { choice, controls, filterBox, heading, tag } from "../widgets.js";
import { chosenGroups, groupChoices } from "./narrowing.js";

// The index alone says which topic is a document's main one. The largest of those on show may be a sliver, when the
// topic that fills the document is hidden.
const mainTopic = (row) => (row.topic ? topicLink(row.topic) : h("span", { class: "muted" }, "no main topic"));

export function documentColumns(first) {
  const name = (row) => [
    link(documentAddress(row.id), row.id),
    isKnown(row.original) && tag("repeat"),
    !row.length && tag("empty"),
  ];
  return [
    { ...textColumn("Document", "id"), cell: name },
    "patient" in first && textColumn("Patient", "patient", "optional"),
    "group" in first && { title: "Group", value: (row) => run.groups[row.group]?.value },
    "date" in first && textColumn("Date", "date", "unbroken optional"),
    run.topics.length > 0 && { ...topicColumn("Main topic", "topic"), cell: mainTopic },
    numberColumn("Characters", "length", whole, "optional"),
  ];
}

export async function documentsView() {
  const [rows, list] = [await allDocuments(), h("div")];
  const update = () => {
    const [query, topic, groups] = [option("q").trim().toLowerCase(), Number(option("topic")), chosenGroups()];
    const isNamed = (row) => [row.id, row.patient].some((id) => id?.toLowerCase().includes(query));
    const found = rows.filter((row) => isNamed(row) && (!topic || row.topic === topic) && belongsTo(row, groups));
    refill(list, listing("documents", documentColumns(rows[0] ?? {}), found, { empty: "No document matches." }));
  };
  const topics = run.topics.map(({ topic_id: id }) => [id, shortened(`${id}. ${topicName(id)}`, 30)]);
  update();
  return [
    heading(
      "Documents",
      `${counted(run.documents, "document")}, in the order of the input. Search their text from the box above.`,
    ),
    controls(
      filterBox("Filter by id", update),
      groupChoices(update),
      topics.length > 0 && choice("Main topic", "topic", [["", "Any"], ...topics], update),
    ),
    list,
  ];
}
